mkb_library(text mkb_schema)
