#include "learners/fusion/context.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "learners/meta.h"

namespace mkb {
namespace {

constexpr size_t kShortlist = 8;

// The first pass's probabilities, as a sparse matrix.
class Opinion {
 public:
  Opinion(const Sheet& sheet, std::span<const float> log_odds, const MatchInput& input)
      : pairs(sheet.pairs), row_sums(input.source->size()), column_sums(input.target->size()) {
    std::ranges::transform(log_odds, std::back_inserter(values), sigmoid);
    if (const Link* own = input.history.own.get()) pin(*own);
    cells_.reserve(pairs.size());
    for (size_t i = 0; i < pairs.size(); ++i) {
      if (values[i] > 0.002F) cells_[{pairs[i].source, pairs[i].target}] = values[i];
      row_sums[pairs[i].source] += values[i];
      column_sums[pairs[i].target] += values[i];
    }
  }

  float at(int source, int target) const {
    const auto found = cells_.find({source, target});
    return found == cells_.end() ? 0 : found->second;
  }

  std::vector<Pair> pairs;
  std::vector<float> values, row_sums, column_sums;

 private:
  void pin(const Link& own) {
    for (size_t i = 0; i < pairs.size(); ++i) {
      if (std::ranges::binary_search(own.pairs, pairs[i].source, {}, &Pair::source) ||
          std::ranges::binary_search(own.unmatched, pairs[i].source) ||
          std::ranges::binary_search(own.rejected, pairs[i])) {
        values[i] = 0;
      }
    }
    pairs.insert(pairs.end(), own.pairs.begin(), own.pairs.end());
    values.resize(pairs.size(), 1);
  }

  boost::unordered_flat_map<std::pair<int, int>, float> cells_;
};

// How much of what lies below one element is believed to match something below another. -1 stands for the top.
class Kinship {
 public:
  Kinship(const Opinion& opinion, std::span<const int> source_groups, std::span<const int> target_groups)
      : sources_(source_groups), targets_(target_groups) {
    for (size_t i = 0; i < opinion.pairs.size(); ++i) {
      const auto [s, t] = opinion.pairs[i];
      if (opinion.values[i] < 0.002F) continue;
      float& own = own_[{s, targets_[t]}];
      mass_[{sources_[s], targets_[t]}] += std::max(0.0F, opinion.values[i] - own);
      own = std::max(own, opinion.values[i]);
    }
    for (const auto& [groups, mass] : mass_) {
      float& most = most_for_source_[groups.first];
      most = std::max(most, mass);
      float& most_back = most_for_target_[groups.second];
      most_back = std::max(most_back, mass);
    }
  }

  float between(int source_group, int target_group) const { return find(mass_, std::pair(source_group, target_group)); }
  // What the source element's kin alone lend to the target's group.
  float support(int s, int t) const {
    return between(sources_[s], targets_[t]) - find(own_, std::pair(s, targets_[t]));
  }
  float source_share(int s, int t) const {
    return between(sources_[s], targets_[t]) / (find(most_for_source_, sources_[s]) + 0.05F);
  }
  float target_share(int s, int t) const {
    return between(sources_[s], targets_[t]) / (find(most_for_target_, targets_[t]) + 0.05F);
  }

 private:
  template <class Map, class Key>
  static float find(const Map& map, const Key& key) {
    const auto found = map.find(key);
    return found == map.end() ? 0 : found->second;
  }

  std::span<const int> sources_, targets_;
  boost::unordered_flat_map<std::pair<int, int>, float> own_, mass_;
  boost::unordered_flat_map<int, float> most_for_source_, most_for_target_;
};

std::vector<int> grandparents(const SchemaProfile& schema) {
  std::vector<int> found = schema.parents;
  for (int& above : found) above = above >= 0 && schema.parents[above] >= 0 ? schema.parents[above] : above;
  return found;
}

// The probabilities after rows and columns have taken turns to share out at most 1 each.
std::vector<float> balanced(const Opinion& opinion) {
  std::vector<float> odds(opinion.values.size());
  std::ranges::transform(opinion.values, odds.begin(), [](float p) { return p / (1.001F - p); });
  std::vector<float> rows(opinion.row_sums.size(), 1);
  std::vector<float> columns(opinion.column_sums.size(), 1);
  const auto share_out = [&](std::vector<float>& own, int Pair::*end, const std::vector<float>& other,
                             int Pair::*other_end) {
    std::ranges::fill(own, 1);
    for (size_t i = 0; i < odds.size(); ++i) own[opinion.pairs[i].*end] += odds[i] / other[opinion.pairs[i].*other_end];
  };
  for (int round = 0; round < 12; ++round) {
    share_out(columns, &Pair::target, rows, &Pair::source);
    share_out(rows, &Pair::source, columns, &Pair::target);
  }
  for (size_t i = 0; i < odds.size(); ++i) odds[i] /= rows[opinion.pairs[i].source] * columns[opinion.pairs[i].target];
  return odds;
}

}  // namespace

std::vector<size_t> shortlist(const Sheet& sheet, std::span<const float> log_odds) {
  std::vector<size_t> rows;
  for (size_t first = 0, end = 0; first < sheet.pairs.size(); first = end) {
    while (end < sheet.pairs.size() && sheet.pairs[end].source == sheet.pairs[first].source) ++end;
    std::vector<size_t> own(end - first);
    std::iota(own.begin(), own.end(), first);
    std::ranges::stable_sort(own, std::greater(), [&](size_t row) { return log_odds[row]; });
    size_t kept = std::min(own.size(), kShortlist);
    while (kept < own.size() && log_odds[own[kept]] > -4) ++kept;
    rows.insert(rows.end(), own.begin(), own.begin() + static_cast<ptrdiff_t>(kept));
  }
  std::ranges::sort(rows);
  return rows;
}

Sheet with_context(const Sheet& sheet, std::span<const float> log_odds, std::span<const size_t> rows,
                   const MatchInput& input) {
  const SchemaProfile& source = *input.source;
  const SchemaProfile& target = *input.target;
  const Opinion opinion(sheet, log_odds, input);
  Sheet second = sheet.rows(rows);
  const auto add_by_row = [&](std::string name, Trend trend, auto measure) {
    auto next = rows.begin();
    second.add(std::move(name), Evidence::context, trend, [&](int, int) { return measure(*next++); });
  };
  const auto add = [&](std::string name, Trend trend, auto measure) {
    second.add(std::move(name), Evidence::context, trend, measure);
  };

  const std::vector<float> row_rivals = best_rivals(opinion.pairs, opinion.values, &Pair::source);
  const std::vector<float> column_rivals = best_rivals(opinion.pairs, opinion.values, &Pair::target);
  const std::vector<float> shared_out = balanced(opinion);
  add_by_row("first pass", kRises, [&](size_t i) { return log_odds[i]; });
  add_by_row("rival", kFalls, [&](size_t i) { return row_rivals[i]; });
  add_by_row("column rival", kFalls, [&](size_t i) { return column_rivals[i]; });
  add_by_row("lead", kRises, [&](size_t i) { return log_odds[i] - logit(std::fmax(row_rivals[i], 1e-4F)); });
  add_by_row("column lead", kRises, [&](size_t i) { return log_odds[i] - logit(std::fmax(column_rivals[i], 1e-4F)); });
  add_by_row("share", kRises, [&](size_t i) { return opinion.values[i] / opinion.row_sums[sheet.pairs[i].source]; });
  add_by_row("column share", kRises,
             [&](size_t i) { return opinion.values[i] / opinion.column_sums[sheet.pairs[i].target]; });
  add_by_row("balanced", kRises, [&](size_t i) { return shared_out[i]; });

  const Kinship siblings(opinion, source.parents, target.parents);
  const std::vector<int> source_elders = grandparents(source);
  const std::vector<int> target_elders = grandparents(target);
  const Kinship cousins(opinion, source_elders, target_elders);
  const auto source_children = source.children();
  const auto target_children = target.children();
  const auto family_size = [&](int s) {
    return source_children[source.parents[s] < 0 ? source.size() : source.parents[s]].size();
  };
  add("siblings", kRises, [&](int s, int t) { return siblings.support(s, t) / static_cast<float>(family_size(s)); });
  add("siblings' share", kRises, [&](int s, int t) { return siblings.source_share(s, t); });
  add("siblings' column share", kRises, [&](int s, int t) { return siblings.target_share(s, t); });
  add("cousins' share", kRises, [&](int s, int t) { return cousins.source_share(s, t); });
  add("cousins' column share", kRises, [&](int s, int t) { return cousins.target_share(s, t); });
  add("children", kRises, [&](int s, int t) {
    const size_t sizes = source_children[s].size() * target_children[t].size();
    return sizes == 0 ? kAbstain : siblings.between(s, t) / std::sqrt(static_cast<float>(sizes));
  });
  add("parents", kRises, [&](int s, int t) {
    return source.parents[s] < 0 || target.parents[t] < 0 ? kAbstain : opinion.at(source.parents[s], target.parents[t]);
  });
  add("ancestors", kRises, [&](int s, int t) {
    float best = kAbstain;
    for (int a = source.parents[s], up = 0; a >= 0 && up < 3; a = source.parents[a], ++up) {
      for (int b = target.parents[t], over = 0; b >= 0 && over < 3; b = target.parents[b], ++over) {
        if (a != 0 || b != 0) best = std::fmax(best, opinion.at(a, b));
      }
    }
    return best;
  });
  add("next in line", kRises, [&](int s, int t) { return opinion.at(s - 1, t - 1) + opinion.at(s + 1, t + 1); });
  add("neighbours", kRises, [&](int s, int t) {
    float sum = 0;
    for (const int down : {-3, -2, -1, 1, 2, 3}) {
      float best = 0;
      for (const int across : {-3, -2, -1, 1, 2, 3}) best = std::max(best, opinion.at(s + down, t + across));
      sum += best / static_cast<float>(std::abs(down));
    }
    return sum;
  });
  for (const char* name : {"siblings", "neighbours"}) second.add_leads(name, false);

  float matched = 0;
  for (const float sum : opinion.row_sums) matched += std::min(sum, 1.0F) / static_cast<float>(source.size());
  add("believed matched", kRises, [&](int, int) { return matched; });
  return second;
}

}  // namespace mkb
