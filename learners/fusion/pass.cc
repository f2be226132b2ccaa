#include "learners/fusion/pass.h"

#include <cmath>

#include "schema/error.h"

namespace mkb {

float trust_in_history(const Sheet& sheet) {
  const std::vector<float>& relevance = sheet["relevance"].values;
  if (relevance.empty() || std::isnan(relevance[0])) return 0;
  const float mean = Eigen::ArrayXf::Map(relevance.data(), std::ssize(relevance)).mean();
  return std::clamp((mean - 0.2F) / 0.4F, 0.0F, 1.0F);
}

std::vector<float> Pass::predict(const Sheet& sheet) const {
  if (signature != sheet.signature() || effects.size() != sheet.signals.size()) {
    throw Error(Fault::invalid,
                "The fusion model was trained for another version of mkb. Train it again with mkb-train.");
  }
  const float trust = trust_in_history(sheet);
  std::vector<float> sums(sheet.pairs.size(), bias + shifting_bias * trust);
  for (size_t i = 0; i < effects.size(); ++i) {
    const Effect effect = effects[i];
    const float weight = effect.weight + effect.shifting_weight * shift_of(sheet.signals[i], trust);
    const float absence = effect.absence + effect.shifting_absence * trust;
    const std::vector<float>& values = sheet.signals[i].values;
    for (size_t row = 0; row < sums.size(); ++row) {
      sums[row] += std::isnan(values[row]) ? absence : weight * effect.standardised(values[row]);
    }
  }
  return sums;
}

void Pass::attribute(const Sheet& sheet, size_t row, std::span<float, kEvidenceNames.size()> sums) const {
  const float trust = trust_in_history(sheet);
  for (size_t i = 0; i < effects.size(); ++i) {
    const Signal& signal = sheet.signals[i];
    if (std::isnan(signal.values[row])) continue;
    const float weight = effects[i].weight + effects[i].shifting_weight * shift_of(signal, trust);
    sums[static_cast<size_t>(signal.evidence)] += weight * effects[i].standardised(signal.values[row]);
  }
}

}  // namespace mkb
