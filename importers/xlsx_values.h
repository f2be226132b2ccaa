// From what a workbook stores in a cell to what its author typed (ECMA-376, part 1, 18.8.30 and 18.8.31).
#pragma once

#include <string>
#include <string_view>

namespace mkb {

struct NumberFormat {
  bool date = false;
  bool time = false;
  bool elapsed = false;  // hours go on past 24
  size_t digits = 0;     // zeros pad a whole number to this many
};

NumberFormat built_in_number_format(size_t id);
NumberFormat number_format(std::string_view code);

// `stored` is a number's text in the file; a date is a count of days from 1900 or from 1904.
std::string number_as_typed(std::string_view stored, NumberFormat format, bool from_1904);

// A workbook writes a control character as _x000D_.
std::string without_workbook_escapes(std::string text);

}  // namespace mkb
