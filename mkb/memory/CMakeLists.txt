mkb_library(memory mkb_learners)
