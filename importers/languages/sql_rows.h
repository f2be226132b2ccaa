// Samples the rows of INSERT and COPY as they stream by, so that a dump of any length takes bounded memory.
#pragma once

#include "importers/languages/sql_definitions.h"

namespace mkb {

// `head` is what stands between INSERT and VALUES. The scanner is just after VALUES, and is left after the last row.
void read_inserted_rows(SqlScript& script, const SqlToken& start, Tokens head);

// MySQL's INSERT with SET, between `head` and `assignments`.
void read_assigned_row(SqlScript& script, const SqlToken& start, Tokens head, Tokens assignments);

// `statement` is what follows COPY. The scanner is at its semicolon, and is left after any data.
void read_copied_rows(SqlScript& script, const SqlToken& start, Tokens statement);

// Adds a token to those of a statement or a row. Throws Error past kMaxStatementTokens.
void add_token(SqlScript& script, std::vector<SqlToken>& tokens);

}  // namespace mkb
