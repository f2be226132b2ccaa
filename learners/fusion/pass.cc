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
  const Eigen::ArrayXf distrust = 1 - trust;
  std::vector<float> sums(sheet.pairs.size());
  Eigen::ArrayXf::Map(sums.data(), trust.size()) = bias + shifting_bias * trust;
  for (size_t i = 0; i < effects.size(); ++i) {
    const Effect effect = effects[i];
    const Signal& signal = sheet.signals[i];
    if (effect.weight == 0 && effect.shifting_weight == 0 && effect.bend == 0 && effect.absence == 0 &&
        effect.shifting_absence == 0)
      continue;
    const Eigen::ArrayXf& shifts = shift_of(signal, 1) == 1 ? trust : distrust;
    for (Eigen::Index row = 0; row < trust.size(); ++row) {
      const float value = signal.values[row];
      sums[row] +=
          std::isnan(value) ? effect.absence + effect.shifting_absence * trust[row] : effect.of(value, shifts[row]);
    }
  }
  return sums;
}

void Pass::attribute(const Sheet& sheet, size_t row, std::span<float, kEvidenceNames.size()> sums) const {
  const float trust = trust_in_history(sheet["relevance"].values[row]);
  for (size_t i = 0; i < effects.size(); ++i) {
    const Signal& signal = sheet.signals[i];

    sums[static_cast<size_t>(signal.evidence)] += effects[i].of(signal.values[row], shift_of(signal, trust));
  }
}

}  // namespace mkb
