find_package(SQLite3 REQUIRED)
mkb_test(languages mkb_importers SQLite::SQLite3)
