#include "learners/interpretation.h"

#include <algorithm>

namespace mkb {

void settle(Interpretation& beliefs) {
  std::ranges::sort(beliefs, {}, [](Belief belief) { return std::pair(belief.dimension, -belief.strength); });
  beliefs.erase(std::ranges::unique(beliefs, {}, &Belief::dimension).begin(), beliefs.end());
}

InterpretationIndex::InterpretationIndex(std::span<const Interpretation> columns, Measure measure)
    : threshold_(measure == Measure::aswd ? kSignificantBelief : 0),
      squares_(Eigen::ArrayXf::Zero(std::ssize(columns))) {
  for (int column = 0; column < squares_.size(); ++column) {
    for (const auto [dimension, strength] : columns[column]) {
      postings_.push_back({dimension, column, strength});
      squares_[column] += significant_square(strength);
    }
  }
  std::ranges::sort(postings_, {}, &Posting::dimension);
}

// As max^2 - |p - q| max = pq, the similarity is sum(pq) / sum(max^2), and only shared dimensions need a visit.
Scores InterpretationIndex::similarities(std::span<const Interpretation> rows) const {
  Scores scores(rows.size(), squares_.size());
  for (Eigen::Index row = 0; row < scores.rows(); ++row) {
    Eigen::ArrayXf products = Eigen::ArrayXf::Zero(squares_.size());
    Eigen::ArrayXf maxima = squares_;
    float own = 0;
    for (const auto [dimension, p] : rows[row]) {
      own += significant_square(p);
      for (const Posting& posting : std::ranges::equal_range(postings_, dimension, {}, &Posting::dimension)) {
        if (std::max(p, posting.strength) <= threshold_) continue;
        products[posting.column] += p * posting.strength;
        maxima[posting.column] -= significant_square(std::min(p, posting.strength));
      }
    }
    scores.row(row) = (products / (maxima + own).max(1e-12F)).min(1).transpose();
  }
  return scores;
}

}  // namespace mkb
