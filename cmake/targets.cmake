# mkb_library(<name> [libraries...]) builds the .cc files of the current folder as the static library mkb_<name>.
function(mkb_library name)
  set_property(GLOBAL APPEND PROPERTY mkb_libraries mkb_${name})
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  if(NOT sources)
    add_library(mkb_${name} INTERFACE)
    target_link_libraries(mkb_${name} INTERFACE ${ARGN})
    return()
  endif()
  add_library(mkb_${name} STATIC ${sources})
  target_include_directories(mkb_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_options(mkb_${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wno-missing-field-initializers>)
  target_link_libraries(mkb_${name} PUBLIC ${ARGN})
endfunction()

# mkb_embed(<target> <symbol> <file>) links a file's bytes into a target, as
#   extern "C" const char <symbol>_begin[], <symbol>_end[];
function(mkb_embed target symbol path)
  get_filename_component(path ${path} ABSOLUTE)
  set(stub ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.S)
  file(CONFIGURE OUTPUT ${stub} CONTENT [[
.section .rodata
.global ${symbol}_begin, ${symbol}_end
.balign 16
${symbol}_begin:
.incbin "${path}"
${symbol}_end:
.section .note.GNU-stack,"",%progbits
]])
  set_source_files_properties(${stub} PROPERTIES OBJECT_DEPENDS ${path})
  target_sources(${target} PRIVATE ${stub})
endfunction()

# mkb_test(<name> [libraries...]) builds the .cc files of the current folder as the GoogleTest program <name>_test.
function(mkb_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name}_test ${sources})
  target_compile_options(${name}_test PRIVATE -O0 -Wall -Wextra -Wno-missing-field-initializers)
  target_compile_definitions(${name}_test PRIVATE MKB_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name}_test PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()
