// Evidence from third schemas: a source and a target element that stand for the same elements there, or for ones that
// were mapped to each other, are likely to match. This covers chains of mappings and interpretation vectors alike.
#pragma once

#include "learners/fusion/sheet.h"
#include "learners/interpretation.h"

namespace mkb {

class Bridges {
 public:
  explicit Bridges(const MatchInput& input);

  // ASWD of some source elements with every target element; empty if there are no third schemas.
  Scores similarities(int first, int count) const;
  void add_signals(Sheet& sheet, int first, const Scores& similarities) const;

  // One schema's elements, seen from the third schemas.
  struct View {
    std::vector<Interpretation> direct;  // what each is mapped to there or, with no mapping, resembles
    std::vector<Interpretation> spread;  // and what those are mapped to in turn
    std::vector<bool> mapped;            // for each third schema, whether there is a mapping
  };

 private:
  std::vector<int> owners_;            // the third schema of each dimension
  std::vector<float> matched_shares_;  // of each dimension: the share of its schema's mappings that it is in
  View source_, target_;
  std::optional<InterpretationIndex> index_;
};

}  // namespace mkb
