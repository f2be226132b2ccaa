mkb_library(importers mkb_codec)
