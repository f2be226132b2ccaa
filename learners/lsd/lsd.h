// LSD: labels a source's elements with a mediated schema's, or OTHER, as the sources mapped onto it were labelled.
#pragma once

#include <bitset>
#include <map>
#include <mutex>

#include "learners/domain_words.h"

namespace mkb {

using LearnerChoice = std::bitset<kLearnerCount>;

// What cross-validation over a domain's sources found.
struct Stacking {
  std::array<float, kLearnerCount> sharpness;
  Scores weights;  // for each learner and label

  // A row for each query, a column for each label, and last OTHER. A learner that did not run abstains.
  Scores combine(const Predictions& predictions) const;
};

// Stackings are functions of the facts, so they are kept only to save time. Safe to call from many threads.
class StackingCache {
 public:
  std::shared_ptr<const Stacking> get(const MatchInput& input, LearnerChoice chosen);

 private:
  std::mutex mutex_;
  std::map<uint64_t, std::shared_ptr<const Stacking>> kept_;
};

// Calls take(element, its prediction as one row) for each of the source's elements, in any order and from many threads.
// `data` is the source with its samples.
void predict_labels(const MatchInput& input, const Stacking& stacking, const Schema* data,
                    const std::function<void(int, Scores)>& take);

}  // namespace mkb
