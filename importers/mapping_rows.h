// Decisions as a mapping file states them, before their names are looked up in the schemas.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "importers/import.h"

namespace mkb {

struct MappingRow {
  enum class Kind { match, rejected, unmatched, rule, undecided };

  struct Side {
    std::string schema;  // an id, if the file gives one
    std::string table;
    std::string name;   // or path
    std::string label;  // to try if the name is not found
  };

  size_t number = 0;
  Kind kind = Kind::match;
  Side source, target;
  std::string rule;  // as JSON
};

struct MappingRows {
  std::vector<MappingRow> rows;
  std::vector<std::string> notes;
};

// An element's URI is schema_uri(id) + element_fragment(path): "urn:mkb:orders#" + "path/Ship%20to".
std::string schema_uri(std::string_view id);
std::string element_fragment(std::string_view path);

// Any other URI gives its fragment, or its last segment, as the name.
MappingRow::Side side_of_uri(std::string_view uri);

MappingRows read_alignment_rows(std::string_view bytes, const ImportOptions& options);

// A spreadsheet, or SSSOM. Where its headers do not say which column holds the sources and which the targets, `fit`
// decides: it says whether a cell names an element of the target schema, or of the source.
using NameTest = std::function<bool(bool target, const std::string& cell)>;
MappingRows read_sheet_rows(std::string_view bytes, const ImportOptions& options, const NameTest& fit);

}  // namespace mkb
