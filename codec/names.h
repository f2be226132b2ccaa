// An enumeration as JSON text. `names` lists its values in order.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <string_view>

#include "codec/json.h"

namespace mkb {

template <class Enum>
std::string_view name_of(Enum value, std::span<const std::string_view> names) {
  return names[static_cast<size_t>(value)];
}

template <class Enum>
Enum read_name(const Field& field, std::span<const std::string_view> names) {
  const auto found = field.json().is_string() ? std::ranges::find(names, field.text()) : names.end();
  if (found == names.end()) field.fail(fmt::format("must be one of {}", fmt::join(names, ", ")));
  return static_cast<Enum>(found - names.begin());
}

}  // namespace mkb
