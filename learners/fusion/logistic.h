// Logistic regression with a ridge penalty and bounds on the weights. The same problem always gives the same weights.
#pragma once

#include <Eigen/Core>
#include <limits>

namespace mkb {

inline constexpr float kUnbounded = std::numeric_limits<float>::infinity();

struct LogisticProblem {
  LogisticProblem(Eigen::Index rows, Eigen::Index columns, float usual_ridge);

  Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> inputs;
  Eigen::ArrayXf labels, offsets;     // of each row: 1 or 0, and the log-odds that the weights add to
  Eigen::ArrayXf ridge, least, most;  // of each weight

  // The allowed weights that are nearest to 0.
  Eigen::VectorXf start() const { return Eigen::ArrayXf::Zero(ridge.size()).max(least).min(most); }

  // Takes so many Newton steps from `weights`. `say` is how much each row counts.
  Eigen::VectorXf minimise(const Eigen::ArrayXf& say, Eigen::VectorXf weights, int steps) const;
};

}  // namespace mkb
