// What the tests of the data importers share.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <vector>

#include "importers/import.h"
#include "schema/error.h"
#include "tools/fuzz/zipped.h"

namespace mkb {

using testing::ElementsAre;
using testing::HasSubstr;
using Texts = std::vector<std::string>;

inline Schema read_as(const std::string& filename, std::string_view bytes, ImportOptions options = {}) {
  options.filename = filename;
  return import_schema(bytes, options);
}

inline std::string refusal_of(const std::string& filename, std::string_view bytes, const ImportOptions& options = {}) {
  try {
    read_as(filename, bytes, options);
  } catch (const Error& error) {
    return error.what();
  }
  return "it was read";
}

inline Texts paths_of(const Schema& schema) {
  Texts paths;
  for (const Element& element : schema.elements) paths.push_back(element.path);
  return paths;
}

inline Element element_at(const Schema& schema, const std::string& path) {
  const auto found = std::ranges::find(schema.elements, path, &Element::path);
  if (found == schema.elements.end()) throw std::out_of_range("no element " + path);
  return *found;
}

}  // namespace mkb
