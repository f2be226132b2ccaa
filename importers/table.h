// Finds the table in rows as people save them: with titles above the header, notes below the data, or no header at all.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "importers/header.h"
#include "importers/sampler.h"
#include "schema/schema.h"

namespace mkb {

struct Row {
  size_t number = 0;  // from 1, as a spreadsheet would show it
  std::span<const std::string_view> cells;
};
using RowSink = std::function<void(const Row&)>;

struct TableLayout {
  size_t header_row = 0;            // 0 if there is none
  std::vector<std::string> header;  // trimmed; some may be blank or repeated
  std::vector<std::string> above;   // the row just above the header, which may name groups of columns
  std::vector<std::string> units;   // the row below the header, if it gives units
  std::vector<std::string> notes;   // each row that was left out, and each doubt

  // Distinct names for at least `count` columns: a repeat is "name (2)", and a blank in fourth place is "column 4".
  std::vector<std::string> column_names(size_t count = 0) const;
};

// Is given all of a file's rows, and passes on those of data, in bounded memory. The layout's header is settled before
// the first is passed on.
class TableReader {
 public:
  // With `every_row` and a `header_row`, all that is below the header is data, even a row of blank cells.
  TableReader(std::optional<int> header_row, RowSink data, bool every_row = false);

  void add(const Row& row);

  // Returns the number of the last row of data, or 0.
  size_t finish();

  const TableLayout& layout() const { return layout_; }

 private:
  void settle();
  void take_header(std::span<const TypedRow> rows, bool two_rows);
  void pass(const Row& row);
  bool may_start_table(const Row& row, size_t filled) const;
  void release(size_t count);
  bool may_be_note(const Row& row, size_t filled) const;
  bool is_note(const TypedRow& row, size_t row_above) const;

  std::optional<int> header_row_;
  RowSink data_;
  bool every_row_;
  TableLayout layout_;
  bool settled_ = false;
  std::vector<TypedRow> top_;  // until the header is settled
  size_t top_bytes_ = 0;
  std::vector<TypedRow> held_;  // the first held_count_ may prove to be notes at the bottom; the rest lend their memory
  size_t held_count_ = 0;
  std::vector<std::string_view> views_;
  size_t repeated_headers_ = 0;
  size_t ruled_row_ = 0;     // a line of dashes near the top
  size_t second_table_ = 0;  // the row where one may start
  size_t step_ = 1;          // from one row's number to the next
  std::vector<Type> column_types_;
  size_t usual_filled_ = 0;
  size_t last_data_row_ = 0;
};

// Turns the rows of one table into elements.
class TableProfile {
 public:
  explicit TableProfile(std::optional<int> header_row, size_t sample_bytes = kMaxSampleBytes);
  TableProfile(const TableProfile&) = delete;
  TableProfile& operator=(const TableProfile&) = delete;

  TableReader& reader() { return reader_; }

  // Once the reader has finished: the columns that have a name or a value, below the path `parent`.
  std::vector<Element> columns(std::string_view parent);
  std::vector<std::string> notes() const;

  // By their places in a row, from 0: the only values that some columns allow.
  std::map<size_t, std::vector<std::string>> enumerations;

 private:
  Sampler sampler_;
  size_t width_ = 0;
  size_t first_long_row_ = 0;  // with a value past the header's end
  TableReader reader_;
};

}  // namespace mkb
