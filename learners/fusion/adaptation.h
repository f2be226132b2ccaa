// Fits the fused matcher to one subject. The shipped model knows what tells pairs apart in general; a store's own
// mappings, each matched again without its answer, show what does so here.
#pragma once

#include "learners/fusion/model.h"

namespace mkb {

// A match whose answer was hidden from the matcher.
struct Trial {
  Trial(Fusion opinion, const Link& answer);

  Fusion fusion;
  std::vector<int8_t> truths;  // for each pair: 1 right, 0 wrong, -1 not decided
};

// The calibration that suits such trials. It stays near `shipped` where they are few, and its track record is of
// trials that the weights were not fitted to, with the shipped one counting as `shipped_pairs` more pairs.
Calibration adapt(const Calibration& shipped, float shipped_pairs, std::span<const Trial> trials);

}  // namespace mkb
