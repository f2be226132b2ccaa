mkb_test(learners mkb_memory)
