mkb_library(evaluate mkb_memory mkb_importers)
