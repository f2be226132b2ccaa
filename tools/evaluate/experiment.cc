#include "tools/evaluate/experiment.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "schema/error.h"
#include "schema/types.h"

namespace mkb {
namespace {

constexpr size_t kRanksJudged = 20;

std::shared_ptr<const Schema> with_samples(const std::shared_ptr<const Schema>& schema, size_t samples) {
  if (samples >= kMaxSamples) return schema;
  Schema cut = *schema;
  for (Element& element : cut.elements) {
    if (element.values.size() <= samples) continue;
    element.type = Type::unknown;  // it may have come from the values that go
    element.values.resize(samples);
    element.records.resize(std::min(element.records.size(), samples));
  }
  infer_types(cut);
  return std::make_shared<const Schema>(std::move(cut));
}

std::vector<std::string> true_targets(const Mapping& task, const std::string& source) {
  std::vector<std::string> targets;
  for (auto at = task.correspondences.lower_bound({source, ""});
       at != task.correspondences.end() && at->source == source; ++at) {
    targets.push_back(at->target);
  }
  return targets;
}

// Leaves out of the answer the elements that are not judged.
void keep_judged(const Suite& suite, const Mapping& task, MatchAnswer& answer) {
  std::set<std::string_view> skipped_sources;
  std::set<std::string_view> skipped_targets;
  for (const Element& element : suite.schemas.at(task.source)->elements) {
    const bool decided =
        !element.holds_value() || task.unmatched.contains(element.path) || !true_targets(task, element.path).empty();
    if (!decided || (!element.leaf && !suite.judges_inner_elements)) skipped_sources.insert(element.path);
  }
  for (const Element& element : suite.schemas.at(task.target)->elements) {
    if (!element.leaf && !suite.judges_inner_elements) skipped_targets.insert(element.path);
  }
  std::erase_if(answer.matches, [&](const ElementMatch& match) { return skipped_sources.contains(match.source); });
  for (ElementMatch& match : answer.matches) {
    std::erase_if(match.targets, [&](const std::string& target) { return skipped_targets.contains(target); });
    std::erase_if(match.candidates,
                  [&](const Candidate& candidate) { return skipped_targets.contains(candidate.target); });
  }
}

// Adds one task to the sums, and returns the source elements whose first candidate is right.
std::set<std::string> add_task(const Mapping& task, const MatchAnswer& answer, Figures& sums) {
  std::set<std::string> right_first;
  double matchable = 0;
  double ranks = 0;
  double proposed = 0;
  double right = 0;
  for (const ElementMatch& match : answer.matches) {
    const auto is_true = [&](const std::string& target) {
      return task.correspondences.contains({match.source, target});
    };
    const auto hits = static_cast<double>(std::ranges::count_if(match.targets, is_true));
    proposed += static_cast<double>(match.targets.size());
    right += hits;
    if (match.decision == Decision::accept) {
      sums.accepted += static_cast<double>(match.targets.size());
      sums.accepted_right += hits;
    }
    matchable += true_targets(task, match.source).empty() ? 0 : 1;
    const auto found = std::ranges::find_if(match.candidates, is_true, &Candidate::target);
    if (found == match.candidates.end()) continue;
    ranks += 1 / static_cast<double>(found - match.candidates.begin() + 1);
    if (found == match.candidates.begin()) right_first.insert(match.source);
  }
  ++sums.tasks;
  sums.elements += static_cast<double>(answer.matches.size());
  sums.top1 += static_cast<double>(right_first.size()) / matchable;
  sums.mrr += ranks / matchable;
  sums.f1 += 2 * right / (proposed + static_cast<double>(task.correspondences.size()));
  return right_first;
}

double count_missing(const std::set<std::string>& these, const std::set<std::string>& from) {
  return static_cast<double>(
      std::ranges::count_if(these, [&](const std::string& path) { return !from.contains(path); }));
}

}  // namespace

Laboratory::Laboratory(const ModelOptions& models)
    : memory_(models, [this](const std::string& id, uint32_t) { return held_.at(id); }) {}

// Makes the memory hold the split's known mappings, their schemas, the test's two schemas, and nothing else.
void Laboratory::hold(const Suite& suite, const Variant& variant, const Split& split, const Mapping& test) {
  std::set<std::string> wanted = {test.source, test.target};
  for (const Mapping* task : split.known) wanted.insert({task->source, task->target});
  FactChange change;
  for (const auto& [id, schema] : held_) {
    if (!wanted.contains(id)) change.removed_schemas.push_back(id);
  }
  for (const std::string& id : change.removed_schemas) held_.erase(id);
  std::set<std::string> fresh;
  for (const std::string& id : wanted) {
    const std::pair whole(suite.schemas.at(id), variant.samples);
    if (std::exchange(wholes_[id], whole) == whole && held_.contains(id)) continue;
    fresh.insert(id);
    change.schemas.push_back(held_[id] = with_samples(whole.first, variant.samples));
  }
  if (suite.domains.contains(test.target)) {
    Domain& domain = change.domains.emplace_back(test.target, suite.domains.at(test.target)).second;
    if (variant.withhold != nullptr) variant.withhold(domain);
  }
  const auto told = std::lround(variant.mapping_share * static_cast<double>(split.known.size()));
  const std::set<const Mapping*> known(split.known.begin(), split.known.begin() + told);
  for (const Mapping* task : known_) {
    if (!known.contains(task)) change.removed_mappings.emplace_back(task->source, task->target);
  }
  for (const Mapping* task : known) {
    if (!known_.contains(task) || fresh.contains(task->source) || fresh.contains(task->target))
      change.mappings.push_back({*task});
  }
  known_ = known;
  memory_.commit(memory_.prepare(std::move(change)));
}

MatchAnswer Laboratory::judged_answer(const Suite& suite, const Mapping& task, const MatchOptions& options) const try {
  MatchAnswer answer = memory_.match(task.source, task.target, options);
  keep_judged(suite, task, answer);
  return answer;
} catch (const Error& error) {
  throw Error(error.fault(), fmt::format("Matching {} onto {}: {}", task.source, task.target, error.what()));
}

// As in the LSD paper: the first wrong label is put right, those before it stand, and the source is matched again.
size_t Laboratory::count_corrections(const Suite& suite, const Mapping& task, const MatchOptions& options) {
  Mapping decided{task.source, task.target};
  size_t corrections = 0;
  for (bool wrong = true; wrong; corrections += wrong ? 1 : 0) {
    const MatchAnswer answer = judged_answer(suite, task, options);
    wrong = false;
    for (auto match = answer.matches.begin(); match != answer.matches.end() && !wrong; ++match) {
      const std::vector<std::string> truth = true_targets(task, match->source);
      wrong = match->targets.empty() ? !truth.empty() : std::ranges::count(truth, match->targets[0]) == 0;
      for (const std::string& target : truth) decided.correspondences.insert({match->source, target});
      if (truth.empty()) decided.unmatched.insert(match->source);
    }
    memory_.commit(memory_.prepare({.mappings = {{decided}}}));
  }
  memory_.commit(memory_.prepare({.removed_mappings = {{task.source, task.target}}}));
  return corrections;
}

std::vector<Figures> Laboratory::measure(const Suite& suite, const std::string& protocol,
                                         const std::vector<Variant>& variants, size_t most_splits,
                                         const Progress& progress) {
  const std::vector<Split> splits = splits_of(suite, protocol, most_splits);
  std::vector<Figures> all(variants.size());
  double true_pairs = 0;
  for (size_t done = 0; const Split& split : splits) {
    std::map<const Mapping*, std::set<std::string>> first_variants;
    for (size_t v = 0; v < variants.size(); ++v) {
      MatchOptions options = variants[v].options;
      options.top_k = kRanksJudged;
      for (const Mapping* task : split.tests) {
        if (task->correspondences.empty() || (options.method == Method::lsd && !suite.domains.contains(task->target)))
          continue;
        hold(suite, variants[v], split, *task);
        const std::set<std::string> right = add_task(*task, judged_answer(suite, *task, options), all[v]);
        const std::set<std::string>& baseline = first_variants.try_emplace(task, right).first->second;
        all[v].gained += count_missing(right, baseline);
        all[v].lost += count_missing(baseline, right);
        if (variants[v].corrects) all[v].corrections += static_cast<double>(count_corrections(suite, *task, options));
        if (v == 0) true_pairs += static_cast<double>(task->correspondences.size());
      }
      if (progress) progress(static_cast<double>(++done) / static_cast<double>(splits.size() * variants.size()));
    }
  }
  FactChange clearing;
  for (const auto& [id, schema] : std::exchange(held_, {})) clearing.removed_schemas.push_back(id);
  memory_.commit(memory_.prepare(std::move(clearing)));
  known_.clear();
  wholes_.clear();

  for (Figures& figures : all) {
    for (double* sum : {&figures.top1, &figures.mrr, &figures.f1, &figures.gained, &figures.lost, &figures.elements,
                        &figures.corrections}) {
      *sum /= std::max(1.0, static_cast<double>(figures.tasks));
    }
    for (double* sum : {&figures.accepted, &figures.accepted_right}) *sum /= std::max(1.0, true_pairs);
  }
  return all;
}

}  // namespace mkb
