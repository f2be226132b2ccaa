find_package(Eigen3 REQUIRED)
find_package(cereal REQUIRED)

# Loops that skip NaN scores turn into vector code only if a comparison may be made early.
add_compile_options($<$<CONFIG:Release>:-O3> -fno-trapping-math -fno-math-errno)

add_subdirectory(text)
add_subdirectory(encoder)
add_subdirectory(constraints)
mkb_library(learners mkb_text mkb_encoder mkb_constraints Eigen3::Eigen)
add_subdirectory(lsd)
add_subdirectory(fusion)
add_subdirectory(matchers)
