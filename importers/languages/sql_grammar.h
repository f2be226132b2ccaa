// Asks PostgreSQL's grammar (libpg_query) what a piece of SQL means. Another dialect is normalised for it: names and
// strings become references to their tokens, so that they keep their spelling, and clauses that it rejects are left
// out.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "importers/languages/sql_tokens.h"

namespace mkb {

struct SqlConstraints {
  bool not_null = false;
  bool nullable = false;  // it says NULL
  bool primary_key = false;
  std::vector<std::string> not_null_columns;                              // by a CHECK
  std::vector<std::pair<std::string, std::vector<std::string>>> allowed;  // columns, and the values that a CHECK lists
  std::vector<const SqlToken*> foreign;                                   // where each run of left-out tokens starts
};

// What follows a column's type, or a CHECK of a table.
SqlConstraints parse_constraints(Tokens tokens);

// The names of a query's columns, with "*" for a star. Nothing if it cannot be parsed, or a column has no name.
std::optional<std::vector<std::string>> parse_query_columns(Tokens query);

// What follows FROM STDIN, by the options' names in lower case. Nothing if it cannot be parsed.
std::optional<std::map<std::string, std::string>> parse_copy_options(Tokens options);

}  // namespace mkb
