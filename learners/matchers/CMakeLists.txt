mkb_library(matchers mkb_fusion)
