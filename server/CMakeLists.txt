find_package(OpenSSL REQUIRED)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

add_subdirectory(http)
add_subdirectory(page)
mkb_library(server mkb_core mkb_importers mkb_exporters mkb_http mkb_page OpenSSL::Crypto PkgConfig::prometheus)
target_compile_definitions(mkb_server PUBLIC MKB_VERSION="${PROJECT_VERSION}")
mkb_embed(mkb_server mkb_openapi openapi.json)
