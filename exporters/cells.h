// Writes the cells of CSV and TSV.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace mkb {

// Whether a spreadsheet would run it. A signed number, or a telephone number, is harmless.
bool is_formula(std::string_view cell);

// Appends the cell, in quotes if it needs them. With `as_text`, an apostrophe comes before it.
void append_cell(std::string& out, std::string_view cell, bool as_text);

// Appends a line in which no cell is a formula.
void append_row(std::string& out, char delimiter, std::initializer_list<std::string_view> cells);

}  // namespace mkb
