// Runs a mapping over a CSV file of any length, in bounded memory.
#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "exporters/export.h"
#include "importers/import.h"

namespace mkb {

struct ApplyOptions {
  ImportOptions input;       // how to read the file: filename, delimiter, encoding and header_row
  std::string target_table;  // the one to fill, where the mapping reaches several

  // Between programs: a value such as "=A1" gets no apostrophe to keep it text, and with a header_row, every row below
  // it is data, even one that is blank or looks like a total.
  bool raw = false;
  std::function<void(double)> progress;  // hears about what share of the file is done
};

// The values of one target that break one of its demands. They are written all the same, unchanged.
struct Violation {
  struct Example {
    size_t row;  // in the source file, from 1
    std::string value;
  };

  std::string target;
  std::string problem;  // such as "is not an integer"
  size_t count = 0;
  std::vector<Example> examples;  // the first few
};

struct ApplyReport {
  size_t rows = 0;
  std::vector<Violation> violations;
  std::vector<std::string> notes;  // the rows that were left out, and the cells that got an apostrophe
};

// Writes UTF-8 CSV with the target's columns. Before it writes anything it throws Error (conflict), naming them all,
// for: columns of the file that are neither mapped nor unmatched in `mapped.mapping`; mapped columns that the file
// lacks; required targets with no source; targets with several sources and no rule; and sources in several tables. A
// fault further down the file throws Error (invalid), and then the output is incomplete.
ApplyReport apply_mapping(std::string_view csv, const MappedSchemas& mapped, const ApplyOptions& options,
                          std::ostream& out);

}  // namespace mkb
