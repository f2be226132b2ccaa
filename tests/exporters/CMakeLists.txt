find_package(SQLite3 REQUIRED)
mkb_test(exporters mkb_exporters SQLite::SQLite3)
