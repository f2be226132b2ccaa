add_subdirectory(memory)
add_subdirectory(store)
mkb_library(core mkb_memory mkb_store mkb_codec mkb_importers mkb_constraints Boost::headers)
