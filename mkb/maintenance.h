// Whole stores: backup, dump and check. Every failure is an Error.
//
// A store that is only read may be open in a server meanwhile, in this process or another: one revision of it is read.
// A store that is made must be a missing or empty folder, and appears whole or not at all.
#pragma once

#include <filesystem>
#include <iosfwd>
#include <string>
#include <vector>

#include "mkb/records.h"

namespace mkb {

// Copies a store, verifying every block. A backup is itself a store, so restoring is copying it back.
Statistics copy_store(const std::filesystem::path& from, const std::filesystem::path& to);

// Every fact, version and audit record, and the last training, as JSON Lines.
Statistics dump_store(const std::filesystem::path& folder, std::ostream& out);

// Makes a store from a dump, and refuses one that was cut short. What is derived is built at its first opening.
Statistics load_store(std::istream& in, const std::filesystem::path& folder);

struct CheckReport {
  Statistics statistics;
  std::vector<std::string> problems;  // none in a sound store
};

// Reads every record, and verifies that the facts agree with each other. To rebuild what is derived from them, open
// the store with OpenOptions::rebuild.
CheckReport check_store(const std::filesystem::path& folder);

}  // namespace mkb
