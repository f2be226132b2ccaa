// Fits a forest with XGBoost. The same rows always give the same forest.
#pragma once

#include "learners/fusion/forest.h"

namespace mkb {

struct TrainingRows {
  std::vector<float> inputs;  // row by row
  std::vector<float> labels, weights;
  std::vector<float> margins;  // the log-odds that the forest is to correct

  void add(const Sheet& sheet, size_t row, bool right, float weight, float margin);
};

struct Boosting {
  int trees;
  float rate;
  float signal_share;  // that each tree may use
  float least_weight;  // of a leaf
};

// `form` is any sheet with the rows' signals.
Forest fit_forest(const TrainingRows& rows, const Sheet& form, const Boosting& boosting);

}  // namespace mkb
