#include "learners/fusion/model.h"

#include <numeric>

#include "learners/archive.h"
#include "learners/fusion/context.h"
#include "schema/error.h"

extern "C" const char mkb_fusion_model_begin[], mkb_fusion_model_end[];

namespace mkb {

template <class Archive>
void serialize(Archive& archive, Pass& pass) {
  archive(pass.signature, pass.bias, pass.shifting_bias);
  archive_block(archive, pass.effects);
}

FusionModel FusionModel::parse(std::string_view bytes) {
  uint64_t checksum = 0;
  if (bytes.size() > sizeof checksum) from_bytes(bytes, checksum);
  if (bytes.size() <= sizeof checksum || checksum != hash_text(bytes.substr(sizeof checksum))) {
    throw Error(Fault::invalid, "The file is not a fusion model, or is damaged. Make one with mkb-train.");
  }
  FusionModel model;
  from_bytes(bytes, checksum, model.passes, model.calibrations);
  return model;
}

FusionModel FusionModel::built_in() { return parse({mkb_fusion_model_begin, mkb_fusion_model_end}); }

std::string FusionModel::bytes() const {
  const std::string body = to_bytes(passes, calibrations);
  return to_bytes(hash_text(body)) + body;
}

Fusion::Fusion(const FusionModel& model, Sheet evidence, const MatchInput& input)
    : model_(model), sheet_(std::move(evidence)), log_odds_(model.passes.at(0).predict(sheet_)) {
  for (const Pass& pass : std::span(model.passes).subspan(1)) {
    shortlist_ = shortlist_of(sheet_, log_odds_);
    context_ = with_context(sheet_, log_odds_, shortlist_, input);
    revise(sheet_, log_odds_, shortlist_, pass.predict(context_));
  }
}

std::vector<float> Fusion::log_odds(const Calibration& calibration) const {
  std::vector<float> calibrated(log_odds_.size());
  std::ranges::transform(log_odds_, calibrated.begin(), [&](float raw) { return calibration.scaled(raw); });
  if (calibration.weights.empty()) return calibrated;
  std::vector<float> adapted(shortlist_.size());
  std::ranges::transform(shortlist_, adapted.begin(), [&](size_t row) { return calibrated[row]; });
  for (size_t i = 0; i < calibration.weights.size(); ++i) {
    const Pass::Effect effect = last_pass().effects[i];
    const std::vector<float>& values = context_.signals[i].values;
    for (size_t row = 0; row < adapted.size(); ++row)
      adapted[row] += calibration.weights[i] * effect.standardised(values[row]);
  }
  revise(sheet_, calibrated, shortlist_, adapted);
  return calibrated;
}

std::vector<float> Fusion::sureness(std::span<const float> log_odds) const { return sureness_of(sheet_, log_odds); }

std::map<std::string, double> Fusion::shares(Pair pair, const Calibration& calibration) const {
  std::array<float, kEvidenceNames.size()> effects{};
  for (const auto& [pass, sheet] :
       {std::pair(&model_.passes.front(), &sheet_), std::pair(&model_.passes.back(), &context_)}) {
    const auto found = std::ranges::lower_bound(sheet->pairs, pair);
    if (found == sheet->pairs.end() || *found != pair) continue;
    const size_t row = found - sheet->pairs.begin();
    pass->attribute(*sheet, row, effects);
    for (size_t i = 0; sheet == &context_ && i < calibration.weights.size(); ++i) {
      const Signal& signal = context_.signals[i];
      effects[static_cast<size_t>(signal.evidence)] +=
          calibration.weights[i] / calibration.slope * pass->effects[i].standardised(signal.values[row]);
    }
  }
  for (float& effect : effects) effect = std::max(effect, 0.0F);
  const float total = std::reduce(effects.begin(), effects.end());
  std::map<std::string, double> shares;
  for (size_t kind = 0; kind < effects.size(); ++kind) {
    if (effects[kind] > 0) shares.emplace(kEvidenceNames[kind], effects[kind] / total);
  }
  return shares;
}

}  // namespace mkb
