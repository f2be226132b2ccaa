// A* over the labellings of one group of elements, as if the others matched nothing.
//
// A state pins or forbids some options, and enforces or waives some binary soft constraints. Its bound is the exact
// assignment under the frequency limits, with each option priced against the pinned labels. It is split on something
// that this assignment breaks and has not paid for; where there is no such thing, the assignment is a solution.
#pragma once

#include <span>
#include <vector>

#include "learners/constraints/referee.h"

namespace mkb::labelling {

// What is known so far of each element and clause. Groups write to their own entries only.
struct Board {
  enum class Stance : uint8_t { open, enforced, waived };

  const LabellingProblem& problem;
  Referee& referee;                               // holds the confirmed labels between searches
  std::vector<std::vector<LabelOption>> options;  // a confirmed element has kOther alone
  std::vector<int> labels;                        // the best labelling found, without the confirmed labels
  std::vector<double> penalties;                  // what each element paid for it
  std::vector<Stance> stances;                    // by clause

  std::span<const int> confirmed(int element) const {
    return problem.confirmed.empty() ? std::span<const int>() : problem.confirmed[element];
  }
  double repeat_cost(int label) const { return problem.repeat_costs.empty() ? 0 : problem.repeat_costs[label]; }

  // The penalty of `element` with `label` and its confirmed ones, against those placed; infinite if it breaks an
  // enforced clause. The elements that cause it go to `partners`.
  double price(int element, int label, std::vector<int>* partners = nullptr);

  // Whether the labels placed break a clause, other than by confirmed ones alone.
  bool is_broken(const Clause& clause);
};

// No other group has an option on a label that these elements compete for, or on a label of these clauses.
struct Group {
  std::vector<int> elements;
  std::vector<int> clauses;  // its frequency and binary soft ones

  bool operator==(const Group&) const = default;
};

enum class Outcome { best, good, impossible, none_found };

// Writes what it finds to the board. It first looks greedily, which is free, then searches, and takes the steps from
// `budget`. It spends at most half of them on bettering a solution, so that later groups get some.
Outcome search(Board& board, const Group& group, int64_t& budget);

}  // namespace mkb::labelling
