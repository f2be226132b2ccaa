#include "mkb/memory/training.h"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <numeric>

namespace mkb {
namespace {

constexpr float kGlobalShrinkage = 200;
constexpr double kTypePairsImagined = 50;
constexpr size_t kOwnGroupLinks = 5;  // a target with this many mappings is calibrated by itself
constexpr size_t kMostGroups = 24;
constexpr size_t kTrialsOfGroup = 80;
constexpr size_t kTrialElementsOfGroup = 1500;
constexpr size_t kTrialElements = 8000;
constexpr size_t kCurveTrials = 6;

// Mappings that are connected are about one subject, and only they say how well the matcher does on it.
std::vector<Links> related_links(const Corpus& corpus) {
  std::vector<const Stored*> mapped;
  uint32_t numbers = 0;
  for (const auto& [id, schema] : corpus.schemas()) {
    numbers = std::max(numbers, schema.number + 1);
    if (!schema.incoming.empty()) mapped.push_back(&schema);
  }
  std::ranges::sort(mapped, {}, [](const Stored* schema) -> const std::string& { return schema->profile->id; });
  boost::disjoint_sets_with_storage<> sets(numbers);
  for (const Stored* target : mapped) {
    for (const auto& [source, link] : target->incoming) sets.union_set(target->number, corpus.find(source)->number);
  }
  std::vector<Links> groups;
  std::map<size_t, size_t> places;
  for (const Stored* target : mapped) {
    const bool alone = target->incoming.size() >= kOwnGroupLinks && target->outgoing.empty() && target->domain;
    const auto [at, added] =
        places.try_emplace(alone ? numbers + target->number : sets.find_set(target->number), groups.size());
    if (added) groups.emplace_back();
    for (const auto& [source, link] : target->incoming) groups[at->second].push_back(link);
  }
  std::erase_if(groups, [](const Links& links) { return links.size() < 2; });
  std::ranges::stable_sort(groups, std::greater(), &Links::size);
  groups.resize(std::min(groups.size(), kMostGroups));
  return groups;
}

TypeTable fit_types(const TrainingPlan& plan) {
  TypeTable table = usual_type_table();
  for (size_t a = 0; a < kTypeCount; ++a) {
    const double most = std::ranges::max(plan.type_pairs[a]);
    for (size_t b = 0; b < kTypeCount; ++b) {
      table[a][b] =
          static_cast<float>((plan.type_pairs[a][b] + kTypePairsImagined * table[a][b]) / (most + kTypePairsImagined));
    }
  }
  return table;
}

// How the fused matcher does on a mapping that is hidden from it.
struct Trial {
  std::vector<Outcome> outcomes;
  size_t elements = 0, first_right = 0, pairs = 0;
};

Trial run_trial(const Matcher& matcher, MatchInput input) {
  const std::shared_ptr<const Link> truth = std::exchange(input.history.own, nullptr);
  const Fusion fusion = matcher.fuse(input);
  Trial trial{.pairs = truth->pairs.size()};
  std::map<int, Outcome> firsts;
  for (size_t i = 0; i < fusion.pairs().size(); ++i) {
    const Pair pair = fusion.pairs()[i];
    const Outcome outcome{fusion.log_odds()[i], fusion.sureness()[i], std::ranges::binary_search(truth->pairs, pair)};
    const bool matched = std::ranges::binary_search(truth->pairs, pair.source, {}, &Pair::source);
    if (matched || std::ranges::binary_search(truth->unmatched, pair.source) ||
        std::ranges::binary_search(truth->rejected, pair)) {
      trial.outcomes.push_back(outcome);
    }
    if (!matched) continue;
    Outcome& first = firsts.try_emplace(pair.source, outcome).first->second;
    if (outcome.log_odds > first.log_odds) first = outcome;
  }
  trial.elements = firsts.size();
  trial.first_right = std::ranges::count_if(firsts, [](const auto& first) { return first.second.right; });
  return trial;
}

// The same match, had only the first `known` of the group's mappings been there.
MatchInput with_fewer_links(MatchInput input, size_t known) {
  History& history = input.history;
  Links all = history.of_target;
  all.insert(all.end(), history.of_source.begin(), history.of_source.end());
  all.insert(all.end(), history.nearby.begin(), history.nearby.end());
  std::ranges::sort(all, {}, [](const auto& link) { return link->fingerprint; });
  if (known >= all.size()) return input;
  for (Links* links : {&history.of_target, &history.of_source, &history.nearby, &history.target_sample}) {
    std::erase_if(*links, [&](const auto& link) { return link->fingerprint >= all[known]->fingerprint; });
  }
  return input;
}

std::vector<size_t> curve_sizes(const TrainingPlan& plan) {
  if (plan.groups.empty()) return {};
  const size_t all = plan.groups[0].targets.size() - 1;
  std::vector<size_t> sizes = {0};
  for (size_t known = 1; 2 * known <= all && sizes.size() < 4; known *= 3) sizes.push_back(known);
  sizes.push_back(all);
  return sizes;
}

}  // namespace

TrainingPlan plan_training(const Corpus& corpus) {
  TrainingPlan plan;
  for (const auto& [id, schema] : corpus.schemas()) {
    for (const auto& [element, ensemble] : schema.ensembles) {
      plan.lessons.add(ensemble.lesson, 1);
      for (const Place partner : ensemble.partners) {
        const Type other = partner.schema->profile->profiles[partner.element]->type;
        ++plan.type_pairs[static_cast<size_t>(schema.profile->profiles[element]->type)][static_cast<size_t>(other)];
      }
    }
  }
  std::vector<Links> groups = related_links(corpus);
  for (Links& links : groups) {
    TrainingPlan::Group& group = plan.groups.emplace_back();
    std::ranges::stable_sort(links, {}, [](const auto& link) { return link->fingerprint; });
    size_t elements = 0;
    for (const auto& link : links) {
      group.targets.push_back(hash_text(link->target->id));
      if (group.trials.size() == kTrialsOfGroup ||
          elements > std::min(kTrialElementsOfGroup, kTrialElements / groups.size()))
        continue;
      group.trials.push_back(gather_input(corpus, link->source, link->target));
      elements += link->source->size();
    }
  }
  return plan;
}

std::optional<Training> run_training(const TrainingPlan& plan, const Matcher& matcher, const Progress& progress) {
  Training training{.weights = plan.lessons.weights(usual_meta_weights(), kGlobalShrinkage), .types = fit_types(plan)};
  const std::vector<size_t> sizes = curve_sizes(plan);
  const size_t curve_trials = sizes.empty() ? 0 : std::min(kCurveTrials, plan.groups[0].trials.size());
  size_t steps = 1 + sizes.size() * curve_trials;
  for (const TrainingPlan::Group& group : plan.groups) steps += group.trials.size();
  size_t done = 0;
  const auto go_on = [&] { return !progress || progress(static_cast<double>(done++) / static_cast<double>(steps)); };

  std::vector<Trial> with_all;
  for (const TrainingPlan::Group& group : plan.groups) {
    std::vector<Outcome> outcomes;
    for (const MatchInput& input : group.trials) {
      if (!go_on()) return {};
      const Trial trial = run_trial(matcher, input);
      std::ranges::copy(trial.outcomes, std::back_inserter(outcomes));
      if (with_all.size() < curve_trials) with_all.push_back(trial);
    }
    for (const uint64_t target : group.targets) training.calibrated[target] = training.calibrations.size();
    training.calibrations.push_back(matcher.model().calibrations[1].updated(outcomes));
  }
  for (const size_t known : sizes) {
    const Calibration& calibration =
        known == sizes.back() ? training.calibrations[0] : matcher.model().calibrations[std::min<size_t>(known, 1)];
    const float gate = calibration.gate(MatchOptions().precision);
    AccuracyPoint& point = training.accuracy.emplace_back(AccuracyPoint{.mappings = known});
    double pairs = 0;
    for (size_t i = 0; i < curve_trials; ++i) {
      if (!go_on()) return {};
      const Trial trial =
          known == sizes.back() ? with_all[i] : run_trial(matcher, with_fewer_links(plan.groups[0].trials[i], known));
      point.elements += trial.elements;
      point.top1 += static_cast<double>(trial.first_right);
      pairs += static_cast<double>(trial.pairs);
      for (const Outcome& outcome : trial.outcomes) point.accepted += outcome.right && outcome.sureness >= gate ? 1 : 0;
    }
    point.top1 /= std::max(1.0, static_cast<double>(point.elements));
    point.accepted /= std::max(1.0, pairs);
  }
  return go_on() ? std::optional(std::move(training)) : std::nullopt;
}

}  // namespace mkb
