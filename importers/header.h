// Guesses which of a table's top rows is its header.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "schema/schema.h"

namespace mkb {

// A row that is not blank, kept for a closer look.
struct TypedRow {
  size_t number = 0;
  std::vector<std::string> cells;  // up to the last that is not blank
  std::vector<Type> types;         // of each cell
  size_t filled = 0;               // how many are not blank
};

// True of numbers, dates and the like, which a column's name seldom is.
inline bool is_typed(Type type) { return type != Type::unknown && type != Type::string; }

// The type of most of each column's cells. All numbers count as decimal, and all dates as date.
std::vector<Type> column_types(std::span<const TypedRow> rows);

// Whether a cell is typed, and as its column is.
bool fits_column(Type cell, std::span<const Type> columns, size_t column);

// How many cells the fuller rows fill.
size_t usual_width(std::span<const TypedRow> rows);

struct HeaderGuess {
  size_t first = 0;             // the index of the table's first row
  bool is_header = true;        // or else it is data
  bool two_rows = false;        // the row above names the columns that it leaves blank
  std::optional<size_t> rival;  // another header_row that may be the right one
};

// `rows` must not be empty.
HeaderGuess guess_header(std::span<const TypedRow> rows);

// Whether the first of the rows below a header gives the columns' units.
bool starts_with_units(std::span<const TypedRow> body);

}  // namespace mkb
