mkb_library(encoder mkb_schema)
