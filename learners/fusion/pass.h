// One pass of the fusion model: a logistic model of a sheet's signals, each of which can only push one way, though
// harder on one side of its mean than on the other.
//
// The weights shift with the signal "relevance": the more the history resembles the source, the more the memory
// signals count, and the less the others. Trees fit the training domains better, and new ones worse.
#pragma once

#include <algorithm>
#include <cmath>

#include "learners/fusion/sheet.h"

namespace mkb {

struct Pass {
  struct Effect {
    float mean = 0, scale = 1;
    float weight = 0, shifting_weight = 0;    // of the standardised value
    float bend = 0;                           // what the weight gains where the value is above the mean
    float absence = 0, shifting_absence = 0;  // what is added where the signal is absent

    // 0 for an absent one.
    float standardised(float value) const {
      return std::isnan(value) ? 0 : std::clamp((value - mean) * scale, -4.0F, 4.0F);
    }
    // What a value that is present adds to the log-odds. See shift_of.
    float of(float value, float shift) const {
      return (weight + shifting_weight * shift + (value > mean ? bend : 0)) * standardised(value);
    }
    // The weight that holds on both sides of the mean.
    float least_weight() const {
      return std::min(weight, weight + bend, [](float a, float b) { return std::abs(a) < std::abs(b); });
    }
  };

  uint64_t signature = 0;  // of the sheets that it was fitted to
  float bias = 0, shifting_bias = 0;
  std::vector<Effect> effects;  // of each signal

  // The log-odds of each row. Throws Error if the sheet has other signals than the pass knows.
  std::vector<float> predict(const Sheet& sheet) const;

  // Adds to each kind of evidence how far its signals raise one row's log-odds above an average candidate's.
  void attribute(const Sheet& sheet, size_t row, std::span<float, kEvidenceNames.size()> sums) const;
};

// From 0, with no history or an unrelated one, to 1.
inline float trust_in_history(float relevance) {
  return relevance > 0.2F ? std::min((relevance - 0.2F) / 0.4F, 1.0F) : 0;
}

// What a signal's shifting weight is multiplied by.
inline float shift_of(const Signal& signal, float trust) {
  return signal.evidence == Evidence::memory ? trust : 1 - trust;
}

}  // namespace mkb
