// The logistic meta-learner that turns the base learners' scores into one element's belief.
//
// An element has few examples, so its weights are one Newton step from the usual ones, shrunk toward the global
// ones. The step needs only sums over its examples. They are whole numbers, so taking a mapping out restores them
// exactly.
#pragma once

#include <array>
#include <cstdint>
#include <map>

#include "learners/history.h"

namespace mkb {

inline constexpr size_t kMetaInputs = kXmlLearner + 1;  // the learners, and a constant

using MetaVector = Eigen::Matrix<float, kMetaInputs, 1>;

const MetaVector& usual_meta_weights();

// The gradient and the curvature of the log likelihood of some examples, at the usual weights.
struct Lesson {
  std::array<int64_t, kMetaInputs> gradient{};
  std::array<int64_t, kMetaInputs*(kMetaInputs + 1) / 2> curvature{};

  void add(const Lesson& other, int sign);
  MetaVector weights(const MetaVector& prior, float shrinkage) const;
  bool operator==(const Lesson&) const = default;
};

// The scores of one query for one class. The learners that answer make up for those that abstain.
MetaVector meta_inputs(const Predictions& predictions, Eigen::Index query, Eigen::Index label);

// Every query's belief under the same weights for every class.
Scores beliefs(const MetaVector& weights, const Predictions& predictions);

// What a mapping teaches each element on one side that it decides a pair for. What is mapped to the element is a
// positive example; the other elements of both schemas, and above all the rejected ones, are negative.
std::map<int, Lesson> lessons_of(const Link& link, bool source_side);

inline float sigmoid(float x) { return 1 / (1 + std::exp(-x)); }

inline float logit(float p) {
  p = std::clamp(p, 1e-7F, 1 - 1e-6F);
  return std::log(p / (1 - p));
}

}  // namespace mkb
