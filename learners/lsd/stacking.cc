#include "learners/lsd/stacking.h"

#include <Eigen/Cholesky>
#include <cmath>

namespace mkb {
namespace {

constexpr float kGlobalShrinkage = 4;
constexpr float kLabelShrinkage = 4;
constexpr float kPriorKept = 0.5F;

Scores rows_summing_to_one(Scores scores) {
  const Eigen::ArrayXf sums = scores.rowwise().sum().max(1e-20F);
  scores.colwise() /= sums;
  return scores;
}

// Ridge regression toward `prior` with no negative weight, by coordinate descent on the normal equations.
Eigen::VectorXf least_squares(const Eigen::MatrixXf& gram, const Eigen::VectorXf& moments, const Eigen::VectorXf& prior,
                              float shrinkage) {
  Eigen::VectorXf weights = prior;
  for (int sweep = 0; sweep < 40; ++sweep) {
    for (Eigen::Index i = 0; i < weights.size(); ++i) {
      const float slope = moments[i] - gram.col(i).dot(weights) + shrinkage * (prior[i] - weights[i]);
      weights[i] = std::max(0.0F, weights[i] + slope / (gram(i, i) + shrinkage));
    }
  }
  return weights;
}

}  // namespace

Scores confidences(const Scores& scores, float sharpness) {
  if (scores.isNaN().all()) return Scores::Zero(scores.rows(), scores.cols());
  const Scores odds = (sharpness * (scores - 1)).exp();
  return rows_summing_to_one(scores.isNaN().select(0, odds));
}

float fit_sharpness(const Scores& scores, const Scores& truth) {
  float best = 0;
  float best_likelihood = -std::numeric_limits<float>::infinity();
  for (const float sharpness : {10.0F, 5.0F, 20.0F, 40.0F}) {
    const float likelihood = ((confidences(scores, sharpness) * truth).rowwise().sum() + 0.05F).log().sum();
    if (likelihood > best_likelihood + 1) std::tie(best, best_likelihood) = std::pair(sharpness, likelihood);
  }
  return best;
}

Scores fit_learner_weights(const std::vector<Scores>& predicted, const Scores& truth, const Eigen::VectorXf& prior) {
  std::vector<Eigen::MatrixXf> grams;
  Eigen::MatrixXf all_grams = Eigen::MatrixXf::Zero(prior.size(), prior.size());
  Eigen::MatrixXf moments(prior.size(), truth.cols());
  Eigen::MatrixXf inputs(truth.rows(), prior.size());
  for (Eigen::Index label = 0; label < truth.cols(); ++label) {
    for (Eigen::Index learner = 0; learner < prior.size(); ++learner)
      inputs.col(learner) = predicted[learner].col(label);
    all_grams += grams.emplace_back(inputs.transpose() * inputs);
    moments.col(label) = inputs.transpose() * truth.col(label).matrix();
  }
  const Eigen::VectorXf global = least_squares(all_grams, moments.rowwise().sum(), prior, kGlobalShrinkage);
  Scores weights(prior.size(), truth.cols());
  for (Eigen::Index label = 0; label < truth.cols(); ++label) {
    // Some of the prior stays in: a learner that was of no use for these sources may be for the next.
    weights.col(label) = least_squares(grams[label], moments.col(label), global, kLabelShrinkage) + kPriorKept * prior;
  }
  return weights;
}

Scores combine_predictions(const std::vector<Scores>& predicted, const Scores& weights) {
  Scores sum = Scores::Zero(predicted[0].rows(), predicted[0].cols());
  for (Eigen::Index learner = 0; learner < weights.rows(); ++learner) {
    sum += predicted[learner].rowwise() * weights.row(learner);
  }
  return rows_summing_to_one(std::move(sum));
}

Scores convert_predictions(const Scores& instances) { return instances.colwise().mean(); }

}  // namespace mkb
