#include "learners/matchers/ranking.h"

#include <algorithm>

namespace mkb {
namespace {

constexpr size_t kLeastKept = 32;
constexpr float kRejected = -1;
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

void Ranking::take(int first, Scores scores) {
  const auto count = static_cast<int>(scores.rows());
  if (own_ != nullptr) {
    const auto& rejected = own_->rejected;
    for (auto at = std::ranges::lower_bound(rejected, Pair{first, 0});
         at != rejected.end() && at->source < first + count; ++at) {
      scores(at->source - first, at->target) = kRejected;
    }
  }
  const auto of_targets = scores.leftCols(target_count_);
  if (!matrix.empty()) {
    Scores::Map(&matrix[static_cast<size_t>(first) * target_count_], target_count_, count) =
        of_targets.transpose().max(0);
  }
  std::ranges::move(best_of_rows(of_targets, kept_, kRejected), rows.begin() + first);
  for (int row = 0; row < count; ++row) {
    std::vector<Scored>& best = rows[first + row];
    const auto kept = std::ssize(best);
    for (const int target : constrained_) {
      const Scored scored{target, scores(row, target)};
      if (scored.score > kRejected && ranks_before(best[kept - 1], scored)) best.push_back(scored);
    }
    std::sort(best.begin() + kept, best.end(), ranks_before);
    if (scores.cols() > target_count_) bars[first + row] = scores(row, target_count_);
  }
}

}  // namespace mkb
