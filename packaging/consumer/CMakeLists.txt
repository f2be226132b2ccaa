# A program that uses the installed library. packaging/check builds it outside the checkout.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C CXX)

find_package(mkb 0.1 REQUIRED)
add_executable(consumer main.cc)
target_link_libraries(consumer PRIVATE mkb::mkb)
target_compile_definitions(consumer PRIVATE ENCODER_DIR="${mkb_ENCODER_DIR}")
