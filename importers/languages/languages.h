// The importers of schema languages: files that declare elements, where data files only show them.
// Each keeps the contract of Format::read.
#pragma once

#include <string_view>

#include "importers/formats.h"

namespace mkb {

Schema read_sql(const Input& input);
Schema read_sqlite(const Input& input);
Schema read_data_package(const Input& input);
Schema read_dbt(const Input& input);

// These apply root= themselves, because it may name a type that is not at the top.
Schema read_dtd(const Input& input);
Schema read_xsd(const Input& input);
Schema read_json_schema(const Input& input);
Schema read_openapi(const Input& input);
Schema read_avro(const Input& input);

// The format of a JSON or YAML file that is in one of these languages, or "" for plain data.
std::string_view language_of_json(const Input& input);
std::string_view language_of_yaml(const Input& input);

// Refuses a YAML file that is in none of them.
Schema read_yaml(const Input& input);

}  // namespace mkb
