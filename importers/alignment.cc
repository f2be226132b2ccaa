#include <fmt/core.h>

#include <charconv>

#include "importers/mapping_rows.h"
#include "importers/text.h"
#include "importers/xml.h"
#include "schema/error.h"
#include "schema/text.h"

namespace mkb {
namespace {

constexpr std::string_view kOwnUris = "urn:mkb:";
constexpr std::string_view kFragmentStart = "path";  // tools expect a CURIE's local part to start with a letter

class AlignmentCells : public XmlHandler {
 public:
  void start(std::string_view name, std::span<const XmlAttribute> attributes) override {
    text_.clear();
    is_alignment = is_alignment || name == "Alignment";
    if (name == "Cell") cell_ = {.number = rows.size() + 1};
    if (name == "entity1" || name == "entity2") side_ = name == "entity1" ? &cell_.source : &cell_.target;
    for (const std::string_view uri : {xml_attribute(attributes, "resource"), xml_attribute(attributes, "about")}) {
      if (side_ == nullptr || uri.empty()) continue;
      if (!side_->name.empty()) cell_.kind = MappingRow::Kind::undecided;  // an expression over several entities
      *side_ = side_of_uri(uri);
    }
  }
  void text(std::string_view piece) override { text_ += piece; }
  void end(std::string_view name) override {
    const std::string_view text = trimmed(text_);
    if (name == "entity1" || name == "entity2") side_ = nullptr;
    if (name == "relation" && cell_.kind == MappingRow::Kind::match && text != "=" && !text.starts_with("Equiv")) {
      cell_.kind = text == "%" ? MappingRow::Kind::rejected : MappingRow::Kind::undecided;
    }
    if (double measure = 1; name == "measure") {
      std::from_chars(text.begin(), text.end(), measure);
      if (measure < 1) cell_.kind = MappingRow::Kind::undecided;
    }
    if (name == "Cell") rows.push_back(cell_);
    if (name != "unmatched") return;
    for (const std::string_view uri : split(text, '\n')) {
      unmatched.push_back({.kind = MappingRow::Kind::unmatched, .source = side_of_uri(trimmed(uri))});
    }
  }

  bool is_alignment = false;
  std::vector<MappingRow> rows, unmatched;

 private:
  MappingRow cell_;
  MappingRow::Side* side_ = nullptr;
  std::string text_;
};

}  // namespace

std::string schema_uri(std::string_view id) { return fmt::format("{}{}#", kOwnUris, id); }

std::string element_fragment(std::string_view path) {
  std::string fragment(kFragmentStart);
  for (const unsigned char c : path) {
    const bool plain = c < 0x80 && (std::isalnum(c) != 0 || c == '/' || c == '_' || c == '-');
    fragment += plain ? std::string(1, c) : fmt::format("%{:02X}", c);
  }
  return fragment;
}

MappingRow::Side side_of_uri(std::string_view uri) {
  const size_t hash = uri.find('#');
  MappingRow::Side side{
      .name = std::string(uri.substr((hash == std::string_view::npos ? uri.find_last_of("/:") : hash) + 1))};
  if (uri.starts_with(kOwnUris) && side.name.starts_with(kFragmentStart)) {
    side.schema = uri.substr(kOwnUris.size(), hash - kOwnUris.size());
    side.name.erase(0, kFragmentStart.size());
  }
  side.name = percent_decoded(side.name);
  return side;
}

MappingRows read_alignment_rows(std::string_view bytes, const ImportOptions& options) {
  AlignmentCells cells;
  parse_xml(bytes, cells, options.encoding);
  if (!cells.is_alignment) {
    throw Error(Fault::invalid, "The XML has no Alignment element. Send Alignment RDF, SSSOM TSV or a spreadsheet.");
  }
  for (MappingRow& row : cells.unmatched) {
    row.number = cells.rows.size() + 1;
    cells.rows.push_back(std::move(row));
  }
  return {std::move(cells.rows)};
}

}  // namespace mkb
