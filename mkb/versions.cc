#include "mkb/versions.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace mkb {
namespace {

std::string only_sheet(const Schema& schema) {
  const auto on_top = [](const Element& element) { return element.parent < 0; };
  return schema.format == "xlsx" && std::ranges::count_if(schema.elements, on_top) == 1 ? schema.elements[0].path : "";
}

std::vector<std::pair<std::string, std::string>> described_fields(const Element& element) {
  return {{"type", std::string(type_name(element.type))},
          {"declared_type", element.declared_type},
          {"description", element.description},
          {"required", fmt::to_string(element.required)},
          {"repeated", fmt::to_string(element.repeated)},
          {"key", fmt::to_string(element.key)},
          {"enumeration", fmt::to_string(fmt::join(element.enumeration, ", "))}};
}

}  // namespace

bool compatible_kinds(Type a, Type b) {
  if (a > b) std::swap(a, b);
  if (b == Type::object) return a == b;
  return a == b || a == Type::unknown || (a == Type::integer && b == Type::decimal) ||
         (a == Type::date && b == Type::datetime);
}

SheetRenaming::SheetRenaming(const Schema& before, const Schema& after)
    : from_(only_sheet(before)), to_(only_sheet(after)) {}

std::string SheetRenaming::operator()(const std::string& path) const {
  const bool on_sheet = !from_.empty() && !to_.empty() && (path == from_ || path.starts_with(from_ + '/'));
  return on_sheet ? to_ + path.substr(from_.size()) : path;
}

std::set<std::string> gained_fields(const Skeleton& before, const Skeleton& after) {
  const SheetRenaming earlier(after.schema(), before.schema());
  std::set<std::string> gained;
  for (const Element& element : after.schema().elements) {
    if (after.kind(element.path) != Type::object && !before.has(earlier(element.path))) gained.insert(element.path);
  }
  return gained;
}

SchemaDiff diff_versions(const Skeleton& before, const Skeleton& after,
                         const std::vector<std::vector<SchemaDiff::Move>>& steps) {
  std::vector<std::map<std::string, std::string>> moves(steps.size());
  for (size_t step = 0; step < steps.size(); ++step) {
    for (const auto& [from, to] : steps[step]) moves[step][from] = to;
  }
  SchemaDiff diff{.from = before.schema().version, .to = after.schema().version};
  std::set<std::string> reached;
  for (const Element& old : before.schema().elements) {
    std::string path = old.path;
    if (!after.has(path)) {
      for (const auto& step : moves) {
        if (const auto found = step.find(path); found != step.end()) path = found->second;
      }
      if (!after.has(path) || before.has(path) || !reached.insert(path).second) {
        diff.removed.push_back(old.path);
        continue;
      }
      diff.moved.push_back({old.path, path});
    }
    const auto was = described_fields(old), is = described_fields(after.schema().elements[after.find(path)]);
    for (size_t i = 0; i < was.size(); ++i) {
      if (was[i] != is[i]) diff.changed.push_back({path, was[i].first, was[i].second, is[i].second});
    }
  }
  for (const Element& element : after.schema().elements) {
    if (!before.has(element.path) && !reached.contains(element.path)) diff.added.push_back(element.path);
  }
  return diff;
}

}  // namespace mkb
