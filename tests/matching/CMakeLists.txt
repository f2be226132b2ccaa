mkb_test(matching mkb_memory)
target_compile_definitions(matching_test PRIVATE MKB_ENCODER_DIR="${PROJECT_BINARY_DIR}/share/mkb/encoder")
