// A schema without its samples, with its elements found by path.
#pragma once

#include <unordered_map>

#include "schema/schema.h"

namespace mkb {

// What each element holds: its type, but `object` exactly if it holds no value, and `integer` if it has only digits,
// whether or not this sample had a leading zero or nothing above 1.
std::vector<Type> kinds_of(const Schema& schema);

class Skeleton {
 public:
  Skeleton(Schema schema, std::vector<Type> kinds);
  Skeleton(Skeleton&&) = default;

  const Schema& schema() const { return schema_; }
  const std::vector<Type>& kinds() const { return kinds_; }

  int find(std::string_view path) const;  // -1 if there is none
  bool has(std::string_view path) const { return find(path) >= 0; }
  Type kind(std::string_view path) const { return has(path) ? kinds_[find(path)] : Type::unknown; }

 private:
  Schema schema_;
  std::vector<Type> kinds_;
  std::unordered_map<std::string_view, int> places_;
};

}  // namespace mkb
