#include "mkb/store/skeleton.h"

#include <algorithm>

namespace mkb {
namespace {

Type kind_of(const Element& element) {
  if (!element.holds_value()) return Type::object;
  if (element.type == Type::object) return Type::unknown;
  if (!element.declared_type.empty() || (element.type != Type::string && element.type != Type::boolean)) {
    return element.type;
  }
  const size_t digits = std::ranges::count_if(element.values, [](const std::string& value) {
    return std::ranges::all_of(value, [](char c) { return c >= '0' && c <= '9'; });
  });
  return 2 * digits > element.values.size() ? Type::integer : element.type;
}

}  // namespace

std::vector<Type> kinds_of(const Schema& schema) {
  std::vector<Type> kinds(schema.elements.size());
  std::ranges::transform(schema.elements, kinds.begin(), kind_of);
  return kinds;
}

Skeleton::Skeleton(Schema schema, std::vector<Type> kinds) : schema_(std::move(schema)), kinds_(std::move(kinds)) {
  places_.reserve(schema_.elements.size());
  for (const Element& element : schema_.elements) places_.emplace(element.path, places_.size());
}

int Skeleton::find(std::string_view path) const {
  const auto found = places_.find(path);
  return found == places_.end() ? -1 : found->second;
}

}  // namespace mkb
