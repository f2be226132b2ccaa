// Compares the handler with trying every labelling, under a plain restatement of what each constraint means.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "schema/error.h"
#include "tests/constraints/cases.h"

namespace mkb {
namespace {

using Kind = Constraint::Kind;

struct Taken {
  int element, label;
  bool confirmed;
};

class Oracle {
 public:
  Oracle(const Case& problem, const std::vector<int>& labels) : p_(problem) {
    for (int element = 0; element < std::ssize(labels); ++element) {
      for (const int label : p_.confirmed[element]) taken_.push_back({element, label, true});
      if (!p_.confirmed[element].empty()) continue;
      all_confirmed_ = false;
      cost_ += std::ranges::find(p_.options[element], labels[element], &LabelOption::label)->cost;
      if (labels[element] != kOther) taken_.push_back({element, labels[element], false});
    }
  }

  double cost() const {
    double cost = cost_;
    for (size_t label = 0; label < p_.target.paths.size(); ++label) {
      const auto all = takers(p_.target.paths[label]);
      if (all.size() > 1) cost += (all.size() - 1.0) * p_.repeat_costs[label];
      if (all.size() > 1 && p_.one_to_one && !std::ranges::all_of(all, &Taken::confirmed)) return INFINITY;
    }
    for (const Taken& inner : taken_) {
      const auto strands = [&](const Taken& outer) {
        return outer.element != inner.element && inside(p_.target, inner.label, outer.label) &&
               !inside(p_.source, inner.element, outer.element);
      };
      if (std::ranges::any_of(taken_, strands)) cost += p_.nesting_cost;
    }
    for (const Constraint& constraint : p_.constraints) cost += cost_of(constraint);
    return cost;
  }

 private:
  static bool inside(const Outline& outline, int inner, int outer) {
    return outline.paths[inner].starts_with(outline.paths[outer] + "/");
  }

  std::vector<Taken> takers(const std::string& path) const {
    std::vector<Taken> found;
    std::ranges::copy_if(taken_, std::back_inserter(found), [&](Taken t) { return p_.target.paths[t.label] == path; });
    return found;
  }

  // A constraint on one label is asked with `a` twice. Each element has two values.
  bool breaks(Kind kind, Taken a, Taken b) const {
    const Element &first = p_.data->elements[a.element], &second = p_.data->elements[b.element];
    const bool decided = a.confirmed && b.confirmed;
    const auto parts_them = [&](Taken c) {
      return (c.element - a.element) * (c.element - b.element) < 0 && p_.source.parents[c.element] == first.parent &&
             !(decided && c.confirmed);
    };
    if (kind == Kind::contiguous)
      return first.parent == second.parent ? std::ranges::any_of(taken_, parts_them) : !decided;
    if (decided) return false;
    if (kind == Kind::nested) return !inside(p_.source, b.element, a.element);
    if (kind == Kind::not_nested) return inside(p_.source, b.element, a.element);
    if (kind == Kind::numeric) return first.type != Type::integer;
    if (kind == Kind::textual) return first.type == Type::integer;
    if (kind == Kind::key) return first.values[0] == first.values[1];
    if (kind == Kind::exclusive) return true;
    const auto root = [](const Element& e) { return e.path.substr(0, e.path.find('/', 1)); };
    const bool one_table = first.parent < 0 || second.parent < 0 || root(first) == root(second);
    return one_table && first.values[0] == first.values[1] && second.values[0] != second.values[1];
  }

  double cost_of(const Constraint& constraint) const {
    const auto firsts = takers(constraint.labels.front()), lasts = takers(constraint.labels.back());
    const double weight = constraint.weight.value_or(INFINITY);
    if (constraint.kind == Kind::frequency) {
      const bool few = std::ssize(firsts) < constraint.min && (constraint.weight || !all_confirmed_);
      const bool many =
          std::ssize(firsts) > constraint.max.value_or(99) && !std::ranges::all_of(firsts, &Taken::confirmed);
      return few || many ? weight : 0;
    }
    double distances = 0;
    for (const Taken a : firsts) {
      for (const Taken b : constraint.labels.size() == 1 ? std::vector{a} : lasts) {
        if (constraint.kind != Kind::proximity && breaks(constraint.kind, a, b)) return weight;
        distances += 1 - 1.0 / std::max(1, std::abs(a.element - b.element));
      }
    }
    return constraint.kind == Kind::proximity ? constraint.weight.value_or(1) * distances : 0;
  }

  const Case& p_;
  std::vector<Taken> taken_;
  double cost_ = 0;
  bool all_confirmed_ = true;
};

double least_cost(const Case& problem, std::vector<int>& labels) {
  if (labels.size() == problem.options.size()) return Oracle(problem, labels).cost();
  double least = INFINITY;
  for (const LabelOption& option : problem.options[labels.size()]) {
    labels.push_back(option.label);
    least = std::min(least, least_cost(problem, labels));
    labels.pop_back();
  }
  return least;
}

void make_random(Case& problem, std::mt19937& random) {
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  std::vector<int> labels(problem.target.paths.size());
  std::iota(labels.begin(), labels.end(), 0);
  for (int element = 0; element < std::ssize(problem.options); ++element) {
    std::ranges::shuffle(labels, random);
    for (int i = below(3); i >= 0; --i) problem.options[element].push_back({labels[i], below(24) / 8.0F - 1});
    if (below(8) > 0) problem.options[element].push_back({kOther, below(32) / 8.0F});
    if (below(6) == 0) problem.confirmed[element].assign(labels.begin(), labels.begin() + 1 + below(2));
    if (below(2) == 0) {
      problem.fill(element, Type::integer, {"1", below(2) == 0 ? "1" : "2"});
    } else {
      problem.fill(element, Type::string, {"a", below(2) == 0 ? "a" : "b"});
    }
  }
  for (size_t i = 0; i < labels.size(); ++i) problem.repeat_costs.push_back(below(3) * 0.75F);
  problem.nesting_cost = below(3) * 0.625F;
  problem.one_to_one = below(5) == 0;
  for (int count = below(7); count > 0; --count) {
    std::ranges::shuffle(labels, random);
    Constraint constraint{static_cast<Kind>(std::max(0, below(12) - 2)), {problem.target.paths[labels[0]]}};
    const Kind kind = constraint.kind;
    if (kind == Kind::frequency) {
      constraint.min = below(5) / 2;
      if (below(3) > 0) constraint.max = constraint.min + below(2);
    } else if (kind != Kind::numeric && kind != Kind::textual && kind != Kind::key) {
      constraint.labels.push_back(problem.target.paths[labels[1]]);
    }
    if (below(2) == 0) constraint.weight = below(12) / 4.0;
    problem.constraints.push_back(constraint);
    try {
      check_constraints(problem.constraints, problem.target);
    } catch (const Error&) {
      problem.constraints.pop_back();
    }
  }
}

TEST(Labelling, AgreesWithExhaustiveSearch) {
  int impossible = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto source = random_paths(random, 2 + seed % 5, 3);
    Case problem(source, random_paths(random, 3 + seed % 4, 3));
    make_random(problem, random);
    std::vector<int> labels;
    const double least = least_cost(problem, labels);
    if (std::isinf(least)) {
      ASSERT_THROW(best_labelling(problem), Error);
      ++impossible;
      continue;
    }
    const Labelling found = best_labelling(problem);
    ASSERT_TRUE(found.proven_best);
    ASSERT_NEAR(Oracle(problem, found.labels).cost(), least, 1e-5);
    ASSERT_NEAR(found.cost, least, 1e-5);
  }
  EXPECT_GT(impossible, 20);
}

TEST(Labelling, BreaksNoHardConstraintWhenItsBudgetRunsOut) {
  std::mt19937 random(1);
  const auto source = random_paths(random, 300, 4);
  Case problem(source, random_paths(random, 60, 4));
  problem.repeat_costs.assign(60, 1);
  problem.nesting_cost = 1;
  for (auto& options : problem.options) {
    for (int label = random() % 6; label < 60; label += 6) options.push_back({label, random() % 100 / 50.0F});
    options.push_back({kOther, 3});
  }
  for (int i = 0; i < 57; i += 3) {
    const Kind kind = std::array{Kind::nested, Kind::contiguous, Kind::exclusive}[i / 3 % 3];
    problem.constraints.push_back({kind, {problem.target.paths[i], problem.target.paths[i + 1]}});
    problem.constraints.push_back({Kind::frequency, {problem.target.paths[i + 2]}, 1, 2});
  }
  const Labelling found = best_labelling(problem);
  EXPECT_FALSE(found.proven_best);
  EXPECT_NEAR(Oracle(problem, found.labels).cost(), found.cost, 1e-3);
  EXPECT_EQ(best_labelling(problem).labels, found.labels);
}

}  // namespace
}  // namespace mkb
