#include "learners/matchers/matcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "learners/blocks.h"
#include "learners/fusion/evidence.h"
#include "learners/matchers/precedent.h"
#include "learners/matchers/proposal.h"
#include "learners/matchers/reasons.h"
#include "schema/error.h"

namespace mkb {
namespace {

constexpr float kPrecedentScore = 0.99F;
constexpr float kCarriedScore = 0.8F;
constexpr float kMutualBar = 0.25F;
constexpr size_t kMostExplained = 100'000;

void rank_as_the_paper(const MatchInput& input, const Learnt& learnt, const MatchOptions& options, Ranking& ranking) {
  const Interpretations& seen = learnt.interpretations;
  const bool interpret = options.method != Method::basic && !seen.dimensions.empty();
  const InterpretationIndex index(seen.targets, options.measure);
  const std::vector<Item> sources = input.source->items();
  const std::vector<Item> targets = input.target->items();
  for_each_block(sources.size(), targets.size(), [&](int first, int count) {
    Scores scores = interpret ? index.similarities(std::span(seen.sources).subspan(first, count))
                              : Scores::Zero(count, input.target->size());
    if (options.method != Method::mkb) {
      const auto run = std::span(sources).subspan(first, count);
      const Scores forth =
          beliefs(learnt.weights, predict_all({.items = targets, .background = sources, .types = input.types}, run));
      const Scores back =
          beliefs(learnt.weights, predict_all({.items = run, .background = targets, .types = input.types}, targets));
      scores = (scores + (forth + back.transpose()) / 2) / (interpret ? 2 : 1);
    }
    ranking.take(first, std::move(scores));
  });
  if (options.method == Method::mkb) std::ranges::fill(ranking.bars, 0.1F);
  if (!interpret) return;
  ranking.explain = [&seen](Pair pair, Explanation& explanation) {
    std::vector<Support> shared;
    for_each_shared(seen.sources[pair.source], seen.targets[pair.target], [&](uint32_t dimension, float product) {
      const auto& [schema, element] = seen.dimensions[dimension];
      shared.push_back({schema->id, schema->paths[element], product});
    });
    std::ranges::stable_sort(shared, std::greater(), &Support::score);
    if (explanation.support.empty())
      explanation.support.assign(shared.begin(), shared.begin() + std::min<ptrdiff_t>(3, std::ssize(shared)));
  };
}

std::vector<Recognition> recognitions(const MatchInput& input, const Learnt& learnt) {
  const auto data = input.domain && !input.domain->recognisers.empty() ? learnt.source_data() : nullptr;
  return data && !data->masked ? recognise(*input.domain, *input.target, *data) : std::vector<Recognition>();
}

LearnerChoice chosen_learners(const MatchOptions& options) {
  LearnerChoice chosen;
  for (const std::string& name : options.learners) {
    const auto* found = std::ranges::find(learners(), name, &Learner::name);
    if (found == learners().end()) throw Error(Fault::invalid, fmt::format("There is no learner \"{}\".", name));
    chosen.set(found - learners().begin());
  }
  return chosen.any() ? chosen : ~chosen;
}

void rank_as_lsd(const MatchInput& input, const Learnt& learnt, const Stacking& stacking, Ranking& ranking) {
  const std::vector<Recognition> recognised = recognitions(input, learnt);
  predict_labels(input, stacking, learnt.source_data().get(), [&](int element, Scores scores) {
    for (const auto& [pair, share] :
         std::ranges::equal_range(recognised, element, {}, [](const Recognition& one) { return one.pair.source; })) {
      // A recogniser's word counts for a little more than all the learners' together, for or against.
      float& score = scores(0, pair.target);
      score = score * (0.4F + 0.6F * share) + 1.2F * share * share;
    }
    ranking.take(element, scores.colwise() / scores.rowwise().sum().max(1e-20F));
  });
  ranking.repeat_cost = ranking.crowd_cost = 1.2F;
  ranking.nesting_cost = 0.3F;
}

// The score down to which proposing pairs raises the expected F1. That is half of the best F1 if the probabilities are
// exact; a little less does better on new domains.
float best_f1_bar(std::vector<float> probabilities) {
  const float expected_pairs = std::reduce(probabilities.begin(), probabilities.end());
  std::erase_if(probabilities, [](float p) { return p < 0.1F; });
  std::ranges::sort(probabilities, std::greater());
  float right = 0;
  float best = 0;
  for (size_t i = 0; i < probabilities.size(); ++i) {
    right += probabilities[i];
    best = std::max(best, 2 * right / (static_cast<float>(i + 1) + expected_pairs));
  }
  return std::max(0.44F * best, 0.15F);
}

// Where each of two elements is the other's best, "nothing fits" would hide a fair guess. Proposing it costs no F1.
void lower_bars_of_mutual_bests(int target_count, Ranking& ranking) {
  std::vector<float> claims(target_count);
  for (const std::vector<Scored>& row : ranking.rows) {
    for (const auto [target, score] : row) claims[target] = std::max(claims[target], score);
  }
  for (size_t s = 0; const std::vector<Scored>& row : ranking.rows) {
    float& bar = ranking.bars[s++];
    if (!row.empty() && row[0].score == claims[row[0].target]) bar = std::min(bar, kMutualBar);
  }
}

void rank_by_fusion(const MatchInput& input, const Learnt& learnt, const Calibration& calibration, double precision,
                    Fusion fusion, Ranking& ranking) {
  const float gate = calibration.record.gate(precision);
  const std::vector<float> log_odds = fusion.log_odds(calibration);
  const std::vector<float> sureness = fusion.sureness(log_odds);
  std::vector<std::map<int, float>> rows(input.source->size());
  for (size_t i = 0; i < fusion.pairs().size(); ++i) {
    rows[fusion.pairs()[i].source][fusion.pairs()[i].target] = sigmoid(log_odds[i]);
    if (sureness[i] >= gate) ranking.sure.insert(fusion.pairs()[i]);
  }
  for (const auto& [pair, share] : recognitions(input, learnt)) {
    float& score = rows[pair.source][pair.target];
    score = sigmoid(logit(std::max(score, 0.02F * share)) + 5.5F * share - 1.5F);
    if (share < 0.5F) ranking.sure.erase(pair);
  }
  for (const auto& [s, targets] : precedents(input)) {
    for (auto& [t, score] : rows[s]) {
      if (std::ranges::count(targets, t) == 0) score *= 0.1F;
    }
    for (const int t : targets) {
      rows[s][t] = std::max(kPrecedentScore, rows[s][t]);
      if (precision <= kPrecedentScore) ranking.sure.insert({s, t});
    }
  }
  std::set<Pair> carried;
  if (input.history.own) carried.insert(input.history.own->carried.begin(), input.history.own->carried.end());
  for (const auto [s, t] : carried) {
    for (auto& [other, score] : rows[s]) score *= carried.contains({s, other}) ? 1 : 1 - kCarriedScore;
    rows[s][t] = std::max(rows[s][t], kCarriedScore);
    ranking.sure.erase({s, t});
  }
  std::vector<float> all;
  for (int s = 0; s < input.source->size(); ++s) {
    Scores row = Scores::Zero(1, input.target->size());
    for (const auto& [t, score] : rows[s]) all.push_back(row(0, t) = std::min(score, 1.0F));
    ranking.take(s, std::move(row));
  }
  ranking.further_target_bar = best_f1_bar(std::move(all));
  std::ranges::fill(ranking.bars, ranking.further_target_bar);
  lower_bars_of_mutual_bests(input.target->size(), ranking);
  ranking.repeat_cost = 0.6F;
  ranking.crowd_cost = 3;
  ranking.explain = [&calibration, fusion = std::move(fusion), carried = std::move(carried)](Pair pair,
                                                                                             Explanation& explanation) {
    explanation.evidence = fusion.shares(pair, calibration);
    if (carried.contains(pair)) explanation.reason = "this was confirmed before the element was renamed or moved";
  };
}

void check_request(const MatchInput& input, const MatchOptions& options) {
  const size_t cells = input.source->paths.size() * input.target->paths.size();
  const size_t candidates = input.source->paths.size() * std::min(options.top_k, input.target->paths.size());
  if ((options.matrix ? cells : candidates) > kMaxMatrixCells) {
    throw Error(Fault::too_large, fmt::format("The answer would hold more than {} scores. Leave out the matrix, lower "
                                              "top_k, or pick a part of a schema with root=.",
                                              kMaxMatrixCells));
  }
  if (options.explain && candidates > kMostExplained) {
    throw Error(Fault::too_large,
                fmt::format("At most {} candidates can be explained at once. Lower top_k.", kMostExplained));
  }
  if (options.method == Method::lsd && !input.domain) {
    throw Error(Fault::invalid,
                "The method lsd needs a target that is a domain. Store the target and make it one "
                "(PUT /v1/domains/{id}, or mkb domain), or use another method.");
  }
  if (input.source->size() == 0 || input.target->size() == 0) {
    throw Error(Fault::invalid, "One of the two schemas has no elements, so there is nothing to match.");
  }
  check_constraints(options.constraints, {input.target->paths, input.target->parents});
}

}  // namespace

Fusion Matcher::fuse(const MatchInput& input) const {
  return {model_, gather_evidence(input, encoder_.get(), stackings_), input};
}

MatchAnswer Matcher::match(const MatchInput& input, const Learnt& learnt, const MatchOptions& options) const {
  check_request(input, options);
  LabellingProblem problem{.one_to_one = options.one_to_one, .source_data = learnt.source_data};
  if (options.constrained) {
    if (input.domain) problem.constraints = input.domain->constraints;
    std::ranges::copy(options.constraints, std::back_inserter(problem.constraints));
  }
  std::set<std::string_view> labels;
  for (const Constraint& constraint : problem.constraints) {
    if (constraint.min > 0) labels.insert(constraint.labels.begin(), constraint.labels.end());
  }
  std::set<int> demanded;
  for (int t = 0; t < input.target->size(); ++t) {
    if (labels.contains(input.target->paths[t])) demanded.insert(t);
  }

  Ranking ranking(input, options, std::move(demanded));
  if (options.method == Method::automatic) {
    const Calibration& calibration =
        learnt.calibration != nullptr ? *learnt.calibration : model_.calibration(input.history);
    rank_by_fusion(input, learnt, calibration, options.precision, fuse(input), ranking);
  } else if (options.method == Method::lsd) {
    rank_as_lsd(input, learnt, *stackings_.get(input, chosen_learners(options)), ranking);
  } else {
    rank_as_the_paper(input, learnt, options, ranking);
  }
  if (!options.constrained) ranking.repeat_cost = ranking.nesting_cost = 0;
  MatchAnswer answer = write_answer(input, options, ranking, propose(input, ranking, std::move(problem)));
  if (options.explain) explain_answer(input, ranking, answer);
  return answer;
}

}  // namespace mkb
