// Shows an import as text, one line an element, so that a test can state all of it.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "importers/import.h"
#include "schema/error.h"

namespace mkb {

inline const std::filesystem::path kLanguageFiles = MKB_SOURCE_DIR "/tests/languages/files";

inline std::string file_text(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

inline std::string outline(const Schema& schema) {
  std::string text = schema.format + "\n";
  for (const Element& element : schema.elements) {
    text += fmt::format("{} {}", element.path, type_name(element.type));
    if (!element.declared_type.empty()) text += fmt::format(" <{}>", element.declared_type);
    text += fmt::format("{}{}{}", element.key ? " key" : "", element.required ? " required" : "",
                        element.repeated ? " repeated" : "");
    if (!element.description.empty()) text += fmt::format(" {:?}", element.description);
    if (!element.enumeration.empty())
      text += fmt::format(" in {:?}", fmt::format("{}", fmt::join(element.enumeration, "|")));
    if (!element.values.empty()) text += fmt::format(" = {:?}", fmt::format("{}", fmt::join(element.values, "|")));
    text += '\n';
  }
  for (const std::string& note : schema.notes) text += fmt::format("note: {}\n", note);
  return text;
}

inline std::string paths_of(const Schema& schema) {
  std::string text;
  for (const Element& element : schema.elements) text += (text.empty() ? "" : " ") + element.path;
  return text;
}

// The message of the Error that the import throws, which must be of this kind.
inline std::string refusal(std::string_view bytes, const std::string& filename, Fault fault = Fault::invalid) {
  try {
    return "It was read as " + outline(import_schema(bytes, {.filename = filename})).substr(0, 300);
  } catch (const Error& error) {
    EXPECT_EQ(error.fault(), fault) << error.what();
    return error.what();
  }
}

}  // namespace mkb
