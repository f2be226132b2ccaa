// Writes a mapping as a file. Names and values stay text in each format. Safe to call from many threads.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "schema/mapping.h"
#include "schema/schema.h"

namespace mkb {

// A mapping, and the two linked schemas that its paths are in.
struct MappedSchemas {
  const Schema& source;
  const Schema& target;
  const Mapping& mapping;
};

// For sql and dbt. The SQL is the same for SQLite and PostgreSQL.
struct ExportOptions {
  std::string table;         // to select from, as `table` or `schema.table`; by default the source's table, or its id
  std::string name;          // of the view; by default `<source id>_as_<target id>`
  std::string target_table;  // the one to fill, where the mapping reaches several
};

struct ExportFormat {
  std::string_view name;  // csv, sssom, alignment, sql, dbt
  std::string_view extension;
  std::string_view content_type;

  // Throws Error (conflict) if the mapping cannot be run as one query.
  std::string (*write)(const MappedSchemas&, const ExportOptions&);
};

std::span<const ExportFormat> export_formats();

// Throws Error for an unknown name.
const ExportFormat& export_format(std::string_view name);

}  // namespace mkb
