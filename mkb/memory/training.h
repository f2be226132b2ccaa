// Retraining: what is fitted to the whole store at once, and changes only when a job runs.
#pragma once

#include "mkb/memory/gather.h"
#include "mkb/memory/memory.h"

namespace mkb {

// What history a match can draw on. The evidence differs with it, so each has a calibration of its own.
enum Footing { kBothMapped, kTargetMapped, kLookAlikesMapped, kFootingCount };

// What the fused matcher has learnt of one subject: a group of connected mappings.
struct Subject {
  std::array<std::optional<Calibration>, kFootingCount> calibrations;
  float least_nearness = 1;  // from which two new schemas count as being about it
};

struct Training {
  MetaVector weights = usual_meta_weights();
  TypeTable types = usual_type_table();
  uint64_t models = 0;  // a hash of the fusion model and the encoder that the subjects hold for
  std::vector<Subject> subjects;
  std::map<uint64_t, uint32_t> subject_of;  // from the hash of a target's id
  std::vector<AccuracyPoint> accuracy;

  // Null where no trial was like this match.
  const Calibration* calibration(const MatchInput& input) const;
};

// All that retraining needs of the store, taken at one revision.
struct TrainingPlan {
  struct Group {
    std::vector<uint64_t> targets;
    std::array<std::vector<MatchInput>, kFootingCount> trials;  // each with the mapping to find again as history.own
  };

  Lesson lessons;
  std::array<std::array<double, kTypeCount>, kTypeCount> type_pairs{};
  std::vector<Group> groups;
  std::vector<MatchInput> busiest;  // a match onto each of the targets with the most mappings
};

TrainingPlan plan_training(const Corpus& corpus);

// None if it was cancelled.
std::optional<Training> run_training(const TrainingPlan& plan, const Matcher& matcher, const Progress& progress);

}  // namespace mkb
