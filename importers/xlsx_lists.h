// A workbook's drop-down lists (data validation), which are its columns' enumerations.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "importers/xml.h"

namespace mkb {

struct CellPlace {
  size_t column = 0;  // from 1, or 0 if the reference has none
  size_t row = 0;
};

// Reads "B2" or "$B$2".
CellPlace cell_place(std::string_view reference);

struct CellRange {
  std::string sheet;  // empty for the one that the reference stands in
  CellPlace first, last;
};

// Reads "A1", "A:A" or "'Our lists'!$A$1:$A$9". Nothing for any other formula.
std::optional<CellRange> cell_range(std::string_view formula);

struct DropDown {
  std::vector<CellRange> cells;
  std::string formula;  // "\"open,paid\"", a range, or the name of one
};

// Is shown all of a sheet, and keeps the lists that refuse other values.
class DropDowns : public XmlHandler {
 public:
  void start(std::string_view name, std::span<const XmlAttribute> attributes) override;
  void end(std::string_view name) override;
  void text(std::string_view piece) override;

  std::vector<DropDown> lists;

 private:
  bool in_list_ = false;
  std::string* collecting_ = nullptr;
  std::string cells_, formula_;
};

}  // namespace mkb
