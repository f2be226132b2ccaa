// Turns a file into a schema. Safe to call from many threads. It reads only what it is given, never the network or
// another file. Bad input throws Error, with the place, the cause and the fix.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/schema.h"

namespace mkb {

// What the user set. An empty field is guessed, and Schema::guessed reports the guess.
struct ImportOptions {
  std::string filename;  // its extension gives the format
  std::string format;
  std::string main;  // the file to read, inside a ZIP
  std::string root;  // the one table, sheet, message or type to keep
  std::string delimiter;
  std::string encoding;
  std::optional<int> header_row;  // from 1; 0 means that there is no header
};

// The result is linked (link_elements) and typed, and has no id.
Schema import_schema(std::string_view bytes, const ImportOptions& options);

// The same for a local file, which may include files in and below its folder. The filename defaults to the file's.
Schema import_schema_file(const std::filesystem::path& file, ImportOptions options = {});

// Adds the values of `listings`, an imported data file, to the samples of the elements with the same paths. Either side
// may have up to two more levels at its top, such as a root element around the listings. Returns the paths in
// `listings` whose values found no element. Throws Error if none did.
std::vector<std::string> attach_samples(Schema& schema, const Schema& listings);

}  // namespace mkb
