#include "learners/constraints/handler.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <climits>
#include <map>

#include "learners/constraints/check.h"
#include "learners/constraints/search.h"
#include "schema/error.h"

namespace mkb::labelling {
namespace {

// Steps of search. Every match pays for the second, so it is the smaller.
constexpr int64_t kBudget = 6'000'000;
constexpr int64_t kBudgetWithoutConstraints = 400'000;

// Splits the elements into groups that are searched apart. Those that compete for a label, or share a weight that is
// paid once, start in one group. Others join only when their best labellings turn out to clash.
class Solver {
 public:
  Solver(const LabellingProblem& problem, std::vector<Clause> clauses)
      : problem_(problem),
        referee_(problem, std::move(clauses)),
        elements_(std::ssize(problem.options)),
        board_{problem, referee_, {}, std::vector(elements_, kOther), std::vector(elements_, 0.0)},
        sets_(elements_ + referee_.clauses().size() + problem.target.parents.size()) {
    for (const Clause& clause : referee_.clauses()) {
      board_.stances.push_back(clause.hard() ? Board::Stance::enforced : Board::Stance::open);
    }
    inner_.resize(problem.target.parents.size());
    for (const int parent : problem.target.parents) {
      if (parent >= 0) inner_[parent] = true;
    }
    for (int element = 0; element < elements_; ++element) {
      for (const int label : board_.confirmed(element)) referee_.place(element, label);
      board_.options.push_back(useful_options(element));
    }
    join_competitors();
  }

  Outcome solve(int64_t budget) {
    std::map<int, std::pair<Group, Outcome>> searched;  // by a group's representative
    bool proven = true;
    do {
      proven = true;
      for (auto& [representative, group] : groups()) {
        auto& [known, outcome] = searched[representative];
        if (known != group) outcome = search(board_, known = std::move(group), budget);
        if (outcome == Outcome::impossible || outcome == Outcome::none_found) return outcome;
        proven = proven && outcome == Outcome::best;
      }
    } while (join_clashing());
    return proven ? Outcome::best : Outcome::good;
  }

  // Call it once, after a solution was found.
  Labelling result() {
    Labelling labelling{board_.labels};
    for (int element = 0; element < elements_; ++element) referee_.place(element, board_.labels[element]);
    for (int element = 0; element < elements_; ++element) {
      const int label = board_.labels[element];
      labelling.cost +=
          std::ranges::find(board_.options[element], label, &LabelOption::label)->cost + board_.penalties[element];
      if (!board_.confirmed(element).empty()) labelling.labels[element] = board_.confirmed(element).front();
    }
    for (int label = 0; label < std::ssize(inner_); ++label) {
      labelling.cost += board_.repeat_cost(label) * std::max<int>(0, std::ssize(referee_.takers(label)) - 1);
    }
    for (const Clause& clause : referee_.clauses()) {
      if (clause.binary() && board_.is_broken(clause)) labelling.cost += clause.weight();
      if (referee_.unchecked(clause)) labelling.unchecked.push_back(*clause.constraint);
    }
    return labelling;
  }

 private:
  // The most that taking a label can add to a labelling's cost, over matching nothing.
  double worst_penalty(int label) const {
    if (label == kOther) return 0;
    const bool unbounded =
        problem_.one_to_one || !referee_.clauses_on(label).empty() || (inner_[label] && problem_.nesting_cost > 0);
    return unbounded ? kInfinity : board_.repeat_cost(label) + problem_.nesting_cost;
  }

  bool is_demanded(int label) const {
    return label != kOther && std::ranges::any_of(referee_.clauses_on(label),
                                                  [&](int i) { return referee_.clauses()[i].constraint->min > 0; });
  }

  // Drops each option whose best case is no better than the worst case of another.
  std::vector<LabelOption> useful_options(int element) const {
    const auto& all = problem_.options[element];
    if (all.empty() || !board_.confirmed(element).empty()) return {LabelOption()};
    const auto worst = [&](const LabelOption& option) { return option.cost + worst_penalty(option.label); };
    const LabelOption* safest = &*std::ranges::min_element(all, {}, worst);
    const double limit = worst(*safest);
    std::vector<LabelOption> useful;
    for (const LabelOption& option : all) {
      if (option.cost < limit || (option.cost == limit && &option <= safest) || is_demanded(option.label))
        useful.push_back(option);
    }
    return useful;
  }

  static bool belongs_to_group(const Clause& clause) {
    return clause.binary() || clause.kind() == Constraint::Kind::frequency;
  }

  // The nodes of sets_ are the elements, then the clauses, then the labels.
  void join_competitors() {
    const int labels = elements_ + std::ssize(referee_.clauses());
    std::vector<bool> shared(inner_.size());
    for (int label = 0; label < std::ssize(shared); ++label) {
      shared[label] = problem_.one_to_one || board_.repeat_cost(label) > 0;
      for (const int i : referee_.clauses_on(label)) {
        if (!belongs_to_group(referee_.clauses()[i])) continue;
        shared[label] = true;
        sets_.union_set(labels + label, elements_ + i);
      }
    }
    for (int element = 0; element < elements_; ++element) {
      for (const auto [label, cost] : board_.options[element]) {
        if (label != kOther && shared[label]) sets_.union_set(labels + label, element);
      }
    }
  }

  // The smallest first, since they need little of the budget.
  std::vector<std::pair<int, Group>> groups() {
    std::map<int, Group> found;
    for (int element = 0; element < elements_; ++element) found[sets_.find_set(element)].elements.push_back(element);
    for (int i = 0; i < std::ssize(referee_.clauses()); ++i) {
      if (belongs_to_group(referee_.clauses()[i])) found[sets_.find_set(elements_ + i)].clauses.push_back(i);
    }
    std::vector<std::pair<int, Group>> sorted(std::move_iterator(found.begin()), std::move_iterator(found.end()));
    std::ranges::stable_sort(sorted, {}, [](const auto& entry) { return entry.second.elements.size(); });
    return sorted;
  }

  // An element that pays more among all the labels than it did within its group clashes with another group.
  bool join_clashing() {
    bool joined = false;
    std::vector<int> partners;
    for (int element = 0; element < elements_; ++element) referee_.place(element, board_.labels[element]);
    for (int element = 0; element < elements_; ++element) {
      partners.clear();
      if (board_.price(element, board_.labels[element], &partners) <= board_.penalties[element] + 1e-9) continue;
      for (const int partner : partners) {
        if (!board_.confirmed(partner).empty() || sets_.find_set(partner) == sets_.find_set(element)) continue;
        sets_.union_set(partner, element);
        joined = true;
      }
    }
    for (int element = 0; element < elements_; ++element) referee_.lift(element, board_.labels[element]);
    return joined;
  }

  const LabellingProblem& problem_;
  Referee referee_;
  int elements_;
  Board board_;
  std::vector<bool> inner_;  // by label
  boost::disjoint_sets_with_storage<> sets_;
};

std::vector<Clause> hard_only(std::vector<Clause> clauses) {
  std::erase_if(clauses, [](const Clause& clause) { return !clause.hard(); });
  return clauses;
}

// Drops each hard constraint without which the rest still cannot be met, and names those that are left.
[[noreturn]] void explain_impossible(const LabellingProblem& problem, std::vector<Clause> clauses) {
  const int64_t budget = kBudget / (std::ssize(clauses) + 1);
  for (size_t span = clauses.size(); span > 0; span /= 2) {  // long runs first, as most are not to blame
    for (size_t i = 0; i < clauses.size();) {
      std::vector<Clause> rest = clauses;
      rest.erase(rest.begin() + i, rest.begin() + std::min(i + span, rest.size()));
      if (Solver(problem, rest).solve(budget) == Outcome::impossible) {
        clauses = std::move(rest);
      } else {
        i += span;
      }
    }
  }
  std::vector<Constraint> blamed(clauses.size());
  std::ranges::transform(clauses, blamed.begin(), [](const Clause& clause) { return *clause.constraint; });
  std::string names = describe(blamed);
  if (problem.one_to_one) names += names.empty() ? "one_to_one" : " and one_to_one";
  throw Error(Fault::invalid,
              fmt::format("No mapping of this source satisfies {}. Remove a constraint, give it a weight "
                          "to make it soft, or confirm the elements concerned.",
                          names));
}

}  // namespace
}  // namespace mkb::labelling

namespace mkb {

Labelling best_labelling(const LabellingProblem& problem) {
  using namespace labelling;
  check_sense(problem.constraints);
  std::vector<Clause> clauses = clauses_of(problem.constraints, problem.target);
  // Once a person has decided everything, what is missing is missing by their decision.
  if (!problem.confirmed.empty() && std::ranges::none_of(problem.confirmed, &std::vector<int>::empty)) {
    std::erase_if(clauses, [](const Clause& clause) { return clause.hard() && clause.constraint->min > 0; });
  }
  Solver solver(problem, clauses);
  const Outcome outcome = solver.solve(clauses.empty() ? kBudgetWithoutConstraints : kBudget);
  if (outcome == Outcome::impossible) explain_impossible(problem, hard_only(clauses));
  if (outcome == Outcome::none_found) {
    throw Error(Fault::too_large,
                "The search found no mapping that satisfies the hard constraints within its budget. Give some of "
                "them a weight to make them soft, starting with those that have a min.");
  }
  Labelling labelling = solver.result();
  labelling.proven_best = outcome == Outcome::best;
  return labelling;
}

struct HardConstraints::Parts {
  const LabellingProblem& problem;
  labelling::Referee referee;
};

HardConstraints::HardConstraints(const LabellingProblem& problem)
    : parts_(new Parts{problem,
                       {problem, labelling::hard_only(labelling::clauses_of(problem.constraints, problem.target))}}) {}

HardConstraints::~HardConstraints() = default;

bool HardConstraints::allow(const std::vector<std::vector<int>>& labels, int element, int label) const {
  auto& [problem, referee] = *parts_;
  if (label == kOther || (!problem.one_to_one && referee.clauses_on(label).empty())) return true;
  const auto for_each_taken = [&labels, &judge = referee](auto act) {
    for (int taker = 0; taker < std::ssize(labels); ++taker) {
      for (const int taken : labels[taker]) (judge.*act)(taker, taken);
    }
  };
  for_each_taken(&labelling::Referee::place);
  const int count = std::ssize(referee.takers(label)) + 1;
  bool allowed = !problem.one_to_one || count == 1;
  for (const int i : referee.clauses_on(label)) {
    const labelling::Clause& clause = referee.clauses()[i];
    allowed = allowed && count <= clause.constraint->max.value_or(INT_MAX) && !referee.breaks(clause, element, label);
  }
  for_each_taken(&labelling::Referee::lift);
  return allowed;
}

}  // namespace mkb
