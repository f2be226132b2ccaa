#include "learners/matchers/ranking.h"

#include <algorithm>

namespace mkb {
namespace {

constexpr size_t kLeastKept = 32;
constexpr float kUsualBar = 0.3F;

}  // namespace

Ranking::Ranking(const MatchInput& input, const MatchOptions& options, std::set<int> constrained)
    : rows(input.source->size()),
      bars(rows.size(), kUsualBar),
      matrix(options.matrix ? rows.size() * input.target->size() : 0),
      target_count_(input.target->size()),
      kept_(std::max(kLeastKept, options.top_k)),
      constrained_(std::move(constrained)),
      own_(input.history.own.get()) {}

void Ranking::take(int first, const Scores& scores) {
  const auto order = [](Scored scored) { return std::pair(-scored.score, scored.target); };
  std::vector<Scored> all;
  for (int row = 0; row < scores.rows(); ++row) {
    const int source = first + row;
    all.clear();
    for (int target = 0; target < target_count_; ++target) {
      if (own_ != nullptr && std::ranges::binary_search(own_->rejected, Pair{source, target})) continue;
      all.push_back({target, scores(row, target)});
      if (!matrix.empty()) matrix[static_cast<size_t>(source) * target_count_ + target] = scores(row, target);
    }
    const auto cut = all.begin() + static_cast<ptrdiff_t>(std::min(kept_, all.size()));
    std::ranges::partial_sort(all, cut, {}, order);
    rows[source].assign(all.begin(), cut);
    if (!constrained_.empty()) {
      std::copy_if(cut, all.end(), std::back_inserter(rows[source]),
                   [&](Scored s) { return constrained_.contains(s.target); });
      std::ranges::sort(rows[source], {}, order);
    }
    if (scores.cols() > target_count_) bars[source] = scores(row, target_count_);
  }
}

}  // namespace mkb
