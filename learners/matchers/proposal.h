// From scores to an answer: the proposal for the whole schema, under the constraints and the stored decisions.
#pragma once

#include "learners/constraints/handler.h"
#include "learners/matchers/ranking.h"

namespace mkb {

struct Proposal {
  std::vector<std::vector<int>> targets;  // of each source element
  std::vector<Decision> decisions;
  bool proven_best = true;
  std::vector<Constraint> unchecked;
};

// The problem brings the constraints and the source's data; the rest of it is filled in here.
Proposal propose(const MatchInput& input, const Ranking& ranking, LabellingProblem problem);

// With no explanations and no revision.
MatchAnswer write_answer(const MatchInput& input, const MatchOptions& options, Ranking& ranking, Proposal proposal);

}  // namespace mkb
