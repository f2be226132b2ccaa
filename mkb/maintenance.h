// Whole stores: backup, dump and check. Every failure is an Error.
//
// A store that is only read may be open in a server meanwhile, in this process or another: one revision of it is read.
// A store that is made must be a missing or empty folder, and appears whole or not at all. What is derived
// from its facts is built when it is first opened.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

#include "mkb/store/records.h"

namespace mkb {

// Copies a store's facts, verifying every block. A backup is itself a store, so restoring is copying it back.
// With `salvage`, a damaged log of the latest writes is read as far as it is sound, and the writes after that are lost.
Statistics copy_store(const std::filesystem::path& from, const std::filesystem::path& to, bool salvage = false);

// Every fact, version and audit record, and the last training, as JSON Lines. `progress` hears the share that is done.
Statistics dump_store(const std::filesystem::path& folder, std::ostream& out,
                      const std::function<void(double)>& progress = {});

// Makes a store from a dump, and refuses one that was cut short.
Statistics load_store(std::istream& in, const std::filesystem::path& folder);

struct CheckReport {
  Statistics statistics;
  std::vector<std::string> problems;  // none in a sound store
};

// Reads every fact, and verifies that they agree with each other. To rebuild what is derived from them, open
// the store with OpenOptions::rebuild.
CheckReport check_store(const std::filesystem::path& folder);

class Facts;
std::vector<std::string> check_facts(const Facts& facts);

}  // namespace mkb
