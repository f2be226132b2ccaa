cmake_minimum_required(VERSION 3.25)
project(mkb VERSION 0.1.0 DESCRIPTION "A schema matcher that learns from every confirmed mapping" LANGUAGES C CXX ASM)

option(MKB_TESTS "Build the tests" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Boost 1.81 REQUIRED)
include(cmake/targets.cmake)

# Each folder depends only on those before it.
foreach(folder schema codec importers exporters learners mkb server tools)
  add_subdirectory(${folder})
endforeach()

if(MKB_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
