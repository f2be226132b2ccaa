// LSD's constraint handler: finds the labelling of a source's elements with the least cost, which is the sum of the
// chosen options' costs and of the soft constraints' penalties. Pure functions, safe to call from many threads.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "schema/domain.h"
#include "schema/mapping.h"
#include "schema/schema.h"

namespace mkb {

inline constexpr int kOther = -1;  // the label of an element that matches nothing

struct LabelOption {
  int label = kOther;  // an index into the target's elements
  float cost = 0;      // -ln(probability), or any finite number
};

// The shape of a schema: for each element its path and its parent's index, or -1. Parents come first.
struct Outline {
  std::span<const std::string> paths;
  std::span<const int> parents;
};

struct LabellingProblem {
  Outline source, target;
  // For each source element, what it may be labelled. kOther is open to it only if listed, or if nothing is.
  // A label that a constraint demands (frequency with a min) must be an option of some element.
  std::vector<std::vector<LabelOption>> options;
  // For each source element, the labels that a person confirmed, or kOther; its options are then ignored. They count in
  // the constraints, but a person outranks a rule: what they break among themselves is not an error. May be left empty.
  std::vector<std::vector<int>> confirmed;
  std::vector<Constraint> constraints;
  // What the target itself suggests, as soft constraints: for each label, the cost of every source element after the
  // first that takes it (empty: none); and the cost of an element whose label lies inside another element's label
  // while it does not lie inside that element.
  std::vector<float> repeat_costs;
  float nesting_cost = 0;
  bool one_to_one = false;  // no label is taken twice
  // The source with its types and samples. Called only if a constraint needs it.
  std::function<std::shared_ptr<const Schema>()> source_data;
};

struct Labelling {
  std::vector<int> labels;  // for each source element; a confirmed one has its first confirmed label
  double cost = 0;
  bool proven_best = true;            // false if the search ran out of its budget, which counts steps and not time
  std::vector<Constraint> unchecked;  // they need sample records, and there are none
};

// The result breaks no hard constraint. Throws Error, naming the constraints, if no labelling can satisfy them.
// A constraint that names a label which the target lacks is skipped.
Labelling best_labelling(const LabellingProblem& problem);

// Whether giving `element` the further `label` would keep every hard constraint. `labels` holds all that each source
// element has so far. Built once for many questions, from one thread; `problem` must outlive it.
class HardConstraints {
 public:
  explicit HardConstraints(const LabellingProblem& problem);
  ~HardConstraints();
  bool allow(const std::vector<std::vector<int>>& labels, int element, int label) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// Throws Error, naming them, if constraints are malformed, name a label that the target lacks, or contradict each
// other whatever the source.
void check_constraints(std::span<const Constraint> constraints, const Outline& target);

// The hard constraints that all of these confirmed mappings onto `target` keep, and enough of them put to the test.
struct MappedSource {
  std::shared_ptr<const Schema> schema;
  Mapping mapping;
};
std::vector<Constraint> suggest_constraints(const Schema& target, std::span<const MappedSource> sources);

}  // namespace mkb
