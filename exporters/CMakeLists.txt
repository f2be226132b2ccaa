mkb_library(exporters mkb_codec)
