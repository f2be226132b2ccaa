option(MKB_FUZZ "Build mkb-fuzz, which needs Clang's libFuzzer (tools/fuzz/run does it all)" OFF)

add_library(mkb_fuzz_targets STATIC EXCLUDE_FROM_ALL targets.cc)
target_compile_definitions(mkb_fuzz_targets PRIVATE MKB_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(mkb_fuzz_targets PUBLIC mkb_exporters mkb_http PkgConfig::libzip)

if(MKB_FUZZ)
  add_executable(mkb-fuzz main.cc)
  target_link_libraries(mkb-fuzz PRIVATE mkb_fuzz_targets)
  target_link_options(mkb-fuzz PRIVATE -fsanitize=fuzzer)
endif()
