add_subdirectory(memory)
add_subdirectory(store)
mkb_library(core mkb_memory mkb_store)
