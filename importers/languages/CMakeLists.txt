# These are part of mkb_importers: its registry names them, and they use its files, decoding and sampler.
find_package(XercesC REQUIRED GLOBAL)
find_package(SQLite3 REQUIRED GLOBAL)
find_package(yaml-cpp REQUIRED GLOBAL)
find_library(PG_QUERY_LIBRARY pg_query REQUIRED)
find_library(RE2_LIBRARY re2 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
target_sources(mkb_importers PRIVATE ${sources})
target_link_libraries(mkb_importers PRIVATE XercesC::XercesC SQLite::SQLite3 yaml-cpp ${PG_QUERY_LIBRARY} ${RE2_LIBRARY})
