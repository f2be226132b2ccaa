// Text with separated values: CSV, TSV and their kin.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "importers/formats.h"
#include "importers/table.h"

namespace mkb {

inline constexpr size_t kMaxRowBytes = size_t{32} << 20;

// Streams the file's rows into `table`, and finishes it. Returns the options that were guessed, as Schema::guessed.
// Throws Error if the file is not such text, or is cut short.
std::map<std::string, std::string> read_csv_rows(std::string_view bytes, const ImportOptions& options,
                                                 TableReader& table);

Schema read_csv(const Input& input);

}  // namespace mkb
