#include "learners/fusion/logistic.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mkb {
namespace {

constexpr Eigen::Index kCurvatureRowsOfWeight = 16;
constexpr Eigen::Index kLeastCurvatureRows = 1000;

// From rows taken at even steps of their curvature, which is close enough to steer by and many times quicker.
Eigen::MatrixXf sampled_curvature(const LogisticProblem& problem, const Eigen::ArrayXf& curvatures) {
  const auto& inputs = problem.inputs;
  Eigen::MatrixXf sample(inputs.cols(), std::max(kLeastCurvatureRows, kCurvatureRowsOfWeight * inputs.cols()));
  const float step = curvatures.sum() / static_cast<float>(sample.cols());
  Eigen::Index taken = 0;
  float owed = 0;
  for (Eigen::Index row = 0; row < inputs.rows() && taken < sample.cols(); ++row) {
    owed += curvatures[row];
    if (owed > step) sample.col(taken++) = inputs.row(row) * std::sqrt(std::exchange(owed, 0));
  }
  Eigen::MatrixXf curvature = problem.ridge.matrix().asDiagonal();
  if (taken > 0) curvature.selfadjointView<Eigen::Lower>().rankUpdate(sample.leftCols(taken));
  return curvature.selfadjointView<Eigen::Lower>();
}

// The Newton step within the bounds, by coordinate descent.
Eigen::VectorXf bounded_step(const LogisticProblem& problem, const Eigen::VectorXf& weights, Eigen::VectorXf slope,
                             const Eigen::MatrixXf& curvature) {
  Eigen::VectorXf move = Eigen::VectorXf::Zero(weights.size());
  float largest = 1;
  for (int sweep = 0; sweep < 400 && largest > 1e-5F; ++sweep) {
    largest = 0;
    for (Eigen::Index i = 0; i < move.size(); ++i) {
      const float now = weights[i] + move[i];
      const float change = std::clamp(now - slope[i] / curvature(i, i), problem.least[i], problem.most[i]) - now;
      move[i] += change;
      if (change != 0) slope += change * curvature.col(i);
      largest = std::max(largest, std::abs(change));
    }
  }
  return move;
}

}  // namespace

LogisticProblem::LogisticProblem(Eigen::Index rows, Eigen::Index columns, float usual_ridge)
    : inputs(rows, columns),
      labels(rows),
      offsets(Eigen::ArrayXf::Zero(rows)),
      ridge(Eigen::ArrayXf::Constant(columns, usual_ridge)),
      least(Eigen::ArrayXf::Constant(columns, -kUnbounded)),
      most(-least) {}

Eigen::VectorXf LogisticProblem::minimise(const Eigen::ArrayXf& say, Eigen::VectorXf weights, int steps) const {
  const auto loss = [&](const Eigen::ArrayXf& odds, const Eigen::VectorXf& at) {
    const Eigen::ArrayXf each = odds.max(0) + (1 + (-odds.abs()).exp()).log() - labels * odds;
    return (say * each).cast<double>().sum() + (ridge * at.array().square()).sum() / 2;
  };
  Eigen::ArrayXf odds = offsets + (inputs * weights).array();
  for (int step = 0; step < steps; ++step) {
    const Eigen::ArrayXf p = odds.logistic();
    const Eigen::VectorXf slope =
        inputs.transpose() * (say * (p - labels)).matrix() + (ridge * weights.array()).matrix();
    Eigen::VectorXf move = bounded_step(*this, weights, slope, sampled_curvature(*this, say * p * (1 - p)));
    Eigen::ArrayXf odds_move = inputs * move;
    const double before = loss(odds, weights);
    for (int halved = 0; halved < 10 && loss(odds + odds_move, weights + move) > before; ++halved) {
      move /= 2;
      odds_move /= 2;
    }
    weights += move;
    odds += odds_move;
  }
  return weights;
}

}  // namespace mkb
