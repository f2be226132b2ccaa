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

class SheetCells : public CellText {
 public:
  using Speller = std::function<std::string(std::string stored, std::string_view type, size_t style)>;

  SheetCells(Speller spell, TableReader& table) : spell_(std::move(spell)), table_(table) {}

  // A row or a cell that does not give its place follows the one before.
  void start(std::string_view name, Attributes attributes) override {
    CellText::start(name, attributes);
    if (name == "row") {
      row_ = index_in(xml_attribute(attributes, "r"), row_ + 1);
      column_ = 0;
    } else if (name == "c") {
      size_t column = 0;
      for (const char letter : xml_attribute(attributes, "r").substr(0, 4)) {
        if (letter >= 'A' && letter <= 'Z') column = column * 26 + (letter - 'A' + 1);
      }
      column_ = column == 0 ? column_ + 1 : column;
      if (column_ > kSheetColumns) refuse_workbook(fmt::format("row {} goes past column XFD", row_));
      type_ = xml_attribute(attributes, "t");
      style_ = index_in(xml_attribute(attributes, "s"));
    }
  }

  void end(std::string_view name) override {
    CellText::end(name);
    if (name == "c") {
      std::string stored = take_text();
      if (stored.empty()) return;
      cells_.resize(std::max(cells_.size(), column_));
      cells_.at(column_ - 1) = spell_(std::move(stored), type_, style_);
    } else if (name == "row") {
      cell_count_ += cells_.size();
      if (cell_count_ > kMaxSheetCells) {
        throw Error(Fault::too_large, fmt::format("A sheet spans more than {} cells. Send a part.", kMaxSheetCells));
      }
      views_.assign(cells_.begin(), cells_.end());
      table_.add({row_, views_});
      cells_.clear();
    }
  }

 private:
  Speller spell_;
  TableReader& table_;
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
    names_.push_back(without_workbook_escapes(std::string(xml_attribute(attributes, "name"))));
    parts_.push_back(std::move(part.mapped()));
  });
  if (names_.empty()) refuse_workbook("it has no worksheet");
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

void Workbook::read_sheet(size_t sheet, TableReader& table) const {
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
  SheetCells cells(spell, table);
  parse_part(zip_, parts_.at(sheet), cells);
  table.finish();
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
      book.read_sheet(sheet, table.reader());
    } catch (const Error& error) {
      throw Error(error.fault(), fmt::format("Sheet \"{}\": {}", name, error.what()));
    }
    std::vector<Element> columns = table.columns(child_path("", name));
    const TableLayout& layout = table.reader().layout();
    for (const std::string& note : layout.notes) schema.notes.push_back(fmt::format("Sheet \"{}\": {}", name, note));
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
