#include "importers/csv.h"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "importers/text.h"
#include "schema/error.h"
#include "schema/text.h"
#include "schema/types.h"

namespace mkb {
namespace {

constexpr char kNoQuote = '\xFF';  // never occurs in UTF-8

// Splits text into rows with libcsv. A quote in the wrong place is text, as it is to a spreadsheet. One with a
// backslash before it shows that the file escapes its quotes in that way, as Spark and MySQL do.
class RowSplitter {
 public:
  RowSplitter(char delimiter, char quote, RowSink sink) : sink_(std::move(sink)) {
    csv_init(&parser_, kOptions);
    csv_set_delim(&parser_, delimiter);
    csv_set_quote(&parser_, quote);
    csv_set_blk_size(&parser_, 1 << 16);
  }
  RowSplitter(const RowSplitter&) = delete;
  RowSplitter& operator=(const RowSplitter&) = delete;
  ~RowSplitter() { csv_free(&parser_); }

  void feed(std::string_view text) {
    while (!text.empty()) {
      text.remove_prefix(backslashes_ ? parse_escaped(text) : parse(text));
      hand_over();
    }
    if (text_.size() + parser_.entry_pos + ends_.size() > kMaxRowBytes) {
      throw Error(Fault::too_large,
                  fmt::format("Row {} is longer than {} MB. Look there for a quote that is not closed.", number_ + 1,
                              kMaxRowBytes >> 20));
    }
  }

  // Splits a whole file. Returns whether its last row had its line end.
  bool read(std::string_view bytes, const std::string& encoding) {
    decode_pieces(bytes, encoding, [&](std::string_view piece) {
      feed(piece);
      return true;
    });
    if (csv_fini(&parser_, on_cell, on_row, this) != 0) {
      throw Error(Fault::invalid,
                  fmt::format("The file ends inside a quoted cell of row {}. It may have been cut short: "
                              "export it again, or close the quote.",
                              number_ + 1));
    }
    hand_over();
    return last_end_ == '\r' || last_end_ == '\n';
  }

  size_t strays() const { return strays_; }

 private:
  static constexpr int kOptions = CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL;

  // The callbacks only collect, so that no exception has to cross libcsv.
  static void on_cell(void* cell, size_t size, void* self) {
    auto& splitter = *static_cast<RowSplitter*>(self);
    if (std::exchange(splitter.restore_quote_, false)) splitter.text_ += '"';
    std::string_view text(static_cast<const char*>(cell), size);
    // ="00501" is how an export keeps a spreadsheet from dropping the zeros.
    if (std::exchange(splitter.has_stray_, false) && text.starts_with("=\"") && text.find('"', 2) == size - 1)
      text = text.substr(2, size - 3);
    splitter.text_ += text;
    splitter.ends_.push_back(splitter.text_.size());
  }
  static void on_row(int end, void* self) {
    auto& splitter = *static_cast<RowSplitter*>(self);
    const bool blank = splitter.ends_.size() == (splitter.rows_.empty() ? 0 : splitter.rows_.back());
    if (!blank || end != '\n' || splitter.last_end_ != '\r') splitter.rows_.push_back(splitter.ends_.size());
    splitter.last_end_ = end;
  }

  std::string_view cell_so_far() const { return {reinterpret_cast<const char*>(parser_.entry_buf), parser_.entry_pos}; }

  // Each takes the text up to the next place that needs care, and returns how much that was.
  size_t parse(std::string_view text) {
    const size_t taken = csv_parse(&parser_, text.data(), text.size(), on_cell, on_row, this);
    if (taken == text.size()) return taken;
    if (csv_error(&parser_) != CSV_EPARSE) throw std::bad_alloc();
    if (!backslashes_ && parser_.quoted != 0 && cell_so_far().ends_with("\\\"")) {
      backslashes_ = true;
      parser_.entry_buf[--parser_.entry_pos - 1] = '"';
      parser_.pstate = kFieldBegun;
      return taken;
    }
    hand_over();
    take_stray(text[taken]);
    return taken + 1;
  }
  size_t parse_escaped(std::string_view text) {
    if (std::exchange(after_backslash_, false) && parser_.quoted != 0 && (text[0] == '"' || text[0] == '\\')) {
      parser_.entry_buf[parser_.entry_pos - 1] = text[0];
      return 1;
    }
    const size_t taken = parse(text.substr(0, std::min(text.find_first_of("\\\""), text.size()) + 1));
    after_backslash_ = text[taken - 1] == '\\';
    return taken;
  }

  // Left to itself, libcsv would go on to the next quote, and swallow the rows in between.
  void take_stray(char stray) {
    if (parser_.quoted != 0 && cell_so_far().find_first_of("\r\n") != std::string_view::npos) {
      throw Error(Fault::invalid, fmt::format("A quoted cell in row {} runs into the next lines and is not closed. "
                                              "Close it, and write a quote inside a cell as \"\".",
                                              number_ + 1));
    }
    ++strays_;
    has_stray_ = true;
    restore_quote_ = restore_quote_ || parser_.quoted != 0;
    csv_set_opts(&parser_, CSV_REPALL_NL);
    csv_parse(&parser_, &stray, 1, on_cell, on_row, this);
    csv_set_opts(&parser_, kOptions);
    if (parser_.quoted != 0) parser_.pstate = kFieldBegun;
    parser_.quoted = 0;
  }
  static constexpr int kFieldBegun = 2;  // libcsv's FIELD_BEGUN, which its header leaves out

  void hand_over() {
    if (rows_.empty()) return;
    size_t cell = 0;
    size_t begin = 0;
    for (const size_t row_end : rows_) {
      cells_.clear();
      for (; cell < row_end; begin = ends_[cell++]) cells_.emplace_back(text_.data() + begin, ends_[cell] - begin);
      sink_({++number_, cells_});
    }
    rows_.clear();
    text_.erase(0, begin);
    ends_.erase(ends_.begin(), ends_.begin() + cell);
    for (size_t& end : ends_) end -= begin;
  }

  csv_parser parser_{};
  RowSink sink_;
  std::string text_;          // the cells not yet handed over, end to end
  std::vector<size_t> ends_;  // of each cell, in text_
  std::vector<size_t> rows_;  // the end of each whole row, in ends_
  std::vector<std::string_view> cells_;
  size_t number_ = 0;
  size_t strays_ = 0;
  int last_end_ = 0;
  bool has_stray_ = false;  // the current cell
  bool restore_quote_ = false;
  bool backslashes_ = false;
  bool after_backslash_ = false;
};

// Near 1 where the delimiter cuts most rows into the same number of cells, and 0 where it cuts none.
double delimiter_score(std::string_view head, char delimiter, bool whole) {
  if (head.find(delimiter) == std::string_view::npos) return 0;
  std::map<size_t, int> rows_of_width;
  double rows = 0;
  RowSplitter splitter(delimiter, '"', [&](const Row& row) {
    if (row.cells.empty()) return;
    ++rows_of_width[row.cells.size()];
    ++rows;
  });
  try {
    splitter.feed(head);
    if (whole || rows == 0) splitter.feed("\n");
  } catch (const Error&) {
    rows += 1;  // judge by the rows before the fault; the real reading reports it
  }
  double best = 0;
  for (const auto& [width, count] : rows_of_width) {
    if (width > 1) best = std::max(best, count / rows + 0.02 * std::log2(width));
  }
  return best * (1 - std::min(0.25, splitter.strays() / (4 * rows + 1)));
}

// One column of "Smith, John" or "12,5", saved by a program that separates with something else, and so needs no quotes.
bool is_one_column_with_commas(std::string_view head) {
  const std::vector<std::string_view> lines = split(head, '\n');
  if (lines.size() < 3 || lines[0].find(',') != std::string_view::npos || trimmed(lines[0]).empty() ||
      trimmed(lines[1]).empty() || head.find_first_of("\"\t") != std::string_view::npos) {
    return false;
  }
  const auto is_one_cell = [](std::string_view line) {
    const size_t comma = line.find(',');
    return comma == std::string_view::npos || type_of_value(line) != Type::string ||
           (comma == line.rfind(',') && line.substr(comma).starts_with(", "));
  };
  return head.find(',') != std::string_view::npos && std::all_of(lines.begin(), lines.end() - 1, is_one_cell);
}

// Whether the cut leaves three or more names, above a row with a number or a date.
bool cuts_names_above_data(std::string_view head, char delimiter) {
  std::vector<std::vector<Type>> rows;
  RowSplitter splitter(delimiter, '"', [&](const Row& row) {
    if (row.cells.size() > 2 && rows.size() < 2)
      std::ranges::transform(row.cells, std::back_inserter(rows.emplace_back()), type_of_value);
  });
  try {
    splitter.feed(head);
    splitter.feed("\n");
  } catch (const Error&) {
    return false;
  }
  return rows.size() == 2 && std::ranges::none_of(rows[0], is_typed) && std::ranges::any_of(rows[1], is_typed);
}

char guess_delimiter(std::string_view head, bool whole, char usual) {
  // A ragged table can score low, so the usual delimiter stands unless another fits most rows. The comma loses a tie
  // because it also occurs in numbers and in prose.
  const double usual_score = delimiter_score(head, usual, whole);
  double best = usual_score > 0 ? std::max(usual_score, 0.3) + (usual == ',' ? 0 : 0.04) : 0.3;
  char guess = usual;
  for (const char delimiter : {'\t', ';', '|', ','}) {
    if (delimiter == usual) continue;
    const double score = delimiter_score(head, delimiter, whole) + (delimiter == ',' ? 0 : 0.02);
    // In one column of lists, only some rows have the delimiter, and the header is not among them.
    const size_t first_use = head.find(delimiter);
    const std::string_view above = head.substr(0, first_use);
    const bool in_top_row_of_block = above.find('\n') == std::string_view::npos ||
                                     above.find("\n\n") != std::string_view::npos ||
                                     above.find("\n\r\n") != std::string_view::npos;
    if (score > best && (score > 0.7 || in_top_row_of_block)) {
      best = score;
      guess = delimiter;
    }
  }
  // These are rare, and occur in text too, so every row must agree.
  for (const char delimiter : {'^', '~', '\x01', ':', ' '}) {
    if (guess != usual || usual_score >= 1 || delimiter_score(head, delimiter, whole) <= 1) continue;
    if ((delimiter != ':' && delimiter != ' ') || cuts_names_above_data(head, delimiter)) return delimiter;
  }
  return guess == ',' && is_one_column_with_commas(head) ? '\t' : guess;
}

// Many programs write TSV with no quoting, so that a cell may start with a quote and never close it.
bool is_unquoted_tsv(std::string_view bytes, const std::string& encoding) {
  if (bytes.find('"') == std::string_view::npos) return false;
  std::set<size_t> widths;
  const auto reads_whole = [&](char quote) {
    widths.clear();
    RowSplitter splitter('\t', quote, [&](const Row& row) { widths.insert(row.cells.size()); });
    try {
      return splitter.read(bytes, encoding) || quote != kNoQuote;
    } catch (const Error&) {
      return false;
    }
  };
  return !reads_whole('"') && reads_whole(kNoQuote) && widths.size() - widths.count(0) == 1;
}

char named_delimiter(const std::string& name) {
  static const std::map<std::string, char> kNames = {{"tab", '\t'}, {"\\t", '\t'},  {"comma", ','}, {"semicolon", ';'},
                                                     {"pipe", '|'}, {"colon", ':'}, {"space", ' '}};
  if (const auto found = kNames.find(ascii_lower(name)); found != kNames.end()) return found->second;
  if (name.size() == 1 && name.find_first_of("\"\r\n") == std::string::npos) return name[0];
  throw Error(
      Fault::invalid,
      "delimiter= must be one ASCII character other than a quote, or tab, comma, semicolon, pipe, colon or space.");
}

void refuse_other_text(std::string_view head) {
  const auto is_control = [](unsigned char c) { return c < '\t' && c != '\x01'; };
  if (std::ranges::count_if(head, is_control) * 8 > std::ssize(head)) {
    throw Error(Fault::invalid,
                "The file is not text, or is UTF-16 with no byte order mark. Export it as CSV, or give "
                "encoding=UTF-16LE.");
  }
  std::string start = ascii_lower(trimmed(head).substr(0, 64));
  std::erase_if(start, [](char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; });
  const char* advice = nullptr;
  if (start.starts_with("<!doctypehtml") || start.starts_with("<html")) advice = "a web page. Download the table again";
  if (start.starts_with("<?xml")) advice = "XML. Give format=xml";
  if (start.starts_with("{\"") || start.starts_with("[{\"")) advice = "JSON. Give format=json";
  if (advice != nullptr) throw Error(Fault::invalid, fmt::format("The file is not CSV, but {}.", advice));
}

// One column whose name and values could all be cut further may be several.
void note_other_delimiter(Schema& schema) {
  if (schema.elements.size() != 1 || schema.elements[0].values.empty() || !schema.guessed.contains("delimiter")) return;
  const Element& column = schema.elements[0];
  for (const auto& [delimiter, name, least] : {std::tuple(':', "colon", 1), {' ', "space", 2}}) {
    const auto can_be_cut = [delimiter = delimiter, least = least](const std::string& text) {
      return std::ranges::count(text, delimiter) >= least;
    };
    if (!can_be_cut(column.path) || !std::ranges::all_of(column.values, can_be_cut)) continue;
    schema.notes.push_back(fmt::format(
        "It was read as one column. If one {0} separates each column from the next, give delimiter={0}.", name));
  }
}

// Notices a last row that stops short, in a file whose other rows do not.
class CutDetector {
 public:
  void add(const Row& row) {
    if (row.cells.empty()) return;
    alike_before_ = last_width_ == width_before_ ? alike_before_ + 1 : 1;
    width_before_ = std::exchange(last_width_, row.cells.size());
    last_row_ = row.number;
    short_before_ = short_before_ || (alike_before_ == 1 && width_before_ < widest_ && width_before_ > 1);
    widest_ = std::max(widest_, width_before_);
  }

  void check(size_t last_data_row) const {
    if (last_row_ != last_data_row || last_width_ >= width_before_ || alike_before_ < 2 || short_before_) return;
    throw Error(Fault::invalid, fmt::format("The file ends in the middle of row {}, after {} of {} cells. It may have "
                                            "been cut short: export it again, or end the row with a line break.",
                                            last_row_, last_width_, width_before_));
  }

 private:
  size_t last_row_ = 0, last_width_ = 0, width_before_ = 0, widest_ = 0, alike_before_ = 0;
  bool short_before_ = false;
};

}  // namespace

std::map<std::string, std::string> read_csv_rows(std::string_view bytes, const ImportOptions& options,
                                                 TableReader& table) {
  std::map<std::string, std::string> guessed;
  const std::string encoding =
      options.encoding.empty() ? guessed["encoding"] = detect_encoding(bytes) : options.encoding;
  std::string head;
  bool whole = true;
  decode_pieces(bytes, encoding, [&](std::string_view piece) {
    head += piece;
    return whole = head.size() < 50'000 || (head.size() < 1'000'000 && std::ranges::count(head, '\n') < 10);
  });
  refuse_other_text(head);

  // Excel takes a first line such as "sep=;" as the delimiter.
  const bool announced =
      head.size() > 5 && ascii_lower(head.substr(0, 4)) == "sep=" && (head[5] == '\r' || head[5] == '\n');
  const bool tsv = ascii_lower(options.filename).ends_with(".tsv") || options.format == "tsv";
  const char delimiter = !options.delimiter.empty() ? named_delimiter(options.delimiter)
                         : announced                ? named_delimiter({head[4]})
                                                    : guess_delimiter(head, whole, tsv ? '\t' : ',');
  if (options.delimiter.empty()) guessed["delimiter"] = delimiter;

  CutDetector cut;
  const char quote = delimiter == '\t' && is_unquoted_tsv(bytes, encoding) ? kNoQuote : '"';
  RowSplitter splitter(delimiter, quote, [&](const Row& row) {
    if (announced && row.number == 1) return;
    cut.add(row);
    table.add(row);
  });
  const bool ended = splitter.read(bytes, encoding);
  const size_t last_data_row = table.finish();
  if (options.header_row > 0 && table.layout().header_row == 0) {
    throw Error(Fault::invalid, fmt::format("The file ends before row {}. Correct header_row=.", *options.header_row));
  }
  if (!ended) cut.check(last_data_row);
  if (!options.header_row) guessed["header_row"] = std::to_string(table.layout().header_row);
  return guessed;
}

Schema read_csv(const Input& input) {
  TableProfile table(input.options.header_row);
  Schema schema{.guessed = read_csv_rows(input.bytes, input.options, table.reader())};
  schema.elements = table.columns("");
  schema.notes = table.notes();
  note_other_delimiter(schema);
  return schema;
}

}  // namespace mkb
