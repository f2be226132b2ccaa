// What people have decided about one ordered pair of schemas. Elements are named by path.
#pragma once

#include <compare>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace mkb {

struct Correspondence {
  std::string source;
  std::string target;

  auto operator<=>(const Correspondence&) const = default;
};

// How a target's value is made from its sources.
struct Rule {
  enum class Kind { concatenate, first_non_empty, constant, date_format, value_map };

  Kind kind = Kind::concatenate;
  std::vector<std::string> sources;           // concatenate, first_non_empty: their order; empty means schema order
  std::string separator = " ";                // concatenate
  std::string value;                          // constant
  std::string from, to;                       // date_format: strftime patterns
  std::map<std::string, std::string> values;  // value_map

  bool operator==(const Rule&) const = default;
};

struct Mapping {
  std::string source;  // schema ids
  std::string target;
  std::set<Correspondence> correspondences;
  std::set<Correspondence> rejected;
  std::set<std::string> unmatched;    // source elements that match nothing
  std::map<std::string, Rule> rules;  // by target element

  bool operator==(const Mapping&) const = default;
};

}  // namespace mkb
