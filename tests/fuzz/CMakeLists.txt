mkb_test(fuzz mkb_fuzz_targets)
