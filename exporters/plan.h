// A mapping seen as one query: from the columns of one source table to those of one target table. The SQL and `apply`
// both follow it, so they agree.
#pragma once

#include <string>
#include <vector>

#include "exporters/export.h"

namespace mkb {

// Nested elements are flattened: a column's name is its element's or, where two share that, its path joined with dots.
struct FlatColumn {
  const Element* element;
  std::string name;
};

struct PlannedColumn : FlatColumn {
  std::vector<size_t> sources;  // in Plan::inputs, in the order of use
  const Rule* rule = nullptr;
  bool required = false;  // and not only inside an optional part that is left empty

  bool is(Rule::Kind kind) const { return rule != nullptr && rule->kind == kind; }
  bool filled() const { return !sources.empty() || is(Rule::Kind::constant); }
};

struct Plan {
  std::string source_table;  // empty if the source has no tables
  std::vector<FlatColumn> inputs;
  std::vector<PlannedColumn> outputs;
  std::vector<std::string> obstacles;  // sentences, each with its fix; the plan can be run only if there are none
};

// The plan points into `mapped`. Throws Error (conflict) if there is no one table to read, or to fill.
Plan plan_query(const MappedSchemas& mapped, const std::string& target_table);

// Throws Error (conflict) with all of them, if there are any.
void refuse_obstacles(const Plan& plan);

}  // namespace mkb
