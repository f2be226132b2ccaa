find_package(ICU REQUIRED COMPONENTS uc)

mkb_library(exporters mkb_importers)
target_link_libraries(mkb_exporters PRIVATE ICU::uc)
