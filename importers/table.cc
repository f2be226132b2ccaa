#include "importers/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "schema/error.h"
#include "schema/path.h"
#include "schema/text.h"
#include "schema/types.h"

namespace mkb {
namespace {

constexpr size_t kTopRows = 100;
constexpr size_t kMostNoteRows = 30;
constexpr size_t kMaxTopBytes = size_t{8} << 20;

bool has_text(std::string_view cell) { return !cell.empty() && !trimmed(cell).empty(); }

// Copies the row, into the strings that `kept` already has, and leaves its types for later.
void keep_row(const Row& row, TypedRow& kept) {
  size_t size = row.cells.size();
  while (!has_text(row.cells[size - 1])) --size;
  kept.number = row.number;
  kept.cells.resize(size);
  for (size_t i = 0; i < size; ++i) kept.cells[i].assign(row.cells[i]);
}

void add_types(TypedRow& row) {
  for (const std::string& cell : row.cells) row.types.push_back(type_of_value(cell));
  row.filled = std::ranges::count_if(row.cells, has_text);
}

std::vector<std::string> trimmed_cells(const TypedRow& row) {
  std::vector<std::string> cells;
  cells.reserve(row.cells.size());
  for (const std::string& cell : row.cells) cells.emplace_back(trimmed(cell));
  return cells;
}

bool is_word_for_total(std::string_view cell) {
  static constexpr std::array<std::string_view, 12> kWords = {
      "total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale", "summa", "Итого", "合計", "合计"};
  cell = trimmed(cell);
  if (cell.size() < 3 || cell.size() > 12 || std::isdigit(static_cast<unsigned char>(cell[0])) != 0) return false;
  return std::ranges::find(kWords, ascii_lower(cell.substr(0, cell.size() - (cell.ends_with(':') ? 1 : 0)))) !=
         kWords.end();
}

bool reads_as_remark(std::string_view cell) {
  static constexpr std::array<std::string_view, 8> kOpenings = {
      "note:", "notes:", "source:", "sources:", "* ", "# ", "©", "```"};
  const std::string lower = ascii_lower(trimmed(cell));
  return std::ranges::any_of(kOpenings, [&](std::string_view opening) { return lower.starts_with(opening); });
}

// Database consoles and Markdown draw one below the header.
bool is_ruled_line(const Row& row) {
  const auto is_dashes = [](std::string_view cell) {
    return cell.find_first_not_of("-=+: ") == std::string_view::npos;
  };
  const auto is_long = [](std::string_view cell) { return cell.find("---") != std::string_view::npos; };
  return std::ranges::all_of(row.cells, is_dashes) && std::ranges::any_of(row.cells, is_long);
}

std::string rows_phrase(size_t first, size_t last) {
  return first == last ? fmt::format("row {}", first) : fmt::format("rows {} to {}", first, last);
}

}  // namespace

std::vector<std::string> TableLayout::column_names(size_t count) const {
  std::vector<std::string> names = header;
  names.resize(std::max(count, header.size()));
  std::unordered_map<std::string, int> uses;  // a name that the file itself has is never made up for another column
  for (const std::string& name : header) uses[name] = 0;
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string base = names[i].empty() ? fmt::format("column {}", i + 1) : names[i];
    if (names[i].empty() ? uses.try_emplace(base, 1).second : uses[base] == 0) {
      uses[names[i] = base] = 1;
      continue;
    }
    for (int& number = uses[base]; names[i].empty() || !uses.try_emplace(names[i], 1).second;) {
      number = std::max(number, 1) + 1;
      names[i] = fmt::format("{} ({})", base, number);
    }
  }
  return names;
}

TableReader::TableReader(std::optional<int> header_row, RowSink data, bool every_row)
    : header_row_(header_row), data_(std::move(data)), every_row_(every_row && header_row), held_(2 * kMostNoteRows) {
  if (header_row.value_or(0) < 0) throw Error(Fault::invalid, "header_row counts from 1. Give 0 for no header.");
}

void TableReader::add(const Row& row) {
  if (row.cells.size() > kMaxElements) {
    throw Error(Fault::too_large,
                fmt::format("Row {} has more than {} cells. Check the file's line ends.", row.number, kMaxElements));
  }
  if (every_row_ && !settled_ && row.number > static_cast<size_t>(header_row_.value_or(0))) settle();
  if (settled_) return pass(row);
  if (row.number < static_cast<size_t>(header_row_.value_or(0)) || std::ranges::none_of(row.cells, has_text)) return;
  if (top_.size() == 1 && ruled_row_ == 0 && header_row_ != 0 && is_ruled_line(row)) {
    ruled_row_ = row.number;
    layout_.notes.push_back(fmt::format("Left out row {}, a line of dashes.", row.number));
    return;
  }
  keep_row(row, top_.emplace_back());
  add_types(top_.back());
  for (const std::string_view cell : row.cells) top_bytes_ += cell.size() + sizeof(std::string);
  if (top_.size() == kTopRows || top_bytes_ > kMaxTopBytes) settle();
}

void TableReader::settle() {
  settled_ = true;
  const std::vector<TypedRow> top = std::move(top_);
  if (top.empty()) return;
  if (header_row_ > 0 && top[0].number != static_cast<size_t>(*header_row_)) {
    throw Error(Fault::invalid,
                fmt::format("Row {} is blank, so it is not the header. Correct header_row=, which counts "
                            "blank rows too.",
                            *header_row_));
  }
  const HeaderGuess guess = header_row_ ? HeaderGuess{.is_header = *header_row_ > 0} : guess_header(top);
  std::span<const TypedRow> body = std::span(top).subspan(guess.first);
  if (const size_t above = guess.first - (guess.two_rows ? 1 : 0); above > 0) {
    layout_.notes.push_back(fmt::format("Left out {}, above the table. If that is wrong, give header_row=.",
                                        rows_phrase(top[0].number, top[above - 1].number)));
  }
  if (guess.rival) {
    layout_.notes.push_back(fmt::format("Row {} was taken as the header. If {}, give header_row={}.", body[0].number,
                                        *guess.rival == 0 ? "it is data" : "the next row is", *guess.rival));
  }
  if (guess.is_header) {
    take_header(std::span(top).first(guess.first + 1), guess.two_rows);
    body = body.subspan(1);
  } else if (!header_row_) {
    layout_.notes.push_back(
        fmt::format("Row {0} looks like data, so the columns are numbered. If it is the header, give header_row={0}.",
                    body[0].number));
  }
  if (guess.is_header && !header_row_ && starts_with_units(body)) {
    layout_.units = trimmed_cells(body[0]);
    layout_.notes.push_back(
        fmt::format("Row {} was read as the columns' units. To keep it as data, give header_row={}.", body[0].number,
                    layout_.header_row));
    body = body.subspan(1);
  }
  column_types_ = column_types(body);
  usual_filled_ = std::max(usual_width(body), body.size() < 4 && guess.is_header ? top[guess.first].filled : 0);
  // Some programs write a blank row after every row.
  const auto adjoin = [](const TypedRow& a, const TypedRow& b) { return b.number == a.number + 1; };
  if (body.size() > 2 && std::ranges::adjacent_find(body, adjoin) == body.end()) step_ = 2;
  for (const TypedRow& row : body) {
    pass({row.number, std::vector<std::string_view>(row.cells.begin(), row.cells.end())});
  }
}

// The header is the last of `rows`.
void TableReader::take_header(std::span<const TypedRow> rows, bool two_rows) {
  const size_t number = layout_.header_row = last_data_row_ = rows.back().number;
  layout_.header = trimmed_cells(rows.back());
  if (rows.size() > 1 && rows[rows.size() - 2].number + 1 == number)
    layout_.above = trimmed_cells(rows[rows.size() - 2]);
  if (!two_rows) return;
  layout_.header.resize(std::max(layout_.header.size(), layout_.above.size()));
  for (size_t i = 0; i < layout_.above.size(); ++i) {
    if (layout_.header[i].empty()) layout_.header[i] = layout_.above[i];
  }
  layout_.notes.push_back(
      fmt::format("Rows {} and {} were read as one header. If that is wrong, give header_row=.", number - 1, number));
}

// A row of names, below a blank row, with some of them in columns of numbers or dates.
bool TableReader::may_start_table(const Row& row, size_t filled) const {
  if (filled < 2 || row.number <= last_data_row_ + step_ || last_data_row_ == layout_.header_row) return false;
  bool misfits = false;
  for (size_t i = 0; i < row.cells.size(); ++i) {
    const Type type = type_of_value(row.cells[i]);
    if (is_typed(type)) return false;
    misfits = misfits || (type == Type::string && i < column_types_.size() && is_typed(column_types_[i]));
  }
  return misfits;
}

void TableReader::pass(const Row& row) {
  if (every_row_) {
    // An empty line is how one blank cell is written.
    if (!row.cells.empty() || layout_.header.size() == 1) data_(row);
    last_data_row_ = row.number;
    return;
  }
  const size_t filled = std::ranges::count_if(row.cells, has_text);
  if (filled == 0) return;
  const std::vector<std::string>& header = layout_.header;
  if (header.size() > 1 && row.cells.size() >= header.size() &&
      std::ranges::equal(header, row.cells.first(header.size()))) {
    ++repeated_headers_;  // from page breaks, or from files that were joined
    return;
  }
  if (second_table_ == 0 && may_start_table(row, filled)) second_table_ = row.number;
  if (may_be_note(row, filled)) {
    if (held_count_ == held_.size()) release(kMostNoteRows);
    keep_row(row, held_[held_count_++]);
    return;
  }
  if (held_count_ > 0) release(held_count_);
  last_data_row_ = row.number;
  data_(row);
}

void TableReader::release(size_t count) {
  for (size_t i = 0; i < count; ++i) {
    last_data_row_ = held_[i].number;
    views_.assign(held_[i].cells.begin(), held_[i].cells.end());
    data_({last_data_row_, views_});
  }
  std::rotate(held_.begin(), held_.begin() + count, held_.begin() + held_count_);
  held_count_ -= count;
}

// A total, or a thin row with nothing that fits a typed column.
bool TableReader::may_be_note(const Row& row, size_t filled) const {
  const auto first = std::ranges::find_if(row.cells, has_text);
  if (is_word_for_total(*first)) {
    return filled > 1 && std::none_of(first + 1, row.cells.end(),
                                      [](std::string_view cell) { return type_of_value(cell) == Type::string; });
  }
  if (filled * 2 > usual_filled_ && (filled > 2 || filled >= usual_filled_)) return false;
  for (size_t i = 0; i < std::min(row.cells.size(), column_types_.size()); ++i) {
    if (is_typed(column_types_[i]) && fits_column(type_of_value(row.cells[i]), column_types_, i)) return false;
  }
  return true;
}

// A row of data can be thin too, so a note needs a further sign.
bool TableReader::is_note(const TypedRow& row, size_t row_above) const {
  constexpr ptrdiff_t kSpacesInSentence = 6;
  const std::string& first = *std::ranges::find_if(row.cells, has_text);
  if (row.number > row_above + step_ || is_word_for_total(first) || reads_as_remark(first)) return true;
  // Text under numbers or dates is a sign, unless the row starts as the others do: "Bob,unknown".
  for (size_t i = 0; i < std::min(row.cells.size(), column_types_.size()); ++i) {
    if (row.types[i] == Type::string && is_typed(column_types_[i]) && (i == 0 || !has_text(row.cells[0]))) return true;
  }
  return row.filled == 1 && usual_filled_ > 2 && std::ranges::count(first, ' ') >= kSpacesInSentence;
}

size_t TableReader::finish() {
  if (!settled_) settle();
  held_.resize(held_count_);
  for (TypedRow& row : held_) add_types(row);
  size_t notes = 0;
  while (notes < held_.size() && !is_note(held_[notes], notes == 0 ? last_data_row_ : held_[notes - 1].number)) ++notes;
  // An indented note goes on from the lone cells above it.
  if (notes < held_.size() && !has_text(held_[notes].cells[0]) && usual_filled_ > 2) {
    while (notes > 0 && held_[notes - 1].filled == 1) --notes;
  }
  release(notes);
  if (repeated_headers_ > 0) {
    layout_.notes.push_back(fmt::format("Left out the rows that repeat the header, {} in all.", repeated_headers_));
  }
  if (second_table_ > 0 && second_table_ < last_data_row_) {
    layout_.notes.push_back(
        fmt::format("Row {} may start another table, but was read as data. Save each table by itself.", second_table_));
  }
  if (held_count_ > 0) {
    layout_.notes.push_back(fmt::format("Left out {}, as notes or totals below the table.",
                                        rows_phrase(held_.front().number, held_[held_count_ - 1].number)));
  }
  return last_data_row_ == layout_.header_row ? 0 : last_data_row_;
}

TableProfile::TableProfile(std::optional<int> header_row, size_t sample_bytes)
    : sampler_(sample_bytes), reader_(header_row, [this](const Row& row) {
        width_ = std::max(width_, row.cells.size());
        const size_t named = reader_.layout().header.size();
        if (first_long_row_ == 0 && named > 0 && row.cells.size() > named &&
            std::ranges::any_of(row.cells.subspan(named), has_text)) {
          first_long_row_ = row.number;
        }
        for (size_t i = 0; i < row.cells.size(); ++i) sampler_.add(i, row.cells[i]);
        sampler_.end_record();
      }) {}

std::vector<Element> TableProfile::columns(std::string_view parent) {
  const TableLayout& layout = reader_.layout();
  const std::vector<std::string> names = layout.column_names(width_);
  std::vector<Element> columns(names.size());
  sampler_.fill(columns);
  for (size_t i = 0; i < columns.size(); ++i) {
    const bool named = i < layout.header.size() && !layout.header[i].empty();
    if (named || !columns[i].values.empty()) columns[i].path = child_path(parent, names[i]);
    if (i < layout.units.size()) columns[i].description = layout.units[i];
    if (enumerations.contains(i)) columns[i].enumeration = enumerations[i];
  }
  std::erase_if(columns, [](const Element& column) { return column.path.empty(); });
  return columns;
}

std::vector<std::string> TableProfile::notes() const {
  std::vector<std::string> notes = reader_.layout().notes;
  if (first_long_row_ > 0) {
    notes.push_back(
        fmt::format("Row {} goes on past the header's last name, so its cells may have shifted. Name the column, or "
                    "put quotes around a cell that holds the delimiter.",
                    first_long_row_));
  }
  return notes;
}

}  // namespace mkb
