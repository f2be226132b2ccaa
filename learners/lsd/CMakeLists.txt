mkb_library(lsd mkb_learners)
