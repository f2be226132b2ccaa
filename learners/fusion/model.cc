#include "learners/fusion/model.h"

#include <numeric>

#include "learners/archive.h"
#include "learners/fusion/context.h"
#include "schema/error.h"

extern "C" const char mkb_fusion_model_begin[], mkb_fusion_model_end[];

namespace mkb {

template <class Archive>
void serialize(Archive& archive, Forest& forest) {
  archive(forest.signature, forest.bias);
  archive_block(archive, forest.nodes);
}

FusionModel FusionModel::parse(std::string_view bytes) {
  uint64_t checksum = 0;
  if (bytes.size() > sizeof checksum) from_bytes(bytes, checksum);
  if (bytes.size() <= sizeof checksum || checksum != hash_text(bytes.substr(sizeof checksum))) {
    throw Error(Fault::invalid, "The file is not a fusion model, or is damaged. Make one with mkb-train.");
  }
  FusionModel model;
  from_bytes(bytes, checksum, model.first, model.second, model.calibration);
  return model;
}

FusionModel FusionModel::built_in() { return parse({mkb_fusion_model_begin, mkb_fusion_model_end}); }

std::string FusionModel::bytes() const {
  const std::string body = to_bytes(first, second, calibration);
  return to_bytes(hash_text(body)) + body;
}

Fusion::Fusion(const FusionModel& model, Sheet evidence, const MatchInput& input)
    : model_(model), sheet_(std::move(evidence)), log_odds_(model.first.predict(sheet_)) {
  const std::vector<size_t> rows = shortlist(sheet_, log_odds_);
  context_ = with_context(sheet_, log_odds_, rows, input);
  const std::vector<float> corrections = model.second.predict(context_);
  for (size_t i = 0; i < rows.size(); ++i) log_odds_[rows[i]] += corrections[i];
}

std::map<std::string, double> Fusion::shares(Pair pair) const {
  std::array<float, kEvidenceNames.size()> effects{};
  for (const auto& [forest, sheet] : {std::pair(&model_.first, &sheet_), std::pair(&model_.second, &context_)}) {
    const auto found = std::ranges::lower_bound(sheet->pairs, pair);
    if (found != sheet->pairs.end() && *found == pair) forest->attribute(*sheet, found - sheet->pairs.begin(), effects);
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
