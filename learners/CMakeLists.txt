find_package(Eigen3 REQUIRED)

add_subdirectory(text)
add_subdirectory(encoder)
add_subdirectory(constraints)
mkb_library(learners mkb_text mkb_encoder mkb_constraints Eigen3::Eigen)
