#include "learners/best.h"

#include <algorithm>

namespace mkb {

// Scores lie column by column, so all rows advance together. A row that has gathered twice its share keeps the
// better half, and from then on ignores what is below that.
std::vector<std::vector<Scored>> best_of_rows(const Eigen::Ref<const Scores>& scores, size_t count, float floor) {
  std::vector<std::vector<Scored>> rows(scores.rows());
  std::vector<float> floors(rows.size(), floor);
  const auto keep_best = [count](std::vector<Scored>& row) {
    if (row.size() <= count) return;
    std::ranges::nth_element(row, row.begin() + static_cast<ptrdiff_t>(count) - 1,
                             [](Scored a, Scored b) { return ranks_before(a, b); });
    row.resize(count);
  };
  for (auto& row : rows) row.reserve(std::min<size_t>(2 * count, scores.cols()));
  for (int target = 0; target < scores.cols(); ++target) {
    const float* column = scores.col(target).data();
    for (size_t row = 0; row < floors.size(); ++row) {
      if (!(column[row] > floors[row])) continue;
      rows[row].push_back({target, column[row]});
      if (rows[row].size() < 2 * count) continue;
      keep_best(rows[row]);
      floors[row] = rows[row].back().score;
    }
  }
  for (auto& row : rows) {
    keep_best(row);
    std::ranges::sort(row, [](Scored a, Scored b) { return ranks_before(a, b); });
  }
  return rows;
}

}  // namespace mkb
