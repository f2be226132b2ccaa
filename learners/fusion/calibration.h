// How far the fused matcher's log-odds can be trusted, as measured on matches whose answers it had not seen.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace mkb {

struct Outcome {
  float sureness;
  bool right;
  float weight = 1;
};

// For each step of sureness: how many pairs were there, and how many of them were right.
struct TrackRecord {
  static constexpr size_t kSteps = 100;
  static constexpr float kStep = 0.1F;
  static constexpr float kLowest = -1;

  std::array<float, kSteps> seen{}, right{};

  void add(Outcome outcome);

  // This record, as if it were of no more than so many pairs.
  TrackRecord thinned(float pairs) const;

  // The least sureness above which the given share of the pairs is right; infinite if there is none.
  float gate(double precision) const;
};

struct Calibration {
  float slope = 1, shift = 0;  // from the model's log-odds to true ones
  std::vector<float> weights;  // what a store's own history adds to each of the last pass's; empty as shipped
  TrackRecord record;

  float scaled(float log_odds) const { return slope * log_odds + shift; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(slope, shift, weights, record.seen, record.right);
  }
};

}  // namespace mkb
