// How far the fused matcher's scores can be trusted, as measured on matches whose answers it had not seen.
#pragma once

#include <array>
#include <span>

namespace mkb {

struct Outcome {
  float log_odds;
  float sureness;
  bool right;
  float weight = 1;
};

struct Calibration {
  static constexpr size_t kSteps = 90;
  static constexpr float kStep = 0.12F;

  float slope = 1, shift = 0;  // from the model's log-odds to true ones
  // For each step of sureness from 0 up: how many pairs were there, and how many of them were right.
  std::array<float, kSteps> seen{}, right{};

  float probability(float log_odds) const;

  // The least sureness above which the given share of the pairs is right; infinite if there is none.
  float gate(double precision) const;

  // This calibration, as if from a few matches only, together with further outcomes.
  Calibration updated(std::span<const Outcome> outcomes) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(slope, shift, seen, right);
  }
};

}  // namespace mkb
