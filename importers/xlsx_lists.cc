#include "importers/xlsx_lists.h"

#include <re2/re2.h>

#include <algorithm>
#include <charconv>

#include "schema/text.h"

namespace mkb {

CellPlace cell_place(std::string_view reference) {
  CellPlace place;
  const size_t digits = std::min(reference.size(), reference.find_first_of("123456789"));
  for (const char letter : reference.substr(0, std::min<size_t>(digits, 5))) {
    if (letter >= 'A' && letter <= 'Z') place.column = place.column * 26 + (letter - 'A' + 1);
  }
  std::from_chars(reference.begin() + digits, reference.end(), place.row);
  return place;
}

std::optional<CellRange> cell_range(std::string_view formula) {
  static const RE2 kRange(R"(=?(?:(?:'((?:[^']|'')+)'|([^'!(]+))!)?(\$?[A-Z]{1,3}\$?\d*)(?::(\$?[A-Z]{1,3}\$?\d*))?)");
  std::string quoted;
  std::string plain;
  std::string first;
  std::string last;
  if (!RE2::FullMatch(formula, kRange, &quoted, &plain, &first, &last)) return std::nullopt;
  RE2::GlobalReplace(&quoted, "''", "'");
  CellRange range{quoted + plain, cell_place(first), cell_place(last.empty() ? first : last)};
  if (range.last.row == 0) range.last.row = SIZE_MAX;
  return range;
}

// A list from another sheet is in an extension, which has elements where the older form has attributes.
void DropDowns::start(std::string_view name, std::span<const XmlAttribute> attributes) {
  constexpr size_t kMostLists = 1000;
  if (name == "dataValidation") {
    const std::string_view style = xml_attribute(attributes, "errorStyle");
    in_list_ =
        xml_attribute(attributes, "type") == "list" && (style.empty() || style == "stop") && lists.size() < kMostLists;
    cells_ = xml_attribute(attributes, "sqref").substr(0, kMaxValueBytes);
    formula_.clear();
  }
  if (in_list_ && name == "formula1") collecting_ = &formula_;
  if (in_list_ && name == "sqref") collecting_ = &cells_;
}

void DropDowns::text(std::string_view piece) {
  if (collecting_ != nullptr && collecting_->size() < kMaxValueBytes) *collecting_ += piece;
}

void DropDowns::end(std::string_view name) {
  collecting_ = nullptr;
  if (!in_list_ || name != "dataValidation") return;
  in_list_ = false;
  DropDown& list = lists.emplace_back(DropDown{.formula = std::string(trimmed(formula_))});
  for (const std::string_view part : split(trimmed(cells_), ' ')) {
    if (const auto range = cell_range(part)) list.cells.push_back(*range);
  }
}

}  // namespace mkb
