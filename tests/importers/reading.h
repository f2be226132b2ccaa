// What the tests of the data importers share.
#pragma once

#include <gmock/gmock.h>
#include <zip.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "importers/import.h"
#include "schema/error.h"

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

inline std::string zipped(const std::map<std::string, std::string>& files) {
  zip_source_t* memory = zip_source_buffer_create(nullptr, 0, 0, nullptr);
  zip_source_keep(memory);
  zip_t* archive = zip_open_from_source(memory, ZIP_TRUNCATE, nullptr);
  for (const auto& [name, bytes] : files) {
    zip_file_add(archive, name.c_str(), zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0);
  }
  zip_close(archive);
  zip_stat_t packed;
  zip_source_stat(memory, &packed);
  std::string bytes(packed.size, '\0');
  zip_source_open(memory);
  zip_source_read(memory, bytes.data(), bytes.size());
  zip_source_close(memory);
  zip_source_free(memory);
  return bytes;
}

}  // namespace mkb
