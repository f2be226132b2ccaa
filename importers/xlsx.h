// Excel workbooks (Office Open XML). A formula gives its saved result, and a date is written in ISO 8601.
#pragma once

#include <string>
#include <vector>

#include "importers/formats.h"
#include "importers/table.h"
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

  // Streams a sheet's rows into `table`, and finishes it. A cell's text is cut to kMaxValueBytes.
  void read_sheet(size_t sheet, TableReader& table) const;

 private:
  Zip zip_;
  std::vector<std::string> names_;
  std::vector<std::string> parts_;  // of each sheet, in the ZIP
  std::vector<std::string> shared_strings_;
  std::vector<NumberFormat> formats_;  // by style
  bool from_1904_ = false;
};

Schema read_xlsx(const Input& input);

}  // namespace mkb
