#include "learners/fusion/logistic.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace mkb {
namespace {

// The labels are drawn with the log-odds 2a - b + 0.5.
class Logistic : public testing::Test {
 protected:
  Logistic() {
    std::mt19937 random(1);
    const auto unit = [&] { return static_cast<float>(random() % 10'000) / 10'000; };
    for (Eigen::Index row = 0; row < say.size(); ++row) {
      const float a = 4 * unit() - 2;
      const float b = 4 * unit() - 2;
      problem.inputs.row(row) << a, b, 1;
      problem.labels[row] = unit() < 1 / (1 + std::exp(-(2 * a - b + 0.5F))) ? 1 : 0;
    }
  }

  Eigen::VectorXf fit() const { return problem.minimise(say, problem.start(), 12); }

  // Of the penalised loss, for each row.
  Eigen::ArrayXf slope_at(const Eigen::VectorXf& weights) const {
    const Eigen::ArrayXf errors = (problem.offsets + (problem.inputs * weights).array()).logistic() - problem.labels;
    return ((problem.inputs.transpose() * (say * errors).matrix()).array() + problem.ridge * weights.array()) /
           say.sum();
  }

  Eigen::ArrayXf say = Eigen::ArrayXf::Ones(5000);
  LogisticProblem problem{say.size(), 3, 1};
};

TEST_F(Logistic, FindsTheWeightsThatMadeTheLabels) {
  EXPECT_TRUE(fit().isApprox(Eigen::Vector3f(2, -1, 0.5F), 0.1F)) << fit();
  EXPECT_LT(slope_at(fit()).abs().maxCoeff(), 1e-3);
}

TEST_F(Logistic, AddsOnlyWhatTheOffsetsLack) {
  problem.offsets = 2 * problem.inputs.col(0);
  EXPECT_TRUE(fit().isApprox(Eigen::Vector3f(0, -1, 0.5F), 0.2F)) << fit();
}

TEST_F(Logistic, StopsAtItsBoundsAndFitsTheRest) {
  problem.most[0] = 1;
  problem.least[1] = 0.25F;
  const Eigen::VectorXf weights = fit();
  EXPECT_NEAR(weights[0], 1, 1e-4);
  EXPECT_NEAR(weights[1], 0.25, 1e-4);
  EXPECT_NEAR(slope_at(weights)[2], 0, 1e-3);
}

TEST_F(Logistic, IgnoresRowsWithNoSay) {
  say.head(2500) = 0;
  const Eigen::VectorXf weights = fit();
  problem.labels.head(2500) = 1 - problem.labels.head(2500);
  EXPECT_EQ(fit(), weights);
  say = 0;
  EXPECT_TRUE(fit().isZero()) << fit();
}

TEST_F(Logistic, StaysFiniteWhereTheLabelsCanBeSeparated) {
  problem.labels = (problem.inputs.col(0).array() > 0).cast<float>();
  EXPECT_GT(fit()[0], 5);
  EXPECT_LT(slope_at(fit()).abs().maxCoeff(), 1e-3);
}

}  // namespace
}  // namespace mkb
