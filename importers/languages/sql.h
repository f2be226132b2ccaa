#pragma once

#include <string_view>

#include "schema/schema.h"

namespace mkb {

// The tables that a SQL script in UTF-8 leaves behind, which may be none. Throws Error where it is broken.
Schema read_sql_script(std::string_view script, std::string_view root = "");

}  // namespace mkb
