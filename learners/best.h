// The highest scores of each row.
#pragma once

#include "learners/learner.h"

namespace mkb {

struct Scored {
  int target;
  float score;
};

// Higher scores come first, and equal ones keep their targets' order.
inline bool ranks_before(Scored a, Scored b) {
  return a.score > b.score || (a.score == b.score && a.target < b.target);
}

// For each row, up to `count` of the columns that score more than `floor`, in that order.
std::vector<std::vector<Scored>> best_of_rows(const Eigen::Ref<const Scores>& scores, size_t count,
                                              float floor = -std::numeric_limits<float>::infinity());

}  // namespace mkb
