mkb_library(memory mkb_matchers)
