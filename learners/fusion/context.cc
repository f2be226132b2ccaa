#include "learners/fusion/context.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>

#include "learners/fusion/pass.h"
#include "learners/meta.h"

namespace mkb {
namespace {

constexpr size_t kShortlist = 20;
constexpr float kHarmless = -4;       // the log-odds of a rival that takes nothing away
constexpr float kUsualValues = 0.5F;  // the least score of values that are like those mapped to a target before
constexpr float kLikely = 1;
constexpr float kPlain = 3;  // past these log-odds, more of the same evidence hardly makes a pair surer

template <class Map, class Key>
float value_at(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? 0 : found->second;
}

// The last pass's probabilities, as a sparse matrix.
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

  float at(int source, int target) const { return value_at(cells_, std::pair(source, target)); }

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

// Each pair's lead, in log-odds, over its best rival at one `end`. A rival whose other element is wanted more elsewhere
// counts that much less: so of two elements that are left over, each is the other's likely match.
std::vector<float> leads_over_free_rivals(const Opinion& opinion, int Pair::*end, int Pair::*other_end) {
  std::vector<float> leads(opinion.values.size());
  std::ranges::transform(opinion.values, leads.begin(), logit);
  std::vector<float> claims = best_rivals(opinion.pairs, leads, other_end);
  for (size_t i = 0; i < leads.size(); ++i) claims[i] = leads[i] - std::fmax(0.0F, claims[i] - leads[i]);
  const std::vector<float> rivals = best_rivals(opinion.pairs, claims, end);
  for (size_t i = 0; i < leads.size(); ++i)
    leads[i] = std::isnan(rivals[i]) ? kPlain : std::clamp(leads[i] - rivals[i], -kPlain, kPlain);
  return leads;
}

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

  float between(int source_group, int target_group) const {
    return value_at(mass_, std::pair(source_group, target_group));
  }
  // What the source element's kin alone lend to the target's group.
  float support(int s, int t) const {
    return between(sources_[s], targets_[t]) - value_at(own_, std::pair(s, targets_[t]));
  }
  float source_share(int s, int t) const {
    return between(sources_[s], targets_[t]) / (value_at(most_for_source_, sources_[s]) + 0.05F);
  }
  float target_share(int s, int t) const {
    return between(sources_[s], targets_[t]) / (value_at(most_for_target_, targets_[t]) + 0.05F);
  }

 private:
  std::span<const int> sources_, targets_;
  boost::unordered_flat_map<std::pair<int, int>, float> own_, mass_;
  boost::unordered_flat_map<int, float> most_for_source_, most_for_target_;
};

std::vector<int> grandparents(const SchemaProfile& schema) {
  std::vector<int> found = schema.parents;
  for (int& above : found) above = above >= 0 && schema.parents[above] >= 0 ? schema.parents[above] : above;
  return found;
}

// Whether a pair breaks the nesting of confirmed pairs: the nearest confirmed ancestor of one of its elements was
// mapped to something that the other does not lie in.
class Strays {
 public:
  explicit Strays(const MatchInput& input) : source_(*input.source), target_(*input.target) {
    for (const auto [s, t] : input.history.own ? input.history.own->pairs : std::span<const Pair>()) {
      if (source_.is(s, SchemaProfile::kLeaf) || target_.is(t, SchemaProfile::kLeaf)) continue;
      targets_of_[s].push_back(t);
      sources_of_[t].push_back(s);
    }
  }

  bool operator()(int s, int t) const {
    return strays(targets_of_, source_, s, target_, t) || strays(sources_of_, target_, t, source_, s);
  }

 private:
  using Partners = boost::unordered_flat_map<int, std::vector<int>>;

  static bool strays(const Partners& partners, const SchemaProfile& near, int own, const SchemaProfile& far,
                     int other) {
    for (int above = near.parents[own]; above >= 0 && !partners.empty(); above = near.parents[above]) {
      const auto found = partners.find(above);
      if (found == partners.end()) continue;
      while (other >= 0 && std::ranges::count(found->second, other) == 0) other = far.parents[other];
      return other < 0;
    }
    return false;
  }

  const SchemaProfile &source_, &target_;
  Partners targets_of_, sources_of_;
};

// Some targets go together: a source that was mapped to one was mapped to the other too.
class Companions {
 public:
  Companions(const MatchInput& input, const Opinion& opinion) {
    std::map<std::pair<int, int>, float> together;
    for (const auto& link : input.history.of_target) {
      std::vector<Pair> pairs = link->pairs;
      for (Pair& pair : pairs) pair = link->onto(*input.target, pair);
      std::ranges::sort(pairs);
      for (const Pair one : pairs) {
        const auto others = std::ranges::equal_range(pairs, one.source, {}, &Pair::source);
        for (const Pair other : others | std::views::take(16)) ++together[{one.target, other.target}];
      }
    }
    for (size_t i = 0; i < opinion.pairs.size(); ++i) {
      const auto [s, t] = opinion.pairs[i];
      if (opinion.values[i] < 0.02F) continue;
      for (auto next = together.lower_bound({t, 0}); next != together.end() && next->first.first == t; ++next) {
        const int other = next->first.second;
        float& chance = chances_[{s, other}];
        if (other != t)
          chance = std::max(chance, opinion.values[i] * next->second / (value_at(together, std::pair(t, t)) + 0.5F));
      }
    }
  }

  float at(int source, int target) const { return value_at(chances_, std::pair(source, target)); }

 private:
  boost::unordered_flat_map<std::pair<int, int>, float> chances_;
};

}  // namespace

std::vector<size_t> shortlist_of(const Sheet& sheet, std::span<const float> log_odds) {
  std::vector<size_t> rows;
  for (const auto& [first, end] : sheet.runs()) {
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

void revise(const Sheet& sheet, std::span<float> log_odds, std::span<const size_t> rows,
            std::span<const float> revised) {
  std::vector<std::pair<float, float>> changes(sheet.pairs.back().source + 1);  // their sum and their number
  for (size_t i = 0; i < rows.size(); ++i) {
    auto& [sum, count] = changes[sheet.pairs[rows[i]].source];
    sum += revised[i] - log_odds[rows[i]];
    ++count;
  }
  for (size_t row = 0; row < log_odds.size(); ++row) {
    const auto [sum, count] = changes[sheet.pairs[row].source];
    log_odds[row] += sum / count - 0.5F;
  }
  for (size_t i = 0; i < rows.size(); ++i) log_odds[rows[i]] = revised[i];
}

std::vector<float> sureness_of(const Sheet& sheet, std::span<const float> log_odds) {
  const auto &inner = sheet["both inner"].values, &relevance = sheet["relevance"].values,
             &unchecked = sheet["values unchecked"].values, &usual = sheet["past instance"].values,
             &same = sheet["same letters"].values;
  std::vector<float> lack(log_odds.size());
  for (const char* name : {"source undescribed", "target undescribed", "source empty", "target empty"}) {
    std::ranges::transform(lack, sheet[name].values, lack.begin(), [](float a, float b) { return std::max(a, b); });
  }
  const std::vector<float> in_row = best_rivals(sheet.pairs, log_odds, &Pair::source);
  const std::vector<float> in_column = best_rivals(sheet.pairs, log_odds, &Pair::target);
  const auto threat = [](float rival) { return rival > kHarmless ? std::min(rival, 0.0F) - kHarmless : 0; };
  std::vector<float> sureness(log_odds.size());
  for (size_t i = 0; i < sureness.size(); ++i) {
    const float doubt =
        3 * lack[i] + unchecked[i] + inner[i] + 0.5F * (1 - same[i]) + 0.8F * std::max(0.0F, log_odds[i] - kPlain);
    const float oddness = 12 * std::max(0.0F, kUsualValues - usual[i]);
    sureness[i] = log_odds[i] - oddness - 0.2F * threat(in_row[i]) - 0.4F * threat(in_column[i]) -
                  (1 - trust_in_history(relevance[i])) * doubt;
  }
  return sureness;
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

  add_by_row("last pass", kRises, [&](size_t i) { return log_odds[i]; });
  // Signals that agree are seldom independent, so once a pair is likely, more of them count for less.
  add_by_row("surplus", kFalls, [&](size_t i) { return std::max(0.0F, log_odds[i] - kLikely); });
  add_by_row("rival", kFalls, [&](size_t i) { return row_rivals[i]; });
  add_by_row("column rival", kFalls, [&](size_t i) { return column_rivals[i]; });
  add_by_row("share", kRises, [&](size_t i) { return opinion.values[i] / opinion.row_sums[sheet.pairs[i].source]; });
  add_by_row("column share", kRises,
             [&](size_t i) { return opinion.values[i] / opinion.column_sums[sheet.pairs[i].target]; });

  const auto leads = [&](size_t i, const std::vector<float>& rivals) { return !(rivals[i] > opinion.values[i]); };
  add_by_row("best of row", kRises, [&](size_t i) { return leads(i, row_rivals); });
  add_by_row("best of column", kRises, [&](size_t i) { return leads(i, column_rivals); });
  add_by_row("best of both", kRises, [&](size_t i) { return leads(i, row_rivals) && leads(i, column_rivals); });

  const std::vector<float> row_leads = leads_over_free_rivals(opinion, &Pair::source, &Pair::target);
  const std::vector<float> column_leads = leads_over_free_rivals(opinion, &Pair::target, &Pair::source);
  add_by_row("free lead", kRises, [&](size_t i) { return row_leads[i]; });
  add_by_row("free column lead", kRises, [&](size_t i) { return column_leads[i]; });
  add_by_row("best of the free", kRises, [&](size_t i) { return row_leads[i] >= 0 && column_leads[i] >= 0; });

  const Kinship siblings(opinion, source.parents, target.parents);

  const auto source_children = source.children();
  const auto target_children = target.children();
  const auto family_size = [&](int s) {
    return source_children[source.parents[s] < 0 ? source.size() : source.parents[s]].size();
  };
  add("siblings", kRises, [&](int s, int t) { return siblings.support(s, t) / static_cast<float>(family_size(s)); });
  add("siblings' share", kRises, [&](int s, int t) { return siblings.source_share(s, t); });
  add("siblings' column share", kRises, [&](int s, int t) { return siblings.target_share(s, t); });
  const std::vector<int> source_elders = grandparents(source);
  const std::vector<int> target_elders = grandparents(target);
  const Kinship cousins(opinion, source_elders, target_elders);
  add("cousins", kRises, [&](int s, int t) { return cousins.source_share(s, t) + cousins.target_share(s, t); });
  add("children", kRises, [&](int s, int t) {
    const size_t sizes = source_children[s].size() * target_children[t].size();
    return sizes == 0 ? kAbstain : siblings.between(s, t) / std::sqrt(static_cast<float>(sizes));
  });
  add("parents", kRises, [&](int s, int t) {
    return source.parents[s] < 0 || target.parents[t] < 0 ? kAbstain : opinion.at(source.parents[s], target.parents[t]);
  });
  add("strays", kFalls, Strays(input));

  add("across levels", kRises,
      [&](int s, int t) { return opinion.at(s, target.parents[t]) + opinion.at(source.parents[s], t); });
  const Companions companions(input, opinion);
  add("companion", kRises, [&](int s, int t) { return companions.at(s, t); });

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
  second.add_leads("siblings", false);

  return second;
}

}  // namespace mkb
