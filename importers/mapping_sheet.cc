#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "importers/csv.h"
#include "importers/mapping_rows.h"
#include "importers/text.h"
#include "importers/xlsx.h"
#include "schema/error.h"
#include "schema/text.h"

namespace mkb {
namespace {

constexpr size_t kMaxMappingCells = 20'000'000;
constexpr size_t kNoColumn = SIZE_MAX;

struct SheetRow {
  size_t number;
  std::vector<std::string> cells;

  // Without the apostrophe that keeps a cell from being a formula.
  std::string at(size_t column) const {
    if (column >= cells.size()) return "";
    return cells[column].substr(cells[column].starts_with('\'') && cells[column].find_first_of("=+-@") == 1 ? 1 : 0);
  }
};

// Where each thing is. The arrays hold the source's column, then the target's.
struct SheetColumns {
  using Pair = std::array<size_t, 2>;
  Pair schema{kNoColumn, kNoColumn}, table = schema, name = schema, label = schema;
  size_t decision = kNoColumn, rule = kNoColumn, predicate = kNoColumn, modifier = kNoColumn;

  bool has_names() const { return name[0] != kNoColumn && name[1] != kNoColumn; }
};

bool is_among(std::string_view word, std::string_view list) { return std::ranges::count(split(list, ' '), word) > 0; }

SheetColumns columns_by_header(const std::vector<std::string>& header) {
  static constexpr std::array<std::string_view, 2> kSides = {
      "source src from subject old legacy input", "target tgt to object new destination dest output mapsto mappedto"};
  SheetColumns columns;
  for (size_t i = header.size(); i-- > 0;) {  // so that the leftmost wins
    const std::string words = folded(header[i]);
    if (is_among(words, "decision status mappingstatus matchstatus reviewstatus approvalstatus verdict"))
      columns.decision = i;
    if (words == "rule") columns.rule = i;
    if (words == "predicateid") columns.predicate = i;
    if (words == "predicatemodifier") columns.modifier = i;
    for (size_t side = 0; side < 2; ++side) {
      for (const std::string_view start : split(kSides.at(side), ' ')) {
        if (!words.starts_with(start)) continue;
        const std::string_view rest = std::string_view(words).substr(start.size());
        if (rest == "label") columns.label.at(side) = i;
        if (is_among(rest, "schema schemaid")) columns.schema.at(side) = i;
        if (is_among(rest, "table tablename sheet entity")) columns.table.at(side) = i;
        // Beside "Source field", a bare "Source" is the system that the field is in.
        if (is_among(rest, "column columnname col field fieldname path element attribute variable name") ||
            (rest == "id" && (start == "subject" || start == "object")) ||
            (rest.empty() && columns.name.at(side) == kNoColumn)) {
          columns.name.at(side) = i;
        }
      }
    }
  }
  return columns;
}

// "Source" above "Table" and "Column" stands for "Source table" and "Source column".
std::vector<std::string> with_groups(const TableLayout& layout) {
  std::vector<std::string> header = layout.header;
  std::string group;
  for (size_t i = 0; i < header.size(); ++i) {
    if (i < layout.above.size() && !layout.above[i].empty()) group = layout.above[i];
    if (header[i] != group) header[i].insert(0, group);
  }
  return header;
}

// Whatever its header, a column that rejects a row must not be passed over.
size_t column_that_rejects(const std::vector<SheetRow>& rows, const SheetColumns& columns) {
  for (const SheetRow& row : rows) {
    for (size_t i = 0; i < row.cells.size(); ++i) {
      const bool names = std::ranges::count(columns.name, i) + std::ranges::count(columns.label, i) +
                             std::ranges::count(columns.table, i) >
                         0;
      const std::string word = ascii_lower(trimmed(row.cells[i]));
      if (!names && (word == "rejected" || word == "reject" || word == "wrong")) return i;
    }
  }
  return kNoColumn;
}

// The two columns that name the most elements; of equal choices, the one with the source on the left.
SheetColumns::Pair columns_by_content(const std::vector<SheetRow>& rows, const NameTest& fit) {
  constexpr size_t kWidest = 50;
  std::array<std::array<size_t, kWidest>, 2> fits{};
  for (const SheetRow& row : rows) {
    for (size_t i = 0; i < std::min(kWidest, row.cells.size()); ++i) {
      for (size_t side = 0; side < 2; ++side) fits.at(side).at(i) += fit(side == 1, row.at(i)) ? 1 : 0;
    }
  }
  SheetColumns::Pair best{kNoColumn, kNoColumn};
  size_t most = 0;
  for (size_t source = 0; source < kWidest; ++source) {
    for (size_t target = 0; target < kWidest; ++target) {
      if (source == target || fits[0].at(source) * fits[1].at(target) <= most) continue;
      most = fits[0].at(source) * fits[1].at(target);
      best = {source, target};
    }
  }
  return best;
}

MappingRow::Kind kind_of_decision(const SheetRow& row, size_t column) {
  using Kind = MappingRow::Kind;
  const std::string cell = row.at(column);
  const std::string word = folded(cell);
  if (trimmed(cell).empty() ||
      is_among(word, "match matched mapped confirmed accepted approved done final yes y true ok x")) {
    return Kind::match;
  }
  if (is_among(word, "rejected reject wrong no n false")) return Kind::rejected;
  if (is_among(word, "nomatch unmatched none notmapped ignore ignored skip drop dropped")) return Kind::unmatched;
  if (word == "rule") return Kind::rule;
  if (word.empty() || is_among(word, "review inreview needsreview pending proposed draft open todo tbd maybe"))
    return Kind::undecided;
  throw Error(Fault::invalid, fmt::format("Row {} has the decision \"{}\". Write match, rejected, no match or review.",
                                          row.number, clipped(cell, 100)));
}

// SSSOM's metadata is YAML in comments. Of that, only the prefixes matter, each on a line: `#  name: "URI"`.
std::map<std::string, std::string> take_sssom_prefixes(std::string& text) {
  std::map<std::string, std::string> prefixes;
  size_t at = 0;
  size_t lines = 0;
  for (; at < text.size() && text[at] == '#'; ++lines) {
    const size_t end = std::min(text.find_first_of("\r\n", at), text.size());
    std::string line = text.substr(at + 1, end - at - 1);
    std::erase_if(line, [](char c) { return c == '"' || c == '\''; });
    const size_t colon = line.find(": ");
    if (colon != std::string::npos)
      prefixes[std::string(trimmed(line.substr(0, colon)))] = trimmed(line.substr(colon + 1));
    at = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
  }
  if (!prefixes.empty()) text.replace(0, at, lines, '\n');  // blank rows, which keep the numbering
  return prefixes;
}

void interpret_sssom(const SheetRow& cells, const SheetColumns& columns,
                     const std::map<std::string, std::string>& prefixes, MappingRow& row) {
  using Kind = MappingRow::Kind;
  const bool equivalent = is_among(folded(cells.at(columns.predicate)),
                                   "skosexactmatch skosclosematch owlsameas owlequivalentclass owlequivalentproperty");
  const bool negated = !trimmed(cells.at(columns.modifier)).empty();  // the only modifier is Not
  row.kind = negated ? Kind::rejected : Kind::match;
  if (row.target.name == "sssom:NoTermFound") row.kind = negated ? Kind::undecided : Kind::unmatched;
  if (!equivalent || row.source.name == "sssom:NoTermFound") row.kind = Kind::undecided;
  for (MappingRow::Side* side : {&row.source, &row.target}) {
    const size_t colon = side->name.find(':');
    const auto prefix = prefixes.find(side->name.substr(0, colon));
    const std::string local = side->name.substr(colon + 1);
    const bool own = prefix != prefixes.end() && prefix->second.ends_with('#');
    MappingRow::Side named = side_of_uri(own                       ? prefix->second + local
                                         : local.starts_with("//") ? side->name
                                                                   : '#' + local);
    named.label = side->label;
    *side = std::move(named);
  }
}

class SheetCollector {
 public:
  explicit SheetCollector(std::optional<int> header_row)
      : reader(header_row, [this](const Row& row) {
          cells_ += row.cells.size();
          if (cells_ > kMaxMappingCells) {
            throw Error(Fault::too_large, fmt::format("The file has more than {} cells. Split it.", kMaxMappingCells));
          }
          rows_.push_back({row.number, {row.cells.begin(), row.cells.end()}});
        }) {}

  // Returns false if this is not a table of decisions.
  bool interpret(const NameTest& fit, const std::map<std::string, std::string>& prefixes, MappingRows& result) {
    const TableLayout& layout = reader.layout();
    SheetColumns columns = columns_by_header(layout.header);
    if (!columns.has_names() && !layout.above.empty()) {
      const size_t decision = columns.decision;
      columns = columns_by_header(with_groups(layout));
      if (columns.decision == kNoColumn) columns.decision = decision;
    }
    if (!columns.has_names()) {
      rows_.insert(rows_.begin(), {layout.header_row, layout.header});
      columns.name = columns_by_content(rows_, fit);
      if (!columns.has_names()) return false;
      if (!fit(false, rows_[0].at(columns.name[0]))) rows_.erase(rows_.begin());
      result.notes.push_back(fmt::format("Took column {} for the sources and column {} for the targets.",
                                         columns.name[0] + 1, columns.name[1] + 1));
    }
    if (columns.decision == kNoColumn && columns.predicate == kNoColumn)
      columns.decision = column_that_rejects(rows_, columns);
    std::ranges::copy(layout.notes, std::back_inserter(result.notes));
    for (const SheetRow& cells : rows_) {
      const auto side = [&](size_t i) {
        return MappingRow::Side{cells.at(columns.schema.at(i)), cells.at(columns.table.at(i)),
                                cells.at(columns.name.at(i)), cells.at(columns.label.at(i))};
      };
      MappingRow row{cells.number, kind_of_decision(cells, columns.decision), side(0), side(1), cells.at(columns.rule)};
      if (columns.predicate != kNoColumn) interpret_sssom(cells, columns, prefixes, row);
      result.rows.push_back(std::move(row));
    }
    return true;
  }

  TableReader reader;

 private:
  std::vector<SheetRow> rows_;
  size_t cells_ = 0;
};

}  // namespace

MappingRows read_sheet_rows(std::string_view bytes, const ImportOptions& options, const NameTest& fit) {
  MappingRows result;
  bool found = false;
  if (bytes.starts_with("PK\x03\x04")) {
    const Workbook book(bytes);
    for (const size_t sheet : book.sheets_named(options.root)) {
      SheetCollector collector(options.header_row);
      book.read_sheet(sheet, collector.reader);
      const bool fits = collector.interpret(fit, {}, result);
      if (!fits) result.notes.push_back(fmt::format("Left out the sheet \"{}\".", book.sheet_names()[sheet]));
      found = found || fits;
    }
  } else {
    std::string text = decode_text(bytes, options.encoding);
    const auto prefixes = take_sssom_prefixes(text);
    ImportOptions decoded = options;
    decoded.encoding = "UTF-8";
    SheetCollector collector(options.header_row);
    read_csv_rows(text + '\n', decoded, collector.reader);
    found = collector.interpret(fit, prefixes, result);
  }
  if (!found) {
    throw Error(Fault::invalid,
                "No two columns of the file name elements of the source and of the target. Give them the "
                "headers \"source\" and \"target\".");
  }
  return result;
}

}  // namespace mkb
