#include "exporters/cells.h"

#include <algorithm>
#include <charconv>

#include "schema/text.h"

namespace mkb {

bool is_formula(std::string_view cell) {
  cell = trimmed(cell);
  if (cell.empty() || cell[0] == '=' || cell[0] == '@') return !cell.empty();
  if (cell[0] != '+' && cell[0] != '-') return false;
  cell.remove_prefix(1);
  double number = 0;
  return cell.find_first_not_of("0123456789 .,()-%$") != std::string_view::npos &&
         std::from_chars(cell.begin(), cell.end(), number).ptr != cell.end();
}

void append_cell(std::string& out, std::string_view cell, bool as_text) {
  // A spreadsheet may split at a semicolon or a tab too, and run what follows.
  const auto is_special = [](char c) { return c == ',' || c == ';' || c == '"' || (c >= '\t' && c <= '\r'); };
  const bool quoted = std::ranges::any_of(cell, is_special) || cell.starts_with(' ') || cell.ends_with(' ');
  if (quoted) out += '"';
  if (as_text) out += '\'';
  for (size_t quote = 0; quoted && (quote = cell.find('"')) != std::string_view::npos; cell.remove_prefix(quote + 1)) {
    out.append(cell.substr(0, quote)).append("\"\"");
  }
  out += cell;
  if (quoted) out += '"';
}

void append_row(std::string& out, char delimiter, std::initializer_list<std::string_view> cells) {
  for (const std::string_view cell : cells) {
    append_cell(out, cell, is_formula(cell));
    out += delimiter;
  }
  out.back() = '\n';
}

}  // namespace mkb
