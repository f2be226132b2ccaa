find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(LibXml2 REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET GLOBAL libzip)

mkb_library(importers mkb_codec Boost::headers)
target_link_libraries(mkb_importers PRIVATE ICU::uc ICU::i18n LibXml2::LibXml2 PkgConfig::libzip ${CSV_LIBRARY})

add_subdirectory(languages)
