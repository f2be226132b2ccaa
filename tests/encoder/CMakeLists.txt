mkb_test(encoder mkb_encoder)
target_compile_definitions(encoder_test PRIVATE MKB_ENCODER_DIR="${PROJECT_BINARY_DIR}/share/mkb/encoder")
