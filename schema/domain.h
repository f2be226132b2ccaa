// The settings that make a stored schema a mediated one. A label is the path of one of its elements.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mkb {

// A rule about the source elements that match some labels.
struct Constraint {
  enum class Kind {
    frequency,   // {a}: between min and max source elements match a
    nested,      // {outer, inner}: what matches inner lies inside what matches outer
    not_nested,  // {outer, inner}: it does not
    contiguous,  // {a, b}: they are siblings, and those between them match nothing
    exclusive,   // {a, b}: they are not both matched
    numeric,     // {a}: what matches a holds numbers
    textual,     // {a}: what matches a holds text that is not numbers
    key,         // {a}: what matches a has no repeated value
    determines,  // {a, ..., z}: what matches the others functionally determines what matches z
    proximity,   // {a, b}: the nearer they are, the better; always soft
  };

  Kind kind = Kind::frequency;
  std::vector<std::string> labels;
  int min = 0;
  std::optional<int> max;
  std::optional<double> weight;  // a soft constraint's cost, in units of -ln(probability); a hard one has none

  bool operator==(const Constraint&) const = default;
};

// In the order of Constraint::Kind.
inline constexpr std::string_view kConstraintNames[] = {"frequency",  "nested",   "not_nested", "contiguous",
                                                        "exclusive",  "numeric",  "textual",    "key",
                                                        "determines", "proximity"};

// Tells one label by its values: each is in `words`, ignoring case, or matches the RE2 `pattern` as a whole.
struct Recogniser {
  std::string label;
  std::vector<std::string> words;
  std::string pattern;

  bool operator==(const Recogniser&) const = default;
};

struct Domain {
  std::vector<Constraint> constraints;
  std::vector<std::vector<std::string>> synonyms;  // groups of words or phrases that mean the same
  std::vector<Recogniser> recognisers;
  std::map<std::string, std::vector<std::string>> hierarchy;  // from a general label, or any name, to those below it

  bool operator==(const Domain&) const = default;
};

}  // namespace mkb
