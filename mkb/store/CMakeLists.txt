mkb_library(store mkb_codec)
