// How one version of a schema became another. Pure functions.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "mkb/store/records.h"
#include "mkb/store/skeleton.h"

namespace mkb {

// Whether a decision about an element of one kind holds for the other.
bool compatible_kinds(Type a, Type b);

// The path that an element certainly has in `after`: its own, unless the only sheet of a workbook was renamed.
class SheetRenaming {
 public:
  SheetRenaming() = default;
  SheetRenaming(const Schema& before, const Schema& after);
  std::string operator()(const std::string& path) const;

 private:
  std::string from_, to_;
};

// The elements that can hold a value, and that only `after` has.
std::set<std::string> gained_fields(const Skeleton& before, const Skeleton& after);

// The elements that seem to have been renamed or moved, judged by their names, places, descriptions and samples.
std::vector<SchemaDiff::Move> find_moves(const Schema& before, const Schema& after);

// `steps` are the moves of each version that follows `before`, up to `after`.
SchemaDiff diff_versions(const Skeleton& before, const Skeleton& after,
                         const std::vector<std::vector<SchemaDiff::Move>>& steps);

}  // namespace mkb
