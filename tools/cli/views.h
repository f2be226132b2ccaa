// The API's answers as text for people, where several commands show the same kind.
#pragma once

#include <string>
#include <vector>

#include "codec/json.h"
#include "tools/cli/terminal.h"

namespace mkb::cli {

// A string as it is, a list between commas, an object as "key value" pairs, true as "yes", false and null as nothing.
std::string plain(const Json& value);
std::string plain(const Json& object, const std::string& key);

// A list of objects as a table, with a column for each key.
void print_items(const Json& items, const std::vector<std::string>& keys);

void print_schema(const Json& schema);
void print_mapping(const Json& mapping);

// "3 schemas, 2 mappings and 1 domain, at revision 9"
std::string store_summary(const Json& statistics);

}  // namespace mkb::cli
