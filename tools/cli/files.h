// The local files that commands read. A failure is an Error that names the file.
// Schemas are read here and not by a server: so a file may include others beside it, and only samples travel.
#pragma once

#include <filesystem>
#include <string>

#include "codec/json.h"
#include "importers/import.h"
#include "tools/cli/command.h"

namespace mkb::cli {

// The options that override guesses. A second file has them under another prefix, such as "--target-".
Options reading_options(const std::string& prefix = "--");
Options table_options(const std::string& prefix = "--");  // only those of a CSV file
ImportOptions import_options(const Arguments& arguments, const std::string& prefix = "--");

// The importers' advice names parameters, as in "give header_row=3". This makes it "give --header-row 3".
// What stands in double quotes is the user's own text, and stays.
std::string with_option_names(const std::string& text, const std::string& prefix = "--");

Schema read_schema(const std::filesystem::path& file, const Arguments& arguments, const std::string& prefix = "--");

// For a request: the schema in the file `name` if there is one, and otherwise `name` as an id.
Json schema_or_id(const std::string& name, const Arguments& arguments, const std::string& prefix = "--");

// The id that a file is stored under by default: "Café orders (2).csv" is Cafe_orders_2. Empty if there is none.
std::string default_id(const std::filesystem::path& file);

Json read_json_file(const std::filesystem::path& file);

}  // namespace mkb::cli
