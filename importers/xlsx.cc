#include "importers/xlsx.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "importers/xml.h"
#include "schema/error.h"
#include "schema/path.h"
#include "schema/text.h"

namespace mkb {
namespace {

constexpr size_t kSheetColumns = 16'384;
constexpr size_t kMaxSharedStrings = 10'000'000;
constexpr size_t kMaxSheetCells = 500'000'000;  // with the blank ones to the left of each value

using Attributes = std::span<const XmlAttribute>;

[[noreturn]] void refuse_workbook(std::string_view cause) {
  throw Error(Fault::invalid, fmt::format("The file is not a whole XLSX workbook: {}. Save it again as XLSX.", cause));
}

size_t index_in(std::string_view text, size_t otherwise = 0) {
  std::from_chars(text.begin(), text.end(), otherwise);
  return otherwise;
}

void parse_part(const Zip& zip, const std::string& part, XmlHandler& handler) {
  const ByteStream stream = zip.stream(part);
  if (!stream) refuse_workbook(fmt::format("it has no {}", part));
  parse_xml(stream, handler);
}

// For the parts in which only attributes matter.
void visit_tags(const Zip& zip, const std::string& part, std::function<void(std::string_view, Attributes)> visit) {
  struct Visitor : XmlHandler {
    std::function<void(std::string_view, Attributes)> visit;
    void start(std::string_view name, Attributes attributes) override { visit(name, attributes); }
  } visitor;
  visitor.visit = std::move(visit);
  parse_part(zip, part, visitor);
}

struct Relations {
  std::map<std::string, std::string> by_kind;     // the last word of a relationship's type
  std::map<std::string, std::string> worksheets;  // by id
};

Relations relations_of(const Zip& zip, const std::string& part) {
  const size_t name = part.rfind('/') + 1;
  Relations relations;
  visit_tags(zip, fmt::format("{}_rels/{}.rels", part.substr(0, name), part.substr(name)),
             [&](std::string_view, Attributes attributes) {
               const std::string_view type = xml_attribute(attributes, "Type");
               const std::string_view target = xml_attribute(attributes, "Target");
               const std::string kind(type.substr(type.rfind('/') + 1));
               const auto file =
                   target.starts_with('/') ? resolve_reference("", target.substr(1)) : resolve_reference(part, target);
               if (!file) return;
               relations.by_kind[kind] = *file;
               if (kind == "worksheet") relations.worksheets[std::string(xml_attribute(attributes, "Id"))] = *file;
             });
  return relations;
}

std::vector<NumberFormat> read_styles(const Zip& zip, const std::string& part) {
  std::map<size_t, NumberFormat> custom;
  std::vector<NumberFormat> formats;
  bool of_cells = false;
  visit_tags(zip, part, [&](std::string_view tag, Attributes attributes) {
    const size_t id = index_in(xml_attribute(attributes, "numFmtId"));
    if (tag == "numFmt") custom.try_emplace(id, number_format(xml_attribute(attributes, "formatCode")));
    if (tag.ends_with("Xfs")) of_cells = tag == "cellXfs";
    if (tag == "xf" && of_cells && formats.size() < kMaxSharedStrings) {
      formats.push_back(custom.contains(id) ? custom[id] : built_in_number_format(id));
    }
  });
  return formats;
}

// Collects a cell's or a shared string's text, which may come in runs, with a phonetic guide that is not a part of it.
class CellText : public XmlHandler {
 public:
  void start(std::string_view name, Attributes) override {
    if (name == "rPh") phonetic_ = true;
    collecting_ = !phonetic_ && (name == "t" || name == "v");
  }
  void end(std::string_view name) override {
    if (name == "rPh") phonetic_ = false;
    collecting_ = false;
  }
  void text(std::string_view piece) override {
    if (collecting_ && text_.size() < kMaxValueBytes) text_ += clipped(piece, kMaxValueBytes - text_.size());
  }

 protected:
  std::string take_text() { return without_workbook_escapes(std::exchange(text_, "")); }

 private:
  std::string text_;
  bool collecting_ = false;
  bool phonetic_ = false;
};

struct SharedStrings : CellText {
  void end(std::string_view name) override {
    CellText::end(name);
    if (name != "si") return;
    if (strings.size() == kMaxSharedStrings) {
      throw Error(Fault::too_large,
                  fmt::format("The workbook has more than {} distinct texts. Save it as CSV.", kMaxSharedStrings));
    }
    strings.push_back(take_text());
  }

  std::vector<std::string> strings;
};

struct DefinedNames : XmlHandler {
  void start(std::string_view tag, Attributes attributes) override {
    name = tag == "definedName" && formulas.size() < kMaxElements ? xml_attribute(attributes, "name") : "";
  }
  void end(std::string_view) override { name.clear(); }
  void text(std::string_view piece) override {
    if (!name.empty()) formulas[name] += piece;
  }

  std::string name;
  std::map<std::string, std::string> formulas;
};

class SheetCells : public CellText {
 public:
  using Speller = std::function<std::string(std::string stored, std::string_view type, size_t style)>;

  SheetCells(Speller spell, const RowSink& sink) : spell_(std::move(spell)), sink_(sink) {}

  // A row or a cell that does not give its place follows the one before.
  void start(std::string_view name, Attributes attributes) override {
    CellText::start(name, attributes);
    if (name == "row") {
      row_ = index_in(xml_attribute(attributes, "r"), row_ + 1);
      column_ = 0;
    } else if (name == "c") {
      const size_t column = cell_place(xml_attribute(attributes, "r")).column;
      column_ = column == 0 ? column_ + 1 : column;
      if (column_ > kSheetColumns) refuse_workbook(fmt::format("row {} goes past column XFD", row_));
      type_ = xml_attribute(attributes, "t");
      style_ = index_in(xml_attribute(attributes, "s"));
    } else {
      drop_downs.start(name, attributes);
    }
  }

  void text(std::string_view piece) override {
    CellText::text(piece);
    drop_downs.text(piece);
  }

  void end(std::string_view name) override {
    CellText::end(name);
    if (name == "c") {
      std::string stored = take_text();
      if (stored.empty() || column_ == 0) return;
      cells_.resize(std::max(cells_.size(), column_));
      cells_.at(column_ - 1) = spell_(std::move(stored), type_, style_);
    } else if (name == "row") {
      cell_count_ += cells_.size();
      if (cell_count_ > kMaxSheetCells) {
        throw Error(Fault::too_large, fmt::format("A sheet spans more than {} cells. Send a part.", kMaxSheetCells));
      }
      views_.assign(cells_.begin(), cells_.end());
      sink_({row_, views_});
      cells_.clear();
    } else {
      drop_downs.end(name);
    }
  }

  DropDowns drop_downs;

 private:
  Speller spell_;
  const RowSink& sink_;
  size_t row_ = 0, column_ = 0, style_ = 0, cell_count_ = 0;
  std::string type_;
  std::vector<std::string> cells_;
  std::vector<std::string_view> views_;
};

}  // namespace

Workbook::Workbook(std::string_view bytes) : zip_(bytes) {
  const std::string book = relations_of(zip_, "").by_kind["officeDocument"];
  if (!book.ends_with(".xml")) refuse_workbook("it has no workbook.xml");
  Relations relations = relations_of(zip_, book);
  visit_tags(zip_, book, [&](std::string_view tag, Attributes attributes) {
    const std::string_view system = xml_attribute(attributes, "date1904");
    from_1904_ = from_1904_ || system == "1" || system == "true";
    // Taking the part out keeps a second sheet from naming it again.
    auto part = relations.worksheets.extract(std::string(tag == "sheet" ? xml_attribute(attributes, "id") : "/"));
    if (part.empty()) return;
    if (ascii_lower(xml_attribute(attributes, "state")).ends_with("hidden")) hidden_.insert(names_.size());
    names_.push_back(without_workbook_escapes(std::string(xml_attribute(attributes, "name"))));
    parts_.push_back(std::move(part.mapped()));
  });
  if (names_.empty()) refuse_workbook("it has no worksheet");
  DefinedNames defined;
  parse_part(zip_, book, defined);
  defined_names_ = std::move(defined.formulas);
  if (relations.by_kind.contains("styles")) formats_ = read_styles(zip_, relations.by_kind["styles"]);
  if (relations.by_kind.contains("sharedStrings")) {
    SharedStrings shared;
    parse_part(zip_, relations.by_kind["sharedStrings"], shared);
    shared_strings_ = std::move(shared.strings);
  }
}

std::vector<size_t> Workbook::sheets_named(const std::string& root) const {
  std::vector<size_t> sheets;
  for (size_t i = 0; i < names_.size(); ++i) {
    if (root.empty() || ascii_lower(root) == ascii_lower(names_[i]) || root == child_path("", names_[i]))
      sheets.push_back(i);
  }
  if (sheets.empty()) refuse_root(root, names_);
  return sheets;
}

std::vector<DropDown> Workbook::scan_sheet(size_t sheet, const RowSink& sink) const {
  const auto spell = [&](std::string stored, std::string_view type, size_t style) -> std::string {
    if (type == "s") {
      const size_t index = index_in(stored, SIZE_MAX);
      if (index >= shared_strings_.size()) refuse_workbook("a cell's text is missing");
      return shared_strings_[index];
    }
    if (type == "b") return stored == "0" ? "FALSE" : "TRUE";
    if (!type.empty() && type != "n") return stored;
    return number_as_typed(stored, style < formats_.size() ? formats_[style] : NumberFormat(), from_1904_);
  };
  SheetCells cells(spell, sink);
  parse_part(zip_, parts_.at(sheet), cells);
  return std::move(cells.drop_downs.lists);
}

std::vector<DropDown> Workbook::read_sheet(size_t sheet, TableReader& table) const {
  std::vector<DropDown> lists = scan_sheet(sheet, [&](const Row& row) { table.add(row); });
  table.finish();
  return lists;
}

// None if the formula is not a plain list, or draws on a sheet that is too large to be one of lists.
std::vector<std::string> Workbook::listed_values(size_t sheet, const std::string& formula) const {
  constexpr size_t kMaxListBytes = size_t{4} << 20;
  std::vector<std::string> values;
  const auto add = [&](std::string_view value) {
    if (!trimmed(value).empty()) values.emplace_back(trimmed(value));
  };
  if (formula.size() > 1 && formula.starts_with('"')) {
    std::ranges::for_each(split(std::string_view(formula).substr(1, formula.size() - 2), ','), add);
    return values;
  }
  const auto defined = defined_names_.find(formula);
  const std::optional<CellRange> range = cell_range(defined == defined_names_.end() ? formula : defined->second);
  if (range && !range->sheet.empty()) sheet = std::ranges::find(names_, range->sheet) - names_.begin();
  if (!range || sheet == names_.size()) return values;
  if (const auto [kept, fresh] = list_sheets_.try_emplace(sheet);
      fresh && zip_.size_of(parts_[sheet]) < kMaxListBytes) {
    scan_sheet(sheet, [this, &rows = kept->second](const Row& row) {
      for (const std::string_view cell : row.cells) spend_on_lists(cell);
      rows.push_back({row.number, {row.cells.begin(), row.cells.end()}});
    });
  }
  for (const TypedRow& row : list_sheets_[sheet]) {
    spend_on_lists("");
    if (row.number < range->first.row || row.number > range->last.row) continue;
    for (size_t i = range->first.column; i <= std::min(range->last.column, row.cells.size()); ++i) {
      spend_on_lists(row.cells[i - 1]);
      add(row.cells[i - 1]);
    }
  }
  return values;
}

void Workbook::spend_on_lists(std::string_view text) const {
  constexpr size_t kMaxBytes = size_t{256} << 20;
  list_bytes_ += sizeof(std::string) + text.size();
  if (list_bytes_ > kMaxBytes) {
    throw Error(Fault::too_large,
                fmt::format("The drop-down lists take more than {} MB. Remove them, or save the sheet as CSV.",
                            kMaxBytes >> 20));
  }
}

std::map<size_t, std::vector<std::string>> Workbook::choices(size_t sheet, const std::vector<DropDown>& lists,
                                                             size_t row) const {
  std::map<size_t, std::vector<std::string>> found;
  for (const DropDown& list : lists) {
    const auto has_row = [&](const CellRange& cells) { return cells.first.row <= row && row <= cells.last.row; };
    if (std::ranges::none_of(list.cells, has_row)) continue;
    const std::vector<std::string> values = listed_values(sheet, list.formula);
    for (const CellRange& cells : list.cells) {
      if (!has_row(cells) || values.empty()) continue;
      for (size_t column = cells.first.column; column <= cells.last.column; ++column) {
        for (const std::string& value : values) spend_on_lists(value);
        found[column - 1] = values;
      }
    }
  }
  return found;
}

Schema read_xlsx(const Input& input) {
  const Workbook book(input.bytes);
  const std::vector<std::string>& names = book.sheet_names();
  const std::vector<size_t> sheets = book.sheets_named(input.options.root);
  Schema schema;
  for (const size_t sheet : sheets) {
    const std::string& name = names[sheet];
    TableProfile table(input.options.header_row, kMaxSampleBytes / sheets.size());
    try {
      const std::vector<DropDown> lists = book.read_sheet(sheet, table.reader());
      table.enumerations = book.choices(sheet, lists, table.reader().layout().header_row + 1);
    } catch (const Error& error) {
      throw Error(error.fault(), fmt::format("Sheet \"{}\": {}", name, error.what()));
    }
    std::vector<Element> columns = table.columns(child_path("", name));
    const TableLayout& layout = table.reader().layout();
    std::vector<std::string> notes = table.notes();
    if (book.is_hidden(sheet) && !columns.empty())
      notes.emplace_back("It is hidden, and was read. To pick another, give root=.");
    for (const std::string& note : notes) schema.notes.push_back(fmt::format("Sheet \"{}\": {}", name, note));
    if (columns.empty()) continue;
    if (!input.options.header_row) {
      schema.guessed[sheets.size() == 1 ? "header_row" : "header_row of " + name] = std::to_string(layout.header_row);
    }
    std::ranges::move(columns, std::back_inserter(schema.elements));
    if (schema.elements.size() > kMaxElements) break;  // linking refuses it
  }
  return schema;
}

}  // namespace mkb
