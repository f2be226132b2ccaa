#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <unordered_map>

#include "learners/constraints/handler.h"
#include "learners/constraints/referee.h"

namespace mkb::labelling {
namespace {

constexpr int kLeastTests = 3;          // sources that must have put a constraint to the test
constexpr int kLeastSourcesForMin = 5;  // a minimum refuses whole sources, so it needs more
constexpr size_t kLeastKeyValues = 20;  // fewer are often distinct by chance

// One confirmed mapping, by index.
struct Example {
  std::shared_ptr<const Schema> schema;
  std::vector<int> parents;
  std::map<int, std::vector<int>> takers;  // by label
};

std::unordered_map<std::string_view, int> index_paths(const Schema& schema) {
  std::unordered_map<std::string_view, int> index;
  for (int i = 0; i < std::ssize(schema.elements); ++i) index.emplace(schema.elements[i].path, i);
  return index;
}

std::vector<int> parents_in(const Schema& schema) {
  std::vector<int> parents(schema.elements.size());
  std::ranges::transform(schema.elements, parents.begin(), &Element::parent);
  return parents;
}

Example example_of(const MappedSource& source, const std::unordered_map<std::string_view, int>& labels) {
  Example example{source.schema, parents_in(*source.schema)};
  const auto elements = index_paths(*source.schema);
  for (const auto& [from, to] : source.mapping.correspondences) {
    if (elements.contains(from) && labels.contains(to)) example.takers[labels.at(to)].push_back(elements.at(from));
  }
  return example;
}

using Candidate = std::pair<Constraint::Kind, std::vector<int>>;

// The constraints for which this example is evidence, if it keeps them.
std::set<Candidate> candidates_from(const Example& example, const Schema& target) {
  using enum Constraint::Kind;
  std::set<Candidate> candidates;
  Samples samples([&] { return example.schema; });
  std::map<int, int> labels;  // by element
  for (const auto& [label, takers] : example.takers) {
    const Element& element = example.schema->elements[takers[0]];
    candidates.insert({frequency, {label}});
    if (samples.verdict(textual, {takers[0]}) == Verdict::broken) candidates.insert({numeric, {label}});
    if (element.type == Type::string && samples.verdict(numeric, {takers[0]}) == Verdict::broken)
      candidates.insert({textual, {label}});
    if (element.values.size() >= kLeastKeyValues && !example.schema->masked) candidates.insert({key, {label}});
    const int outer = target.elements[label].parent;
    if (example.takers.contains(outer)) candidates.insert({nested, {outer, label}});
    labels[takers[0]] = label;
  }
  for (const auto& [element, label] : labels) {
    const auto next = labels.find(element + 1);
    if (next != labels.end())
      candidates.insert({contiguous, {std::min(label, next->second), std::max(label, next->second)}});
  }
  return candidates;
}

// Drops the clauses that this example breaks.
void put_to_test(const Example& example, std::span<const int> target_parents, std::vector<Clause>& clauses) {
  LabellingProblem problem{{{}, example.parents}, {{}, target_parents}};
  problem.source_data = [&] { return example.schema; };
  Referee referee(problem, {});
  for (const auto& [label, takers] : example.takers) {
    for (const int taker : takers) referee.place(taker, label);
  }
  std::erase_if(clauses, [&](const Clause& clause) {
    const int label = clause.labels[0];
    if (clause.kind() == Constraint::Kind::frequency) return referee.takers(label).size() > 1;
    return std::ranges::any_of(referee.takers(label), [&](int taker) { return referee.breaks(clause, taker, label); });
  });
}

}  // namespace
}  // namespace mkb::labelling

std::vector<mkb::Constraint> mkb::suggest_constraints(const Schema& target, std::span<const MappedSource> sources) {
  using namespace labelling;
  const auto labels = index_paths(target);
  std::vector<Example> examples;
  std::map<Candidate, int> tests;
  for (const MappedSource& source : sources) {
    examples.push_back(example_of(source, labels));
    for (const Candidate& candidate : candidates_from(examples.back(), target)) ++tests[candidate];
  }

  std::vector<Constraint> candidates;
  candidates.reserve(tests.size());  // the clauses point into it
  std::vector<Clause> clauses;
  for (const auto& [candidate, count] : tests) {
    if (count < kLeastTests) continue;
    Constraint& constraint = candidates.emplace_back(Constraint{candidate.first});
    for (const int label : candidate.second) constraint.labels.push_back(target.elements[label].path);
    if (constraint.kind == Constraint::Kind::frequency) {
      constraint.min = count == std::ssize(sources) && count >= kLeastSourcesForMin ? 1 : 0;
      constraint.max = 1;
    }
    clauses.push_back({&constraint, candidate.second});
  }
  const std::vector<int> target_parents = parents_in(target);
  for (const Example& example : examples) put_to_test(example, target_parents, clauses);

  std::vector<Constraint> kept(clauses.size());
  std::ranges::transform(clauses, kept.begin(), [](const Clause& clause) { return *clause.constraint; });
  return kept;
}
