// A schema: a forest of named elements, with a bounded sample of its data. All text is valid UTF-8.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mkb {

inline constexpr size_t kMaxElements = 50'000;
inline constexpr size_t kMaxDepth = 64;
inline constexpr size_t kMaxSamples = 1000;  // values of one element, and records of one schema

// The numbers are stored.
enum class Type : uint8_t { unknown, string, integer, decimal, boolean, date, time, datetime, binary, object };
inline constexpr size_t kTypeCount = 10;

inline constexpr std::string_view kTypeNames[kTypeCount] = {"unknown", "string", "integer",  "decimal", "boolean",
                                                            "date",    "time",   "datetime", "binary",  "object"};
inline std::string_view type_name(Type type) { return std::span(kTypeNames)[static_cast<size_t>(type)]; }

struct Element {
  std::string path;
  Type type = Type::unknown;  // from the declared type, or else from the values
  std::string declared_type;  // as the file spelt it
  std::string description;
  bool required = false;
  bool repeated = false;  // may occur more than once in its parent
  bool key = false;
  std::vector<std::string> enumeration;  // the only values allowed, if the file says so
  std::vector<std::string> values;       // non-empty samples as the file spelt them, repeats included
  std::vector<uint32_t> records;         // the sampled record that each value is from; empty if there were no records

  // Set by link_elements.
  int parent = -1;
  bool leaf = true;

  // An inner element can hold a value too, such as an XML element with text and an attribute.
  bool holds_value() const { return leaf || !values.empty() || (type != Type::unknown && type != Type::object); }
  bool operator==(const Element&) const = default;
};

struct Schema {
  std::string id;
  uint32_t version = 1;
  std::string format;
  std::vector<Element> elements;               // in the file's order, each after its parent
  std::map<std::string, std::string> guessed;  // the import options that the user did not set, as they were guessed
  std::vector<std::string> notes;              // what the import left out, such as where an expansion stopped
  bool masked = false;                         // the values show only their shapes: "Ab-12" is "Aa-99"

  bool operator==(const Schema&) const = default;
};

// Adds the ancestors that are only implied, puts each element after its parent, and sets `parent` and `leaf`.
// Throws Error for a malformed or repeated path, and past kMaxElements or kMaxDepth.
void link_elements(Schema& schema);

}  // namespace mkb
