mkb_test(store mkb_core RocksDB::rocksdb-shared)
