// The date_format rule, in C++ and in SQL. Its patterns may use %Y %y %m %b %B %d %H %I %M %S %p %F %T and %%.
#pragma once

#include <optional>
#include <string>

#include "schema/mapping.h"

namespace mkb {

// What is wrong with the rule's patterns, as the end of a sentence, or "". The other functions need that to be "".
std::string date_rule_fault(const Rule& rule);

// Nothing if the value does not follow the rule's `from`, or is no day of the calendar.
std::optional<std::string> reformat_date(const std::string& value, const Rule& rule);

// An expression that does the same to the text `value`, but leaves a value that does not fit as it is. SQLite cannot
// parse a date, so it uses only string functions that SQLite and PostgreSQL share.
std::string reformat_date_sql(const std::string& value, const Rule& rule);

}  // namespace mkb
