mkb_test(constraints mkb_constraints)
