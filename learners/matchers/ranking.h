// What a method thinks of each source element's best targets, before anything is decided.
#pragma once

#include <functional>
#include <set>

#include "learners/best.h"
#include "learners/history.h"
#include "schema/match.h"

namespace mkb {

struct Ranking {
  // `constrained` are the targets that constraints name: every row keeps them, so that the handler can use them.
  Ranking(const MatchInput& input, const MatchOptions& options, std::set<int> constrained);

  // Keeps the best of a run of rows; a last column beyond the targets' is OTHER. Runs may be taken at the same time.
  void take(int first, Scores scores);

  std::vector<std::vector<Scored>> rows;  // best first, without the pairs that were rejected
  std::vector<float> bars;                // for each row, the score of matching nothing
  std::vector<float> matrix;              // row by row, if it was asked for

  // How the proposal is made of it.
  float repeat_cost = 0;         // of a target's second source, where nothing is known of the target
  float crowd_cost = 0;          // the same, where many unlike sources want the target
  float nesting_cost = 0;        // of an element that lies outside what its label's parent is matched with
  float further_target_bar = 2;  // the score that makes an element's second target part of the proposal
  std::set<Pair> sure;           // the pairs that pass the gate

  // Adds what only the method knows.
  std::function<void(Pair, Explanation&)> explain;

 private:
  int target_count_;
  size_t kept_;
  std::set<int> constrained_;
  const Link* own_;
};

}  // namespace mkb
