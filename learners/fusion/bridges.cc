#include "learners/fusion/bridges.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace mkb {
namespace {

constexpr size_t kMostThirdElements = 2500;
constexpr size_t kBridgeCells = 1'500'000;
constexpr float kLeastResemblance = 0.3F;

// The third schemas' elements, numbered end to end.
struct Pool {
  std::vector<const SchemaProfile*> schemas;
  std::map<const SchemaProfile*, int> starts;
  std::vector<std::vector<uint32_t>> edges;

  void add(const SchemaProfile* schema, size_t limit) {
    if (starts.contains(schema) || edges.size() + schema->size() > limit) return;
    schemas.push_back(schema);
    starts[schema] = static_cast<int>(edges.size());
    edges.resize(edges.size() + schema->size());
  }
};

// Each element's best one or two in a third schema, the more surely where it is their best in turn.
void add_resemblances(const Scores& alike, int start, std::vector<Interpretation>& beliefs) {
  const Eigen::ArrayXf best_in_column = alike.colwise().maxCoeff();
  const Eigen::ArrayXf best_in_row = alike.rowwise().maxCoeff();
  for (int column = 0; column < alike.cols(); ++column) {
    for (int row = 0; row < alike.rows(); ++row) {
      const float score = alike(row, column);
      if (score < kLeastResemblance || score < 0.85F * best_in_row[row]) continue;
      const float mutual = score * score / (best_in_row[row] * best_in_column[column]);
      beliefs[row].push_back({static_cast<uint32_t>(start + column), std::min(0.95F, 1.1F * score * mutual * mutual)});
    }
  }
}

Bridges::View view_from(const Pool& pool, const SchemaProfile& schema, const Links& links) {
  Bridges::View view{std::vector<Interpretation>(schema.size()), {}, std::vector<bool>(pool.schemas.size())};
  for (const auto& link : links) {
    const SchemaProfile* far = &link->far_from(schema);
    if (!pool.starts.contains(far)) continue;
    if (link->complete) view.mapped[std::ranges::find(pool.schemas, far) - pool.schemas.begin()] = true;
    for (const Pair pair : link->pairs) {
      const auto [far_element, near_element] = link->onto(schema, pair);
      view.direct[near_element].push_back({static_cast<uint32_t>(pool.starts.at(far) + far_element), 1});
    }
  }
  std::vector<Item> unmapped;
  for (size_t i = 0; i < pool.schemas.size(); ++i) {
    if (!view.mapped[i]) std::ranges::copy(pool.schemas[i]->items(), std::back_inserter(unmapped));
  }
  const std::vector<Item> items = schema.items();
  const Scores alike = likeness(predict_all({.items = unmapped, .background = items}, items));
  for (int i = 0, column = 0; i < std::ssize(pool.schemas); ++i) {
    const SchemaProfile* third = pool.schemas[i];
    if (view.mapped[i] || third->size() == 0) continue;
    add_resemblances(alike.middleCols(column, third->size()), pool.starts.at(third), view.direct);
    column += third->size();
  }
  for (Interpretation& beliefs : view.direct) {
    settle(beliefs);
    Interpretation& spread = view.spread.emplace_back(beliefs);
    for (const auto [dimension, strength] : beliefs) {
      for (const uint32_t next : pool.edges[dimension]) spread.push_back({next, 0.9F * strength});
    }
    settle(spread);
  }
  return view;
}

}  // namespace

Bridges::Bridges(const MatchInput& input) {
  const History& history = input.history;
  if (history.of_source.empty() && history.nearby.empty()) return;
  const size_t limit =
      std::min(kMostThirdElements, kBridgeCells / std::max({1, input.source->size(), input.target->size()}));
  Pool pool;
  for (size_t i = 0; i < std::max({history.of_source.size(), history.of_target.size(), history.nearby.size()}); ++i) {
    std::vector<const SchemaProfile*> thirds;
    if (i < history.of_source.size()) thirds.push_back(&history.of_source[i]->far_from(*input.source));
    if (i < history.of_target.size()) thirds.push_back(&history.of_target[i]->far_from(*input.target));
    if (i < history.nearby.size())
      thirds.insert(thirds.end(), {history.nearby[i]->source.get(), history.nearby[i]->target.get()});
    for (const SchemaProfile* third : thirds) {
      if (third != input.source.get() && third != input.target.get()) pool.add(third, limit);
    }
  }
  if (pool.edges.empty()) return;

  std::map<const SchemaProfile*, float> link_counts;
  for (const auto& link : history.nearby) {
    if (!pool.starts.contains(link->source.get()) || !pool.starts.contains(link->target.get())) continue;
    ++link_counts[link->source.get()];
    ++link_counts[link->target.get()];
    for (const Pair pair : link->pairs) {
      const uint32_t a = pool.starts[link->source.get()] + pair.source;
      const uint32_t b = pool.starts[link->target.get()] + pair.target;
      pool.edges[a].push_back(b);
      pool.edges[b].push_back(a);
    }
  }
  for (int i = 0; i < std::ssize(pool.schemas); ++i) {
    for (int element = 0; element < pool.schemas[i]->size(); ++element) {
      const auto edges = static_cast<float>(pool.edges[owners_.size()].size());
      matched_shares_.push_back(link_counts[pool.schemas[i]] > 0 ? std::min(1.0F, edges / link_counts[pool.schemas[i]])
                                                                 : kAbstain);
      owners_.push_back(i);
    }
  }
  source_ = view_from(pool, *input.source, history.of_source);
  target_ = view_from(pool, *input.target, history.of_target);
  index_.emplace(target_.spread, Measure::aswd);
}

Scores Bridges::similarities(int first, int count) const {
  return index_ ? index_->similarities(std::span(source_.spread).subspan(first, count)) : Scores();
}

void Bridges::add_signals(Sheet& sheet, int first, const Scores& similarities) const {
  const auto add = [&](std::string name, Trend trend, auto measure) {
    sheet.add(std::move(name), Evidence::memory, trend,
              [&](int s, int t) { return index_ ? measure(s, t) : kAbstain; });
  };
  const auto strongest = [](const Interpretation& a, const Interpretation& b) {
    float best = a.empty() || b.empty() ? kAbstain : 0;
    for_each_shared(a, b, [&](uint32_t, float product) { best = std::max(best, product); });
    return best;
  };
  const auto chained = [&](uint32_t dimension) {
    return source_.mapped[owners_[dimension]] && target_.mapped[owners_[dimension]];
  };
  float chain_count = 0;
  for (size_t i = 0; i < source_.mapped.size(); ++i) chain_count += source_.mapped[i] && target_.mapped[i] ? 1 : 0;
  const auto chains = [&](const Interpretation& a, const Interpretation& b) {
    float found = 0;
    int last = -1;
    for_each_shared(a, b, [&](uint32_t dimension, float) {
      found += chained(dimension) && std::exchange(last, owners_[dimension]) != owners_[dimension] ? 1 : 0;
    });
    return chain_count > 0 ? found : kAbstain;
  };
  const auto matchable = [&](const Interpretation& beliefs) {
    float sum = 0;
    float total = 0;
    for (const auto [dimension, strength] : beliefs) {
      if (std::isnan(matched_shares_[dimension])) continue;
      sum += strength * strength * matched_shares_[dimension];
      total += strength * strength;
    }
    return total > 0 ? (sum + 0.1F) / (total + 0.3F) : kAbstain;
  };
  const auto& sources = source_.direct;
  const auto& targets = target_.direct;
  add("interpretation", kRises,
      [&](int s, int t) { return sources[s].empty() ? kAbstain : similarities(s - first, t); });
  add("meeting", kRises, [&](int s, int t) { return strongest(sources[s], targets[t]); });
  add("crossing", kRises, [&](int s, int t) { return strongest(source_.spread[s], targets[t]); });
  add("far crossing", kRises, [&](int s, int t) { return strongest(source_.spread[s], target_.spread[t]); });
  add("chains", kRises, [&](int s, int t) { return chains(sources[s], targets[t]) / chain_count; });
  add("chains of source", kRises,
      [&](int s, int t) { return chains(sources[s], targets[t]) / chains(sources[s], sources[s]); });
  add("chains of target", kRises,
      [&](int s, int t) { return chains(sources[s], targets[t]) / chains(targets[t], targets[t]); });
  add("broken chains", kFalls, [&](int s, int t) {
    return chains(sources[s], sources[s]) + chains(targets[t], targets[t]) - 2 * chains(sources[s], targets[t]);
  });
  add("source matchable", kRises, [&](int s, int) { return matchable(sources[s]); });
  add("target matchable", kRises, [&](int, int t) { return matchable(targets[t]); });
}

}  // namespace mkb
