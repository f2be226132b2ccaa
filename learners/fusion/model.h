// The fusion model: its passes and their calibrations. It holds only numbers.
#pragma once

#include <string>
#include <string_view>

#include "learners/fusion/calibration.h"
#include "learners/fusion/pass.h"

namespace mkb {

struct FusionModel {
  std::vector<Pass> passes;                 // the first sees the evidence; the others also the context
  std::array<Calibration, 3> calibrations;  // for a target with no mappings, with a few, and with more

  static size_t stage_of(const History& history) {
    return history.of_target.empty() ? 0 : history.of_target.size() < 4 ? 1 : 2;
  }
  const Calibration& calibration(const History& history) const { return calibrations[stage_of(history)]; }

  // Throws Error for bytes that are not a model.
  static FusionModel parse(std::string_view bytes);
  static FusionModel built_in();
  std::string bytes() const;
};

// All the passes over one match.
class Fusion {
 public:
  Fusion(const FusionModel& model, Sheet evidence, const MatchInput& input);

  const std::vector<Pair>& pairs() const { return sheet_.pairs; }
  const std::vector<float>& raw_log_odds() const { return log_odds_; }
  std::vector<float> log_odds(const Calibration& calibration) const;
  std::vector<float> sureness(std::span<const float> log_odds) const;

  // The pairs that the last pass judged, and what it saw of them.
  const std::vector<size_t>& shortlist() const { return shortlist_; }
  const Sheet& context() const { return context_; }
  const Pass& last_pass() const { return model_.passes.back(); }

  // Each kind of evidence's share of what speaks for a pair; empty for one that is no candidate.
  std::map<std::string, double> shares(Pair pair, const Calibration& calibration) const;

 private:
  const FusionModel& model_;
  Sheet sheet_, context_;
  std::vector<size_t> shortlist_;
  std::vector<float> log_odds_;
};

}  // namespace mkb
