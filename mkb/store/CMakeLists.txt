find_package(RocksDB CONFIG REQUIRED GLOBAL)
mkb_library(store mkb_schema)
target_link_libraries(mkb_store PRIVATE RocksDB::rocksdb-shared)
