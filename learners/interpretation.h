// Interpretation vectors: an element's beliefs that it is each of some known elements. Nearly all are 0.
#pragma once

#include <span>
#include <vector>

#include "learners/learner.h"
#include "schema/match.h"

namespace mkb {

struct Belief {
  uint32_t dimension;
  float strength;
};

// Sorted by dimension.
using Interpretation = std::vector<Belief>;

// ASWD counts a dimension only if one of the two beliefs passes this.
inline constexpr float kSignificantBelief = 0.3F;

// Sorts the beliefs, and keeps the strongest one for each dimension.
void settle(Interpretation& beliefs);

// Calls visit(dimension, product of the two beliefs) for the dimensions that both have.
template <class Visit>
void for_each_shared(const Interpretation& a, const Interpretation& b, Visit visit) {
  for (size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    const uint32_t left = a[i].dimension;
    const uint32_t right = b[j].dimension;
    if (left == right) visit(left, a[i].strength * b[j].strength);
    i += left <= right ? 1 : 0;
    j += right <= left ? 1 : 0;
  }
}

// Compares vectors with a fixed set of others: 1 - sum(|p - q| max(p, q)) / sum(max(p, q)^2), or 0 where the lower sum
// is.
class InterpretationIndex {
 public:
  InterpretationIndex(std::span<const Interpretation> columns, Measure measure);
  Scores similarities(std::span<const Interpretation> rows) const;

 private:
  struct Posting {
    uint32_t dimension;
    int column;
    float strength;
  };

  float significant_square(float strength) const { return strength > threshold_ ? strength * strength : 0; }

  float threshold_;
  std::vector<Posting> postings_;
  Eigen::ArrayXf squares_;
};

}  // namespace mkb
