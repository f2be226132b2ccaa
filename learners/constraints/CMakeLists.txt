mkb_library(constraints mkb_schema Boost::headers)
