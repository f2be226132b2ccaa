#include "mkb/memory/training.h"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <numeric>

#include "learners/fusion/adaptation.h"

namespace mkb {
namespace {

constexpr float kGlobalShrinkage = 200;
constexpr double kTypePairsImagined = 50;
constexpr size_t kOwnGroupLinks = 5;  // a target with this many mappings is calibrated by itself
constexpr size_t kMostGroups = 24;
constexpr size_t kTrialsOfGroup = 80;
constexpr size_t kTrialElementsOfGroup = 1500;
constexpr size_t kTrialElements = 8000;
constexpr size_t kMostTrialCells = 25'000'000;
constexpr size_t kWarmedTargets = 12;
constexpr size_t kCurveTrials = 6;
// Trials with look-alikes share their schemas, as two new schemas do not, so they are believed less.
constexpr std::array<float, kFootingCount> kShippedPairs = {30, 30, 120};
constexpr float kNearnessMargin = 0.9F;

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
    for (const auto& [key, copies] : target->copies) {
      if (const auto& link = copies.begin()->second; link->target == target->profile)
        groups[at->second].push_back(link);
    }
  }
  std::erase_if(groups, [](const Links& links) { return links.size() < 2; });
  std::ranges::stable_sort(groups, std::greater(), &Links::size);
  groups.resize(std::min(groups.size(), kMostGroups));
  return groups;
}

std::vector<MatchInput> busiest_targets(const Corpus& corpus) {
  std::vector<const Stored*> targets;
  for (const auto& [id, schema] : corpus.schemas()) {
    if (schema.copies.size() > 1) targets.push_back(&schema);
  }
  const auto busiest = std::span(targets).first(std::min(targets.size(), kWarmedTargets));
  std::ranges::partial_sort(targets, targets.begin() + std::ssize(busiest), std::greater(),
                            [](const Stored* schema) { return schema->copies.size(); });
  std::vector<MatchInput> inputs;
  for (const Stored* target : busiest)
    inputs.push_back(gather_input(corpus, target->profile, target->profile, AsNew::source));
  return inputs;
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

std::optional<Footing> footing_of(const History& history) {
  if (!history.of_target.empty()) return history.of_source.empty() ? kTargetMapped : kBothMapped;
  return history.of_source.empty() ? std::optional(kLookAlikesMapped) : std::nullopt;
}

TrainingPlan::Group plan_group(const Corpus& corpus, Links links, size_t most_elements) {
  TrainingPlan::Group group;
  std::ranges::stable_sort(links, {}, [](const auto& link) { return link->fingerprint; });
  // Mappings that all lead to one schema say nothing of how two new ones match.
  const bool one_target =
      std::ranges::all_of(links, [&](const auto& link) { return link->target == links[0]->target; });
  size_t taken = 0;
  size_t elements = 0;
  for (const auto& link : links) {
    group.targets.push_back(hash_text(link->target->id));
    const bool too_large = link->source->paths.size() * link->target->paths.size() > kMostTrialCells;
    if (taken == kTrialsOfGroup || elements > most_elements || too_large) continue;
    ++taken;
    elements += link->source->size();
    const auto is_copy = [&](const auto& other) { return other->fingerprint == link->fingerprint; };
    for (const auto& [footing, as_new] :
         {std::pair(kBothMapped, AsNew::neither), {kTargetMapped, AsNew::source}, {kLookAlikesMapped, AsNew::both}}) {
      if (one_target && footing != kTargetMapped) continue;
      MatchInput input = gather_input(corpus, link->source, link->target, as_new);
      // A trial would only find a copy of its answer.
      std::erase_if(input.history.of_target, is_copy);
      std::erase_if(input.history.target_sample, is_copy);
      if (footing_of(input.history) == footing) group.trials[footing].push_back(std::move(input));
    }
  }
  return group;
}

// The fused matcher's view of a mapping that is hidden from it.
Trial run_trial(const Matcher& matcher, MatchInput input) {
  const std::shared_ptr<const Link> answer = std::exchange(input.history.own, nullptr);
  return {matcher.fuse(input), *answer};
}

// None if it was cancelled.
std::optional<Subject> learn_subject(const TrainingPlan::Group& group, const Matcher& matcher,
                                     const std::function<bool()>& go_on) {
  Subject subject;
  for (size_t footing = 0; footing < kFootingCount; ++footing) {
    std::vector<Trial> trials;
    for (const MatchInput& input : group.trials[footing]) {
      if (!go_on()) return {};
      trials.push_back(run_trial(matcher, input));
      const float nearness =
          input.history.nearby.empty() ? affinity(input.source->topic, input.target->topic) : input.history.nearness;
      if (footing == kLookAlikesMapped)
        subject.least_nearness = std::min(subject.least_nearness, kNearnessMargin * nearness);
    }
    if (trials.size() >= 2)
      subject.calibrations[footing] =
          adapt(matcher.model().calibration(group.trials[footing][0].history), kShippedPairs[footing], trials);
  }
  return subject;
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

// The trials of the largest group that show how accuracy grows, and the numbers of known mappings to show it for.
struct Curve {
  std::span<const MatchInput> trials;
  std::vector<size_t> sizes;

  explicit Curve(const TrainingPlan& plan) {
    if (plan.groups.empty()) return;
    const auto& most = *std::ranges::max_element(plan.groups[0].trials, {}, &std::vector<MatchInput>::size);
    trials = std::span(most).first(std::min(kCurveTrials, most.size()));
    if (trials.empty()) return;
    const size_t all = plan.groups[0].targets.size() - 1;
    sizes = {0};
    for (size_t known = 1; 2 * known <= all && sizes.size() < 4; known *= 3) sizes.push_back(known);
    sizes.push_back(all);
  }
};

// With the shipped calibrations, since the store's own have seen these answers. None if it was cancelled.
std::optional<AccuracyPoint> measure_accuracy(const Curve& curve, size_t known, const Matcher& matcher,
                                              const std::function<bool()>& go_on) {
  AccuracyPoint point{.mappings = known};
  double pairs = 0;
  for (const MatchInput& whole : curve.trials) {
    if (!go_on()) return {};
    const MatchInput input = known == curve.sizes.back() ? whole : with_fewer_links(whole, known);
    const auto [fusion, truths] = run_trial(matcher, input);
    const Calibration& calibration = matcher.model().calibration(input.history);
    const float gate = calibration.record.gate(MatchOptions().precision);
    const std::vector<float> log_odds = fusion.log_odds(calibration);
    const std::vector<float> sureness = fusion.sureness(log_odds);
    std::map<int, size_t> firsts;
    for (size_t i = 0; i < truths.size(); ++i) {
      const int source = fusion.pairs()[i].source;
      if (!std::ranges::binary_search(input.history.own->pairs, source, {}, &Pair::source)) continue;
      size_t& first = firsts.try_emplace(source, i).first->second;
      if (log_odds[i] > log_odds[first]) first = i;
      point.accepted += truths[i] == 1 && sureness[i] >= gate ? 1 : 0;
    }
    for (const auto& [source, first] : firsts) point.top1 += truths[first];
    point.elements += firsts.size();
    pairs += static_cast<double>(input.history.own->pairs.size());
  }
  point.top1 /= std::max(1.0, static_cast<double>(point.elements));
  point.accepted /= std::max(1.0, pairs);
  return point;
}

}  // namespace

const Calibration* Training::calibration(const MatchInput& input) const {
  const History& history = input.history;
  const std::optional<Footing> footing = footing_of(history);
  if (!footing || (footing == kLookAlikesMapped && history.nearby.empty())) return nullptr;
  const bool by_look_alikes = footing == kLookAlikesMapped;
  const auto found = subject_of.find(hash_text((by_look_alikes ? history.nearby[0]->target : input.target)->id));
  if (found == subject_of.end()) return nullptr;
  const Subject& subject = subjects[found->second];
  const std::optional<Calibration>& own = subject.calibrations[*footing];
  return own && (!by_look_alikes || history.nearness >= subject.least_nearness) ? &*own : nullptr;
}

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
  plan.busiest = busiest_targets(corpus);
  std::vector<Links> groups = related_links(corpus);
  for (Links& links : groups)
    plan.groups.push_back(
        plan_group(corpus, std::move(links), std::min(kTrialElementsOfGroup, kTrialElements / groups.size())));
  return plan;
}

std::optional<Training> run_training(const TrainingPlan& plan, const Matcher& matcher, const Progress& progress) {
  Training training{.weights = plan.lessons.weights(usual_meta_weights(), kGlobalShrinkage), .types = fit_types(plan)};
  const Curve curve(plan);
  size_t steps = 1 + plan.busiest.size() + curve.sizes.size() * curve.trials.size();
  for (const TrainingPlan::Group& group : plan.groups) {
    for (const auto& trials : group.trials) steps += trials.size();
  }
  size_t done = 0;
  const auto go_on = [&] { return !progress || progress(static_cast<double>(done++) / static_cast<double>(steps)); };

  for (const TrainingPlan::Group& group : plan.groups) {
    std::optional<Subject> subject = learn_subject(group, matcher, go_on);
    if (!subject) return {};
    for (const uint64_t target : group.targets) training.subject_of[target] = training.subjects.size();
    training.subjects.push_back(std::move(*subject));
  }
  for (const size_t known : curve.sizes) {
    const std::optional<AccuracyPoint> point = measure_accuracy(curve, known, matcher, go_on);
    if (!point) return {};
    training.accuracy.push_back(*point);
  }
  for (const MatchInput& input : plan.busiest) {
    if (!go_on()) return {};
    matcher.warm_up(input);
  }
  return go_on() ? std::optional(std::move(training)) : std::nullopt;
}

}  // namespace mkb
