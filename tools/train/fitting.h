// Fits the fusion model. Users' domains are new to it, so the later passes and the calibration are fitted to what the
// earlier stages say of suites that they were not fitted to.
#pragma once

#include <map>

#include "learners/fusion/model.h"
#include "tools/train/cases.h"

namespace mkb {

struct Fit {
  FusionModel model;
  std::vector<std::vector<float>> log_odds;  // for each row of each case, from passes that did not see its fold
};

// `folds` gives each suite's fold, from 0.
Fit fit_model(const std::vector<TrainingCase>& cases, const std::map<std::string, int>& folds);

// A table of how the fit does on each suite and protocol.
std::string fit_report(const std::vector<TrainingCase>& cases, const Fit& fit);

}  // namespace mkb
