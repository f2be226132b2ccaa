// The fusion model: two forests and a calibration. It holds only numbers.
#pragma once

#include <string>
#include <string_view>

#include "learners/fusion/calibration.h"
#include "learners/fusion/forest.h"

namespace mkb {

struct FusionModel {
  Forest first;
  Forest second;  // corrects the first's log-odds, from the context
  Calibration calibration;

  // Throws Error for bytes that are not a model.
  static FusionModel parse(std::string_view bytes);
  static FusionModel built_in();
  std::string bytes() const;
};

// Both passes over one match.
class Fusion {
 public:
  Fusion(const FusionModel& model, Sheet evidence, const MatchInput& input);

  const std::vector<Pair>& pairs() const { return sheet_.pairs; }
  const std::vector<float>& log_odds() const { return log_odds_; }  // not yet calibrated

  // Each kind of evidence's share of what speaks for a pair; empty for one that is no candidate.
  std::map<std::string, double> shares(Pair pair) const;

 private:
  const FusionModel& model_;
  Sheet sheet_, context_;
  std::vector<float> log_odds_;
};

}  // namespace mkb
