// A JSON or YAML document, and lenient ways to look into it: these languages allow keys and shapes of any kind.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "codec/json.h"
#include "importers/formats.h"
#include "importers/languages/includes.h"

namespace mkb {

inline constexpr size_t kMaxDocumentBytes = size_t{64} << 20;
inline constexpr size_t kMaxAliasBytes = size_t{128} << 20;  // all that YAML's aliases copy

// YAML's numbers stay text, as the file spelt them.
Json parse_document(const Included& file, const std::string& encoding);
inline Json parse_document(const Input& input) {
  return parse_document({input.name, input.bytes}, input.options.encoding);
}

// Null unless `json` is an object with that key.
const Json& at(const Json& json, std::string_view key);

// Empty unless `json` is an array, or an object.
std::span<const Json> items_of(const Json& json);
std::span<const Json::object_t::value_type> entries_of(const Json& json);

// Empty unless `json` is a string, a number or a boolean.
std::string text_of(const Json& json);

// The non-empty texts of an array's items, or of a single value.
std::vector<std::string> texts_of(const Json& json);

// Its `description`, or else its `title`.
std::string description_of(const Json& json);

}  // namespace mkb
