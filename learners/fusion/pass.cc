#include "learners/fusion/pass.h"

#include <cmath>

#include "schema/error.h"

namespace mkb {

std::vector<float> Pass::predict(const Sheet& sheet) const {
  if (signature != sheet.signature() || effects.size() != sheet.signals.size()) {
    throw Error(Fault::invalid,
                "The fusion model was trained for another version of mkb. Train it again with mkb-train.");
  }
  const std::vector<float>& relevance = sheet["relevance"].values;
  const Eigen::ArrayXf trust =
      Eigen::ArrayXf::Map(relevance.data(), std::ssize(relevance)).unaryExpr(&trust_in_history);
  std::vector<float> sums(sheet.pairs.size());
  Eigen::ArrayXf::Map(sums.data(), trust.size()) = bias + shifting_bias * trust;
  for (size_t i = 0; i < effects.size(); ++i) {
    const Effect effect = effects[i];
    const Signal& signal = sheet.signals[i];
    const float untrusting = effect.weight + effect.shifting_weight * shift_of(signal, 0);
    const float gain = effect.weight + effect.shifting_weight * shift_of(signal, 1) - untrusting;
    if (untrusting == 0 && gain == 0 && effect.absence == 0 && effect.shifting_absence == 0) continue;
    for (Eigen::Index row = 0; row < trust.size(); ++row) {
      const float value = signal.values[row];
      sums[row] += std::isnan(value) ? effect.absence + effect.shifting_absence * trust[row]
                                     : (untrusting + gain * trust[row]) * effect.standardised(value);
    }
  }
  return sums;
}

void Pass::attribute(const Sheet& sheet, size_t row, std::span<float, kEvidenceNames.size()> sums) const {
  const float trust = trust_in_history(sheet["relevance"].values[row]);
  for (size_t i = 0; i < effects.size(); ++i) {
    const Signal& signal = sheet.signals[i];

    const float weight = effects[i].weight + effects[i].shifting_weight * shift_of(signal, trust);
    sums[static_cast<size_t>(signal.evidence)] += weight * effects[i].standardised(signal.values[row]);
  }
}

}  // namespace mkb
