find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(mkb-train ${sources})
target_compile_options(mkb-train PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
target_link_libraries(mkb-train PRIVATE mkb_evaluate CLI11::CLI11)
