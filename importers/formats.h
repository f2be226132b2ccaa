// The one registry of schema formats, and what an importer is given and must give back.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "importers/files.h"
#include "importers/import.h"

namespace mkb {

struct Input {
  std::string name;        // of the main file, within `files`
  std::string_view bytes;  // of the main file, not decoded
  const Files& files;
  const ImportOptions& options;
};

struct Format {
  std::string_view name;        // for format= and Schema::format
  std::string_view extensions;  // in lower case, between spaces: "csv tsv". The longest that fits a filename wins.

  // Lists the elements in the file's order; ancestors may be left implied. import_schema then names the format, links
  // the elements, applies root=, and gives each element of unknown type the type of its declared_type or its values.
  Schema (*read)(const Input&);

  // Where formats share an extension: the name of the one that this file is in, or "" for this row's own.
  // It is not asked when the user gave format=.
  std::string_view (*refine)(const Input&) = nullptr;

  bool picks_root = false;  // `read` applies root= itself
};

std::span<const Format> formats();

// Throws the Error for a root= that names none of `choices`.
[[noreturn]] void refuse_root(std::string_view root, std::span<const std::string> choices);

}  // namespace mkb
