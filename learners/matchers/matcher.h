// The matching methods. Safe to call from many threads.
#pragma once

#include "learners/encoder/encoder.h"
#include "learners/fusion/model.h"
#include "learners/interpretation.h"
#include "learners/lsd/lsd.h"
#include "learners/meta.h"

namespace mkb {

// Both schemas' elements as the knowledge base sees them.
struct Interpretations {
  std::vector<Interpretation> sources, targets;
  std::vector<std::pair<std::shared_ptr<const SchemaProfile>, int>> dimensions;
};

// What a match takes from the store besides its history.
struct Learnt {
  MetaVector weights = usual_meta_weights();
  const Calibration* calibration = nullptr;  // null: the model's own
  Interpretations interpretations;           // for the methods mkb and combination
  std::function<std::shared_ptr<const Schema>()> source_data;
};

class Matcher {
 public:
  // The encoder may be null.
  Matcher(std::shared_ptr<const Encoder> encoder, FusionModel model)
      : encoder_(std::move(encoder)), model_(std::move(model)) {}

  MatchAnswer match(const MatchInput& input, const Learnt& learnt, const MatchOptions& options) const;

  // The fused matcher's view of the pairs, before calibration.
  Fusion fuse(const MatchInput& input) const;

  // Does now what the next match onto this target would have to do first, whatever its source.
  void warm_up(const MatchInput& input) const { stackings_.get(input, LearnerChoice().set()); }

  const Encoder* encoder() const { return encoder_.get(); }
  const FusionModel& model() const { return model_; }

 private:
  std::shared_ptr<const Encoder> encoder_;
  FusionModel model_;
  mutable StackingCache stackings_;
};

}  // namespace mkb
