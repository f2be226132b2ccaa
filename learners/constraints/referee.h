// Judges one element's label against the labels placed so far. This is where each kind of constraint has its meaning,
// but for frequency, which is a matter of counting. Placing more labels never mends a breach or lowers a penalty, so
// what the referee says of a partial labelling bounds all of its completions. For one thread.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "learners/constraints/handler.h"
#include "learners/constraints/samples.h"

namespace mkb::labelling {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// A constraint, with its labels as indexes.
struct Clause {
  const Constraint* constraint = nullptr;
  std::vector<int> labels;

  Constraint::Kind kind() const { return constraint->kind; }
  bool hard() const { return !constraint->weight && kind() != Constraint::Kind::proximity; }
  bool binary() const { return constraint->weight && kind() != Constraint::Kind::proximity; }  // soft, and paid once
  double weight() const { return constraint->weight.value_or(1); }
};

// Leaves out the constraints that name a label which the target lacks. The clauses point into `constraints`.
std::vector<Clause> clauses_of(std::span<const Constraint> constraints, const Outline& target);

class Referee {
 public:
  // `problem` must outlive it. Its options and confirmed labels are not looked at.
  Referee(const LabellingProblem& problem, std::vector<Clause> clauses);

  const std::vector<Clause>& clauses() const { return clauses_; }
  const std::vector<int>& takers(int label) const { return takers_[label]; }
  // The clauses that an element could break by taking this label.
  const std::vector<int>& clauses_on(int label) const { return clauses_on_[label]; }

  // Both do nothing for kOther. Labels are lifted in batches: all that were placed since some moment, in any order.
  void place(int element, int label);
  void lift(int element, int label);

  // Whether `element` with `label`, placed or not, breaks the clause. If so, the others in the breach go to `partners`.
  bool breaks(const Clause& clause, int element, int label, std::vector<int>* partners = nullptr);

  // What `element` pays with `label` for nesting and proximity; the elements that cause it go to `partners`.
  // The inner element pays for nesting, and the second for proximity, so the penalties of a labelling add up.
  double penalty(int element, int label, std::vector<int>* partners = nullptr);

  // Whether a data constraint could not be checked on the labels placed.
  bool unchecked(const Clause& clause);

  int64_t steps = 0;  // the work done, which a search adds to

 private:
  template <class Test>
  bool any_tuple(const Clause& clause, size_t role, std::vector<int>& tuple, const Test& test, size_t next = 0);
  int matched_between(int a, int b);
  bool breaks_tuple(const Clause& clause, const std::vector<int>& tuple);

  const LabellingProblem& problem_;
  std::vector<Clause> clauses_;
  std::vector<std::vector<int>> clauses_on_, takers_;  // by label
  std::vector<int> label_counts_;                      // by element
  std::vector<int> tuple_;                             // kept only to spare allocations
  Samples samples_;
};

}  // namespace mkb::labelling
