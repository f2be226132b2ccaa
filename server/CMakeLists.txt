mkb_library(server mkb_core mkb_importers mkb_exporters)
