#include "learners/matchers/proposal.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "learners/meta.h"

namespace mkb {
namespace {

constexpr float kCertain = 0.8F;

float cost_of(float score) { return -std::log(std::max(score, 1e-6F)); }

float score_of(const std::vector<Scored>& row, int target) {
  const auto found = std::ranges::find(row, target, &Scored::target);
  return found == row.end() ? 0 : found->score;
}

// The targets that three or more unlike sources want, with no two of them sure: "order date", "ship date" and
// "due date" for "date". The parts of one thing, "street 1" to "street 4", count as one.
std::vector<bool> crowded_targets(const MatchInput& input, const Ranking& ranking) {
  std::vector<std::set<std::string>> names(input.target->size());
  std::vector<int> sure(names.size());
  for (int s = 0; s < input.source->size(); ++s) {
    if (ranking.rows[s].empty() || ranking.rows[s][0].score < ranking.bars[s]) continue;
    const int t = ranking.rows[s][0].target;
    const std::string& name = input.source->profiles[s]->name;
    names[t].insert(name.substr(0, name.find_last_not_of(" 0123456789") + 1));
    sure[t] += ranking.sure.contains({s, t}) ? 1 : 0;
  }
  std::vector<bool> crowded(names.size());
  for (size_t t = 0; t < names.size(); ++t) crowded[t] = names[t].size() >= 3 && sure[t] < 2;
  return crowded;
}

// A second source costs less, the more often the target had one before, and nothing if the target may repeat.
std::vector<float> repeat_costs(const MatchInput& input, const Ranking& ranking) {
  const std::vector<bool> crowded = crowded_targets(input, ranking);
  std::vector<float> uses(input.target->size());
  std::vector<float> repeats(uses.size());
  for (const auto& link : input.history.of_target) {
    std::map<int, int> sources;
    for (const Pair pair : link->pairs) ++sources[link->onto(*input.target, pair).target];
    for (const auto& [target, count] : sources) {
      ++uses[target];
      repeats[target] += count > 1 ? 1 : 0;
    }
  }
  std::vector<float> costs(uses.size());
  for (int t = 0; t < input.target->size(); ++t) {
    const float usual = crowded[t] && repeats[t] == 0 ? ranking.crowd_cost : ranking.repeat_cost;
    if (!input.target->is(t, SchemaProfile::kRepeated)) costs[t] = usual * (1 - repeats[t] / (uses[t] + 1));
  }
  return costs;
}

// The most specific label that is certain, where the best candidate is not.
std::string general_label(const MatchInput& input, const std::map<std::string_view, std::string_view>& above,
                          const std::vector<Scored>& row, float bar) {
  if (row.size() < 2 || row[0].score > 3 * row[1].score) return {};
  std::map<std::string_view, float> masses;
  float total = 0;
  for (const auto [target, score] : row) {
    total += score;
    for (auto at = above.find(input.target->paths[target]); at != above.end(); at = above.find(at->second)) {
      masses[at->second] += score;
    }
  }
  for (auto at = above.find(input.target->paths[row[0].target]); at != above.end(); at = above.find(at->second)) {
    if (masses[at->second] >= std::max(kCertain * total, bar)) return std::string(at->second);
  }
  return {};
}

// An answer tells most where the doubt is greatest, and where many elements below depend on it.
std::vector<std::string> review_order(const MatchInput& input, const Ranking& ranking, const Proposal& proposal) {
  const SchemaProfile& source = *input.source;
  std::vector<float> below(source.size());
  for (int s = source.size(); s-- > 0;) {
    if (source.parents[s] >= 0) below[source.parents[s]] += 1 + below[s];
  }
  std::vector<std::pair<float, int>> order;
  for (int s = 0; s < source.size(); ++s) {
    if (proposal.decisions[s] != Decision::review) continue;
    if (proposal.targets[s].empty()) {
      order.emplace_back(0, s);
      continue;
    }
    const int target = proposal.targets[s][0];
    const float stake = 1 + std::log1p(below[s]) + (input.target->is(target, SchemaProfile::kRequired) ? 1.0F : 0.0F);
    order.emplace_back(-stake * (1 - score_of(ranking.rows[s], target)), s);
  }
  std::ranges::sort(order);
  std::vector<std::string> paths;
  paths.reserve(order.size());
  for (const auto& [use, s] : order) paths.push_back(source.paths[s]);
  return paths;
}

std::vector<UnfilledTarget> unfilled_targets(const MatchInput& input, const Proposal& proposal) {
  const SchemaProfile& target = *input.target;
  std::vector<bool> filled(target.size());
  for (const int t : input.history.own ? input.history.own->constant : std::span<const int>()) filled[t] = true;
  for (const auto& targets : proposal.targets) {
    for (const int t : targets) filled[t] = true;
  }
  std::vector<UnfilledTarget> unfilled;
  for (int t = 0; t < target.size(); ++t) {
    if (!filled[t] && target.is(t, SchemaProfile::kHoldsValue)) {
      unfilled.push_back({target.paths[t], target.is(t, SchemaProfile::kRequired)});
    }
  }
  std::ranges::stable_partition(unfilled, &UnfilledTarget::required);
  return unfilled;
}

}  // namespace

Proposal propose(const MatchInput& input, const Ranking& ranking, LabellingProblem problem) {
  const size_t size = ranking.rows.size();
  Proposal proposal{std::vector<std::vector<int>>(size), std::vector(size, Decision::none)};

  problem.source = {input.source->paths, input.source->parents};
  problem.target = {input.target->paths, input.target->parents};
  problem.nesting_cost = ranking.nesting_cost;
  if (ranking.repeat_cost > 0) problem.repeat_costs = repeat_costs(input, ranking);
  if (const Link* own = input.history.own.get()) {
    for (const auto [s, t] : own->pairs) {
      proposal.targets[s].push_back(t);
      proposal.decisions[s] = Decision::confirmed;
    }
    for (const int s : own->unmatched) proposal.decisions[s] = Decision::confirmed;

    problem.confirmed = proposal.targets;
  }
  problem.options.resize(size);
  for (size_t s = 0; s < size; ++s) {
    for (const auto [target, score] : ranking.rows[s]) {
      const bool could_win = score >= ranking.bars[s] || !problem.constraints.empty();
      if (could_win && proposal.decisions[s] != Decision::confirmed)
        problem.options[s].push_back({target, cost_of(score)});
    }
    problem.options[s].push_back({kOther, cost_of(ranking.bars[s])});
  }
  Labelling labelling = best_labelling(problem);
  proposal.proven_best = labelling.proven_best;
  proposal.unchecked = std::move(labelling.unchecked);
  for (size_t s = 0; s < size; ++s) {
    if (proposal.decisions[s] != Decision::confirmed && labelling.labels[s] != kOther)
      proposal.targets[s] = {labelling.labels[s]};
  }

  std::vector<float> claims(input.target->size());  // the highest score of a source whose first target it is
  for (size_t s = 0; s < size; ++s) {
    for (const int t : proposal.targets[s])
      claims[t] = proposal.decisions[s] == Decision::confirmed ? 1 : std::max(claims[t], score_of(ranking.rows[s], t));
  }
  const HardConstraints hard(problem);
  for (int s = 0; s < static_cast<int>(size); ++s) {
    std::vector<int>& targets = proposal.targets[s];
    if (proposal.decisions[s] == Decision::confirmed || targets.empty()) continue;
    const float first = score_of(ranking.rows[s], targets[0]);
    const bool sure = first >= 0.5F && ranking.sure.contains({s, targets[0]});
    proposal.decisions[s] = sure ? Decision::accept : Decision::review;
    // A further target must be half as likely as the first, and more likely than not to hold up a sure one.
    const float bar = std::max(ranking.further_target_bar, sure ? 0.5F : 0.5F * first);
    for (const auto [target, score] : ranking.rows[s]) {
      if (problem.one_to_one || score < bar) break;
      const bool both_have_better =
          logit(std::min(first, claims[target])) > logit(score) + (claims[target] == 1 ? 0.0F : 1.0F);
      if (target == targets[0] || both_have_better || !hard.allow(proposal.targets, s, target)) continue;
      targets.push_back(target);
      if (!ranking.sure.contains({s, target})) proposal.decisions[s] = Decision::review;
    }
  }
  for (const int s : input.history.own ? input.history.own->reopened : std::span<const int>())
    proposal.decisions[s] = Decision::review;
  return proposal;
}

MatchAnswer write_answer(const MatchInput& input, const MatchOptions& options, Ranking& ranking, Proposal proposal) {
  const std::vector<std::string>& paths = input.target->paths;
  MatchAnswer answer{.review = review_order(input, ranking, proposal),
                     .unfilled = unfilled_targets(input, proposal),
                     .proven_best = proposal.proven_best,
                     .unchecked = std::move(proposal.unchecked)};
  std::map<std::string_view, std::string_view> above;
  if (input.domain) {
    for (const auto& [general, specifics] : input.domain->hierarchy) {
      for (const std::string& specific : specifics) above[specific] = general;
    }
  }
  for (size_t s = 0; s < ranking.rows.size(); ++s) {
    const std::vector<int>& targets = proposal.targets[s];
    const bool confirmed = proposal.decisions[s] == Decision::confirmed;
    ElementMatch& match = answer.matches.emplace_back(ElementMatch{input.source->paths[s], proposal.decisions[s]});
    for (const int t : targets) {
      match.targets.push_back(paths[t]);
      if (match.candidates.size() < options.top_k)
        match.candidates.push_back({paths[t], confirmed ? 1 : score_of(ranking.rows[s], t)});
      if (confirmed && options.matrix) ranking.matrix[s * paths.size() + t] = 1;
    }
    for (const auto [t, score] : ranking.rows[s]) {
      if (match.candidates.size() == options.top_k) break;
      if (std::ranges::find(targets, t) == targets.end()) match.candidates.push_back({paths[t], score});
    }
    if (!above.empty() && !confirmed && match.decision != Decision::accept) {
      match.general = general_label(input, above, ranking.rows[s], ranking.bars[s]);
    }
  }
  if (options.matrix) answer.matrix = {input.source->paths, paths, std::move(ranking.matrix)};
  return answer;
}

}  // namespace mkb
