#include "learners/fusion/calibration.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace mkb {

void TrackRecord::add(Outcome outcome) {
  if (outcome.sureness < kLowest) return;
  const size_t step = std::min(kSteps - 1, static_cast<size_t>((outcome.sureness - kLowest) / kStep));
  seen[step] += outcome.weight;
  right[step] += outcome.right ? outcome.weight : 0;
}

TrackRecord TrackRecord::thinned(float pairs) const {
  const float scale = pairs / std::max(pairs, std::reduce(seen.begin(), seen.end()));
  TrackRecord less = *this;
  for (size_t step = 0; step < kSteps; ++step) {
    less.seen[step] *= scale;
    less.right[step] *= scale;
  }
  return less;
}

float TrackRecord::gate(double precision) const {
  float lowest = std::numeric_limits<float>::infinity();
  float passed = 0;
  float passed_right = 0;
  for (size_t step = kSteps; step-- > 0;) {
    passed += seen[step];
    passed_right += right[step];
    // A fraction of one more error is assumed, so that a short lucky run opens no gate.
    if (seen[step] > 0 && passed_right >= precision * (passed + 0.2F))
      lowest = kLowest + static_cast<float>(step) * kStep;
  }
  return lowest;
}

}  // namespace mkb
