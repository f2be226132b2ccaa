find_package(CLI11 REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(mkb ${sources})
target_compile_options(mkb PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
target_link_libraries(mkb PRIVATE mkb_server mkb_evaluate CLI11::CLI11 ICU::uc PkgConfig::re2)
