// Reads decisions from a spreadsheet (CSV, TSV, XLSX), SSSOM TSV or Alignment RDF. Safe to call from many threads.
// The content tells the format. Of the options, `filename`, `root` (a sheet), `delimiter`, `encoding` and `header_row`
// count. Bad input throws Error, with the row, the cause and the fix.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "importers/import.h"
#include "schema/mapping.h"

namespace mkb {

struct ImportedMapping {
  Mapping decisions;
  std::vector<std::string> notes;  // the rows that were left out, and why
};

// An element may be given by its path or, where that is not ambiguous, by its name. If the file has rows for several
// pairs of schemas, only this pair's are read.
ImportedMapping import_mapping(std::string_view bytes, const ImportOptions& options, const Schema& source,
                               const Schema& target);

// The source and target ids that the file names, or else its filename, as in "orders-to-crm.csv" or "orders__crm.xlsx".
// Throws Error if neither does.
std::vector<std::pair<std::string, std::string>> mapping_file_pairs(std::string_view bytes,
                                                                    const ImportOptions& options);

}  // namespace mkb
