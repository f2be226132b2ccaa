// Gradient-boosted trees, laid out for prediction without branches. tools/train fits them.
#pragma once

#include "learners/fusion/sheet.h"

namespace mkb {

struct Forest {
  static constexpr int kDepth = 5;
  static constexpr size_t kNodes = (2 << kDepth) - 1;  // of each tree; those of node i are at 2i + 1 and 2i + 2

  struct Node {
    uint32_t input = 0;  // twice the signal's number, plus 1 if a missing value goes right
    float threshold = std::numeric_limits<float>::infinity();  // values from here up go right
    float value = 0;                                           // the mean of the leaves below
  };

  uint64_t signature = 0;  // of the sheets that it was fitted to
  float bias = 0;
  std::vector<Node> nodes;

  // The log-odds of each row. Throws Error if the sheet has other signals than the forest knows.
  std::vector<float> predict(const Sheet& sheet) const;

  // Adds to each kind of evidence how far its signals moved one row's log-odds.
  void attribute(const Sheet& sheet, size_t row, std::span<float, kEvidenceNames.size()> effects) const;
};

}  // namespace mkb
