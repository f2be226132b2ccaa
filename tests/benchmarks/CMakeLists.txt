# Built on request: cmake --build build --target parts_benchmark
find_package(benchmark QUIET)
if(benchmark_FOUND)
  add_executable(parts_benchmark EXCLUDE_FROM_ALL parts.cc)
  target_compile_definitions(parts_benchmark PRIVATE MKB_ENCODER_DIR="${PROJECT_BINARY_DIR}/share/mkb/encoder")
  target_link_libraries(parts_benchmark PRIVATE mkb_encoder mkb_constraints benchmark::benchmark_main)
endif()
