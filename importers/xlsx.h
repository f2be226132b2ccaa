// Excel workbooks (Office Open XML). A formula gives its saved result, and a date is written in ISO 8601.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "importers/formats.h"
#include "importers/table.h"
#include "importers/xlsx_lists.h"
#include "importers/xlsx_values.h"
#include "importers/zip.h"

namespace mkb {

class Workbook {
 public:
  // Keeps a view of `bytes`. Throws Error if they are not a workbook.
  explicit Workbook(std::string_view bytes);

  const std::vector<std::string>& sheet_names() const { return names_; }

  // The one that root= names, or all if it is empty.
  std::vector<size_t> sheets_named(const std::string& root) const;

  bool is_hidden(size_t sheet) const { return hidden_.contains(sheet); }

  // Streams a sheet's rows into `table`, and finishes it. A cell's text is cut to kMaxValueBytes.
  std::vector<DropDown> read_sheet(size_t sheet, TableReader& table) const;

  // What the drop-downs of a sheet offer in one row, by column from 0.
  std::map<size_t, std::vector<std::string>> choices(size_t sheet, const std::vector<DropDown>& lists,
                                                     size_t row) const;

 private:
  std::vector<DropDown> scan_sheet(size_t sheet, const RowSink& sink) const;
  std::vector<std::string> listed_values(size_t sheet, const std::string& formula) const;
  void spend_on_lists(std::string_view text) const;

  Zip zip_;
  std::vector<std::string> names_;
  std::vector<std::string> parts_;  // of each sheet, in the ZIP
  std::set<size_t> hidden_;
  std::map<std::string, std::string> defined_names_;
  std::vector<std::string> shared_strings_;
  std::vector<NumberFormat> formats_;  // by style
  bool from_1904_ = false;
  mutable std::map<size_t, std::vector<TypedRow>> list_sheets_;  // the rows of those that lists refer to
  mutable size_t list_bytes_ = 0;
};

Schema read_xlsx(const Input& input);

}  // namespace mkb
