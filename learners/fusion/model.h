// The fusion model: its passes and their calibrations. It holds only numbers.
#pragma once

#include <string>
#include <string_view>

#include "learners/fusion/calibration.h"
#include "learners/fusion/pass.h"

namespace mkb {

struct FusionModel {
  std::vector<Pass> passes;                 // the first sees the evidence; the others also the context
  std::array<Calibration, 2> calibrations;  // for a target without mappings, and for one with

  const Calibration& calibration(const History& history) const {
    return calibrations[history.of_target.empty() ? 0 : 1];
  }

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
  const std::vector<float>& log_odds() const { return log_odds_; }  // not yet calibrated
  const std::vector<float>& sureness() const { return sureness_; }

  // Each kind of evidence's share of what speaks for a pair; empty for one that is no candidate.
  std::map<std::string, double> shares(Pair pair) const;

 private:
  const FusionModel& model_;
  Sheet sheet_, context_;
  std::vector<float> log_odds_, sureness_;
};

}  // namespace mkb
