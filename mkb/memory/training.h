// Retraining: what is fitted to the whole store at once, and changes only when a job runs.
#pragma once

#include "mkb/memory/gather.h"
#include "mkb/memory/memory.h"

namespace mkb {

struct Training {
  MetaVector weights = usual_meta_weights();
  TypeTable types = usual_type_table();
  // A calibration holds for one fusion model and encoder, and for the targets whose history it was measured on.
  uint64_t models = 0;
  std::vector<Calibration> calibrations;
  std::map<uint64_t, uint32_t> calibrated;  // from the hash of a target's id
  std::vector<AccuracyPoint> accuracy;
};

// All that retraining needs of the store, taken at one revision.
struct TrainingPlan {
  struct Group {
    std::vector<uint64_t> targets;
    std::vector<MatchInput> trials;  // each with the mapping to be found again as history.own
  };

  Lesson lessons;
  std::array<std::array<double, kTypeCount>, kTypeCount> type_pairs{};
  std::vector<Group> groups;
};

TrainingPlan plan_training(const Corpus& corpus);

// None if it was cancelled.
std::optional<Training> run_training(const TrainingPlan& plan, const Matcher& matcher, const Progress& progress);

}  // namespace mkb
