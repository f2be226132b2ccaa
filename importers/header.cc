#include "importers/header.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>
#include <unordered_set>

#include "schema/text.h"

namespace mkb {
namespace {

constexpr size_t kMostRowsAbove = 30;  // that are as wide as a header might be

Type family_of(Type type) { return type == Type::integer ? Type::decimal : type == Type::datetime ? Type::date : type; }

// How a row's cells compare with the columns below it.
struct Contrast {
  size_t typed_columns = 0;
  size_t fitting = 0;  // typed as their column is
  size_t labels = 0;   // anything else, above a typed column

  bool heads_columns() const { return labels > 0 && labels == typed_columns; }
};

Contrast contrast_of(const TypedRow& row, std::span<const Type> columns) {
  Contrast contrast;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!is_typed(columns[i])) continue;
    ++contrast.typed_columns;
    if (i >= row.types.size() || row.types[i] == Type::unknown) continue;
    ++(fits_column(row.types[i], columns, i) ? contrast.fitting : contrast.labels);
  }
  return contrast;
}

// A group's name that is repeated over its columns counts once.
size_t distinct_cells(const TypedRow& row) {
  std::unordered_set<std::string_view> cells(row.cells.begin(), row.cells.end());
  return cells.size() - cells.count("");
}

int whole_number(std::string_view cell) {
  int number = -1;
  return std::from_chars(cell.begin(), cell.end(), number).ptr == cell.end() ? number : -1;
}

// Years, or 1, 2, 3, that name columns: they rise or fall in step, which the next row's cells do not.
bool numbers_are_names(std::span<const TypedRow> rows) {
  const auto is_series = [](const TypedRow& row) {
    std::vector<int> numbers;
    for (size_t i = 0; i < row.cells.size(); ++i) {
      if (is_typed(row.types[i])) numbers.push_back(whole_number(row.cells[i]));
    }
    const auto is_year = [](int number) { return number >= 1800 && number <= 2200; };
    if (!numbers.empty() && std::ranges::all_of(numbers, is_year)) return true;
    const auto out_of_step = [](int a, int b) { return a < 0 || b - 1 != a; };
    return numbers.size() >= 3 && std::ranges::adjacent_find(numbers, out_of_step) == numbers.end();
  };
  return is_series(rows[0]) && (rows.size() == 1 || !is_series(rows[1]));
}

size_t addresses_in(const TypedRow& row) {
  return std::ranges::count_if(row.cells, [](const std::string& cell) {
    const size_t at = cell.find('@');
    const bool email = at != 0 && cell.find('.', at) != std::string::npos;
    return cell.find(' ') == std::string::npos && (email || cell.find("://") != std::string::npos);
  });
}

// A header may start with # too, so comments give way only to a row that is clearly one.
size_t skip_comments(std::span<const TypedRow> rows, size_t first) {
  size_t at = first;
  while (at < rows.size() && rows[at].cells[0].starts_with('#')) ++at;
  const bool names = at > first && at < rows.size() && std::ranges::none_of(rows[at].types, is_typed);
  return names && contrast_of(rows[at], column_types(rows.subspan(at + 1))).heads_columns() ? at : first;
}

// Whether the rows before `at` are a table already, and a longer one than could start there.
bool outweighs_rest(std::span<const TypedRow> rows, size_t at) {
  constexpr size_t kLongestDetails = 12;  // pairs of a label and a value
  const size_t width = rows[0].filled;
  const size_t alike = std::ranges::count(rows.first(at), width, &TypedRow::filled);
  return alike > rows.size() - at && alike > (width > 2 ? 2 : kLongestDetails);
}

bool is_filled(const TypedRow& row, size_t column) {
  return column < row.cells.size() && !trimmed(row.cells[column]).empty();
}

// What merged cells leave: some names stand in the upper row alone, and a group's name stands above several in the
// lower.
bool is_two_row_header(std::span<const TypedRow> rows) {
  if (rows.size() < 3 || rows[1].number != rows[0].number + 1 || std::ranges::any_of(rows[1].types, is_typed))
    return false;
  bool alone = false;
  bool grouped = false;
  for (size_t i = 0; i < rows[0].cells.size(); ++i) {
    if (!is_filled(rows[0], i)) continue;
    alone = alone || (!is_filled(rows[1], i) && is_filled(rows[2], i));
    grouped = grouped || (is_filled(rows[1], i) && is_filled(rows[1], i + 1) && !is_filled(rows[0], i + 1));
  }
  return alone && grouped;
}

// Export details and group names can be nearly as wide as the header. They give way to a wider row of names, if that
// stands above typed columns or below a blank row, and no row of data comes first.
size_t skip_preamble(std::span<const TypedRow> rows, size_t first) {
  size_t widest = distinct_cells(rows[first]);
  bool data_seen = false;
  bool typed_seen = std::ranges::any_of(rows[first].types, is_typed);
  for (size_t at = first + 1, end = std::min(rows.size(), first + kMostRowsAbove); at < end; ++at) {
    const size_t width = distinct_cells(rows[at]);
    const bool after_gap = rows[at].number > rows[at - 1].number + 1;
    const bool wider = width > widest || (after_gap && width == 2 && widest == 2);
    const bool names = std::ranges::none_of(rows[at].types, is_typed);
    if (wider && (names || after_gap) && !outweighs_rest(rows.subspan(first), at - first)) {
      const Contrast contrast = contrast_of(rows[at], column_types(rows.subspan(at + 1)));
      // "Exported, 2024-01-31" is not a row of a table that has only text.
      const bool details_above =
          after_gap && names && typed_seen && contrast.typed_columns == 0 && at + 1 < rows.size();
      if (details_above || (contrast.heads_columns() && (after_gap || !data_seen)) ||
          (after_gap && width > widest && (names || numbers_are_names(rows.subspan(at))))) {
        first = at;
      }
    }
    data_seen = data_seen || (!names && width > 2);
    typed_seen = typed_seen || !names;
    widest = std::max(widest, width);
  }
  return first;
}

}  // namespace

std::vector<Type> column_types(std::span<const TypedRow> rows) {
  std::vector<std::array<uint16_t, kTypeCount>> counts;
  for (const TypedRow& row : rows) {
    counts.resize(std::max(counts.size(), row.types.size()));
    for (size_t i = 0; i < row.types.size(); ++i) {
      if (row.types[i] != Type::unknown) ++counts[i].at(static_cast<size_t>(family_of(row.types[i])));
    }
  }
  std::vector<Type> types;
  types.reserve(counts.size());
  for (const auto& count : counts) types.push_back(static_cast<Type>(std::ranges::max_element(count) - count.begin()));
  return types;
}

bool fits_column(Type cell, std::span<const Type> columns, size_t column) {
  return is_typed(cell) && column < columns.size() && family_of(cell) == columns[column];
}

size_t usual_width(std::span<const TypedRow> rows) {
  std::vector<size_t> widths;
  for (const TypedRow& row : rows) widths.push_back(row.filled);
  std::ranges::sort(widths);
  return widths.empty() ? 0 : widths[widths.size() * 3 / 4];
}

HeaderGuess guess_header(std::span<const TypedRow> rows) {
  const size_t width = usual_width(rows);
  size_t first = std::ranges::find_if(rows, [&](const TypedRow& row) { return row.filled * 2 > width; }) - rows.begin();
  first = skip_preamble(rows, skip_comments(rows, first));
  if (is_two_row_header(rows.subspan(first))) return {.first = first + 1, .two_rows = true};
  if (first > 0 && is_two_row_header(rows.subspan(first - 1))) return {.first = first, .two_rows = true};
  const TypedRow& row = rows[first];
  const std::vector<Type> columns = column_types(rows.subspan(first + 1 < rows.size() ? first + 1 : first));
  const Contrast contrast = contrast_of(row, columns);
  if (contrast.labels > contrast.fitting / 4 || numbers_are_names(rows.subspan(first))) {
    const bool two_headers = first + 2 < rows.size() && rows[first + 1].filled >= row.filled &&
                             contrast_of(rows[first + 1], columns).heads_columns();
    return {.first = first, .rival = two_headers ? std::optional(rows[first + 1].number) : std::nullopt};
  }

  const size_t below = first + 1 < rows.size() ? addresses_in(rows[first + 1]) : 0;
  const size_t like_data = contrast.fitting + std::min(addresses_in(row), below);
  if (like_data == 0) {
    // With only text to go by, a row that stands apart may as well be a title.
    const bool apart = first + 2 < rows.size() && rows[first + 1].number > row.number + 1 &&
                       rows[first + 2].number == rows[first + 1].number + 1 && contrast.typed_columns == 0;
    return {.first = first, .rival = apart ? std::optional(rows[first + 1].number) : std::nullopt};
  }
  // A header that leaves most columns unnamed is narrow, but unlike a title it is not one cell at the left.
  if (first > 0 && rows[first - 1].number + 1 == row.number && rows[first - 1].cells.size() > 1 &&
      contrast_of(rows[first - 1], columns).fitting == 0) {
    return {first - 1};
  }
  // Taking names for data loses every name, so one number among words is not enough.
  const bool doubtful = like_data == 1 && row.filled > 1;
  return doubtful ? HeaderGuess{.first = first, .rival = 0} : HeaderGuess{.first = first, .is_header = false};
}

bool starts_with_units(std::span<const TypedRow> body) {
  constexpr size_t kLongestUnit = 16;
  if (body.size() < 2 || std::ranges::any_of(body[0].types, is_typed)) return false;
  const std::vector<Type> columns = column_types(body.subspan(1));
  const std::vector<std::string>& cells = body[0].cells;
  size_t units = 0;
  for (size_t i = 0; i < std::min(cells.size(), columns.size()); ++i) {
    if (body[0].types[i] == Type::unknown) continue;
    const bool bracketed = cells[i].starts_with('(') || cells[i].starts_with('[');
    if (cells[i].size() > kLongestUnit || (!is_typed(columns[i]) && !bracketed)) return false;
    const auto text_here = [&](const TypedRow& row) { return i < row.types.size() && row.types[i] == Type::string; };
    if (bracketed || std::ranges::count_if(body, text_here) <= 2) ++units;
  }
  return units > 0 && columns.size() > 1;
}

}  // namespace mkb
