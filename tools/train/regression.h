// Fits a pass: logistic regression with a ridge penalty, in which each weight keeps to its signal's trend.
// The same rows always give the same pass.
#pragma once

#include "learners/fusion/pass.h"

namespace mkb {

struct TrainingRow {
  const Sheet* sheet;
  size_t row;
  bool right;
  float weight;
  int fold;
};

// One pass without the rows of each fold, and last one from all of them.
std::vector<Pass> fit_passes(const std::vector<TrainingRow>& rows, int fold_count);

}  // namespace mkb
