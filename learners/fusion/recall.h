// Evidence from what was mapped to each target element before, and from what was rejected or left unmatched.
#pragma once

#include "learners/fusion/sheet.h"
#include "learners/lsd/lsd.h"

namespace mkb {

class Recall {
 public:
  Recall(const MatchInput& input, DomainSynonyms& synonyms, StackingCache& stackings);

  // What the history says of a run of source elements: a row for each, a column for each target element, and OTHER.
  struct Block {
    int first = 0;
    Predictions predictions;
    Scores alike;     // the likeness of the likest example
    Scores relevant;  // the same, less so where the example's schema is unlike the source
    Scores votes;     // the share of the nearest examples that have the label
    Scores refused;   // the likeness of the likest element that was rejected for it
    Scores lsd;
    Eigen::ArrayXf usage;  // of each label, by the schemas most like the source
    float relevance = kAbstain;
  };
  Block recall(std::span<const Item> source, int first, int count) const;
  void add_signals(Sheet& sheet, const Block& block) const;

  // Whether several elements of this name were decided, nearly all alike, so that the encoder need not look at it.
  bool settles(int source) const;

  size_t size() const { return training_.items.size(); }

 private:
  std::span<const int> namesakes(int source) const;

  const MatchInput& input_;
  TrainingSet training_;
  std::shared_ptr<const Stacking> stacking_;
  boost::unordered_flat_map<Term, std::vector<int>> by_spelling_;
  std::vector<float> users_;  // for each label, the schemas that use it
  float matched_share_ = kAbstain, sources_per_target_ = kAbstain;
};

}  // namespace mkb
