#include "tools/cli/command.h"

#include <fmt/format.h>

#include <charconv>

namespace mkb::cli {
namespace {

template <class Number>
Number read_number(const std::string& name, std::string_view text, Number min, Number max) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error == std::errc() && end == text.end() && number >= min && number <= max) return number;
  throw Misuse(
      fmt::format("{} must be a {}number from {} to {}.", name, std::is_integral_v<Number> ? "whole " : "", min, max));
}

}  // namespace

Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::vector<std::string> Arguments::texts(const std::string& name) const {
  return has(name) ? given.at(name) : std::vector<std::string>();
}

std::string Arguments::text(const std::string& name, const std::string& otherwise) const {
  return has(name) ? given.at(name).back() : otherwise;
}

double Arguments::number(const std::string& name, double min, double max, double otherwise) const {
  return has(name) ? read_number(name, text(name), min, max) : otherwise;
}

int64_t Arguments::integer(const std::string& name, int64_t min, int64_t max, int64_t otherwise) const {
  return has(name) ? read_number(name, text(name), min, max) : otherwise;
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace mkb::cli
