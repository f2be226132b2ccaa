// LSD's meta-learner and prediction converter.
#pragma once

#include <vector>

#include "learners/learner.h"

namespace mkb {

// A learner's scores as confidences that sum to 1 in each row; all 0 where it abstains.
Scores confidences(const Scores& scores, float sharpness);

// The sharpness under which the true labels are likeliest. `truth` is 1 where an example has a label, and else 0.
float fit_sharpness(const Scores& scores, const Scores& truth);

// For each learner (a row) and label, the least-squares weight of its cross-validated confidences. A label with few
// examples stays near the weights that fit all labels, and those stay near `prior`. No weight is negative.
Scores fit_learner_weights(const std::vector<Scores>& predicted, const Scores& truth, const Eigen::VectorXf& prior);

// The weighted sum of the learners' confidences, scaled to sum to 1 in each row.
Scores combine_predictions(const std::vector<Scores>& predicted, const Scores& weights);

// One prediction for an element from those for its instances, which are the rows.
Scores convert_predictions(const Scores& instances);

}  // namespace mkb
