// A mapping as a query that runs unchanged in SQLite and in PostgreSQL.
#pragma once

#include <string>
#include <string_view>

#include "exporters/export.h"

namespace mkb {

// A string literal.
std::string sql_text(std::string_view text);

std::string write_sql_view(const MappedSchemas& mapped, const ExportOptions& options);
std::string write_dbt_model(const MappedSchemas& mapped, const ExportOptions& options);

}  // namespace mkb
