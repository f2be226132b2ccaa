find_package(ICU REQUIRED COMPONENTS uc)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

mkb_library(encoder mkb_schema nlohmann_json::nlohmann_json Boost::headers ICU::uc PkgConfig::XXHASH)
# Lets the compiler turn plain loops, with their sums and exponentials, into vector code.
set_source_files_properties(layers.cc PROPERTIES COMPILE_OPTIONS "-O3;-ffast-math")
