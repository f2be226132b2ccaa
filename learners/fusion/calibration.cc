#include "learners/fusion/calibration.h"

#include <Eigen/LU>
#include <algorithm>
#include <numeric>

#include "learners/meta.h"

namespace mkb {
namespace {

constexpr float kPriorPairs = 40;     // what an earlier calibration is worth beside new outcomes
constexpr float kPriorStiffness = 6;  // and how firmly it holds the slope and the shift

}  // namespace

float Calibration::probability(float log_odds) const { return sigmoid(slope * log_odds + shift); }

float Calibration::gate(double precision) const {
  float lowest = std::numeric_limits<float>::infinity();
  float passed = 0;
  float passed_right = 0;
  for (size_t step = kSteps; step-- > 0;) {
    passed += seen[step];
    passed_right += right[step];
    // A fraction of one more error is assumed, so that a short lucky run opens no gate.
    if (seen[step] > 0 && passed_right >= precision * (passed + 0.2F)) lowest = static_cast<float>(step) * kStep;
  }
  return lowest;
}

Calibration Calibration::updated(std::span<const Outcome> outcomes) const {
  Calibration next = *this;
  const float scale = kPriorPairs / std::max(kPriorPairs, std::reduce(seen.begin(), seen.end()));
  for (size_t step = 0; step < kSteps; ++step) {
    next.seen[step] *= scale;
    next.right[step] *= scale;
  }
  for (const auto [log_odds, sureness, is_right, weight] : outcomes) {
    if (sureness < 0) continue;
    const size_t step = std::min(kSteps - 1, static_cast<size_t>(sureness / kStep));
    next.seen[step] += weight;
    next.right[step] += is_right ? weight : 0;
  }
  const Eigen::Array2d stiffness(10 * kPriorStiffness, kPriorStiffness);
  for (int round = 0; round < 12; ++round) {  // Newton's method on the logistic likelihood, in short steps
    Eigen::Vector2d gradient = stiffness * Eigen::Array2d(slope - next.slope, shift - next.shift);
    Eigen::Matrix2d curvature = stiffness.matrix().asDiagonal();
    for (const auto [log_odds, sureness, is_right, weight] : outcomes) {
      const Eigen::Vector2d input(log_odds, 1);
      const double p = next.probability(log_odds);
      gradient += weight * ((is_right ? 1 : 0) - p) * input;
      curvature += weight * p * (1 - p) * input * input.transpose();
    }
    const Eigen::Vector2d step = (curvature.inverse() * gradient).cwiseMin(0.3).cwiseMax(-0.3);
    next.slope = std::max(0.3F, next.slope + static_cast<float>(step[0]));
    next.shift += static_cast<float>(step[1]);
  }
  return next;
}

}  // namespace mkb
