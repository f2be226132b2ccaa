mkb_library(codec mkb_schema nlohmann_json::nlohmann_json)
