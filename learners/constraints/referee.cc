#include "learners/constraints/referee.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>

namespace mkb::labelling {
namespace {

bool lies_inside(const Outline& outline, int inner, int outer) {
  do {
    inner = outline.parents[inner];
  } while (inner > outer);
  return inner == outer;
}

}  // namespace

std::vector<Clause> clauses_of(std::span<const Constraint> constraints, const Outline& target) {
  std::vector<Clause> clauses;
  if (constraints.empty()) return clauses;
  std::unordered_map<std::string_view, int> index;
  for (int label = 0; label < std::ssize(target.paths); ++label) index.emplace(target.paths[label], label);
  for (const Constraint& constraint : constraints) {
    Clause clause{&constraint};
    for (const std::string& path : constraint.labels) {
      if (index.contains(path)) clause.labels.push_back(index.at(path));
    }
    if (clause.labels.size() == constraint.labels.size()) clauses.push_back(std::move(clause));
  }
  return clauses;
}

Referee::Referee(const LabellingProblem& problem, std::vector<Clause> clauses)
    : problem_(problem),
      clauses_(std::move(clauses)),
      clauses_on_(problem.target.parents.size()),
      takers_(problem.target.parents.size()),
      label_counts_(problem.source.parents.size()),
      samples_(problem.source_data) {
  for (int i = 0; i < std::ssize(clauses_); ++i) {
    if (clauses_[i].kind() == Constraint::Kind::contiguous) {
      for (auto& on_label : clauses_on_) on_label.push_back(i);  // any label can come between the two
    } else {
      for (const int label : clauses_[i].labels) clauses_on_[label].push_back(i);
    }
  }
}

void Referee::place(int element, int label) {
  if (label == kOther) return;
  takers_[label].push_back(element);
  ++label_counts_[element];
}

void Referee::lift(int element, int label) {
  if (label == kOther) return;
  takers_[label].pop_back();
  --label_counts_[element];
}

// Tries each way of filling the places of `tuple`, other than `role`, with takers of the clause's labels.
template <class Test>
bool Referee::any_tuple(const Clause& clause, size_t role, std::vector<int>& tuple, const Test& test, size_t next) {
  ++steps;
  if (next == role) ++next;
  if (next == tuple.size()) return test();
  return std::ranges::any_of(takers_[clause.labels[next]], [&](int taker) {
    tuple[next] = taker;
    return any_tuple(clause, role, tuple, test, next + 1);
  });
}

// A sibling between these two that has a label, or -1.
int Referee::matched_between(int a, int b) {
  for (int element = std::min(a, b) + 1; element < std::max(a, b); ++element, ++steps) {
    if (label_counts_[element] > 0 && problem_.source.parents[element] == problem_.source.parents[a]) return element;
  }
  return -1;
}

bool Referee::breaks_tuple(const Clause& clause, const std::vector<int>& tuple) {
  using enum Constraint::Kind;
  const Outline& source = problem_.source;
  switch (clause.kind()) {
    case nested:
      return !lies_inside(source, tuple[1], tuple[0]);
    case not_nested:
      return lies_inside(source, tuple[1], tuple[0]);
    case contiguous:
      return source.parents[tuple[0]] != source.parents[tuple[1]] || matched_between(tuple[0], tuple[1]) >= 0;
    case exclusive:
      return true;
    default:
      return is_about_data(clause.kind()) && samples_.verdict(clause.kind(), tuple) == Verdict::broken;
  }
}

bool Referee::breaks(const Clause& clause, int element, int label, std::vector<int>* partners) {
  const auto parents = problem_.source.parents;
  const bool contiguous = clause.kind() == Constraint::Kind::contiguous;
  const size_t role = std::ranges::find(clause.labels, label) - clause.labels.begin(), none = SIZE_MAX;
  tuple_.assign(clause.labels.size(), element);
  const auto comes_between = [&] {
    const auto [first, last] = std::minmax(tuple_[0], tuple_[1]);
    return first < element && element < last && parents[first] == parents[element] && parents[last] == parents[element];
  };
  const bool broken =
      (role < tuple_.size() && any_tuple(clause, role, tuple_, [&] { return breaks_tuple(clause, tuple_); })) ||
      (contiguous && any_tuple(clause, none, tuple_, comes_between));
  if (broken && partners != nullptr) {
    partners->insert(partners->end(), tuple_.begin(), tuple_.end());
    const bool siblings_parted = contiguous && parents[tuple_[0]] == parents[tuple_[1]] && !comes_between();
    if (siblings_parted) partners->push_back(matched_between(tuple_[0], tuple_[1]));
    std::erase(*partners, element);
  }
  return broken;
}

double Referee::penalty(int element, int label, std::vector<int>* partners) {
  if (label == kOther) return 0;
  double cost = 0;
  const auto pay = [&](double amount, int partner) {
    cost += amount;
    if (partners != nullptr && amount > 0) partners->push_back(partner);
  };
  const auto above = problem_.target.parents;
  for (int outer = above[label]; problem_.nesting_cost > 0 && outer >= 0 && cost == 0; outer = above[outer]) {
    const auto stranger = std::ranges::find_if(
        takers_[outer], [&](int taker) { return taker != element && !lies_inside(problem_.source, element, taker); });
    if (stranger != takers_[outer].end()) pay(problem_.nesting_cost, *stranger);
  }
  for (const int i : clauses_on_[label]) {
    const Clause& clause = clauses_[i];
    if (clause.kind() != Constraint::Kind::proximity || clause.labels[1] != label) continue;
    // Bounded, so that distance alone cannot outweigh any evidence.
    for (const int first : takers_[clause.labels[0]]) {
      pay(clause.weight() * (1 - 1.0 / std::max(1, std::abs(element - first))), first);
      ++steps;
    }
  }
  return cost;
}

bool Referee::unchecked(const Clause& clause) {
  if (!is_about_data(clause.kind())) return false;
  const bool unused = std::ranges::any_of(clause.labels, [&](int label) { return takers_[label].empty(); });
  if (unused) return !samples_.any_values();
  tuple_.resize(clause.labels.size());
  return any_tuple(clause, SIZE_MAX, tuple_,
                   [&] { return samples_.verdict(clause.kind(), tuple_) == Verdict::unchecked; });
}

}  // namespace mkb::labelling
