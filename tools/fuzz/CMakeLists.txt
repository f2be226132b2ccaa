option(MKB_FUZZ "Build mkb-fuzz, which needs Clang's libFuzzer (tools/fuzz/run does it all)" OFF)

if(MKB_FUZZ)
  add_executable(mkb-fuzz fuzz.cc)
  target_link_libraries(mkb-fuzz PRIVATE mkb_importers mkb_codec mkb_http)
  target_link_options(mkb-fuzz PRIVATE -fsanitize=fuzzer)
endif()
