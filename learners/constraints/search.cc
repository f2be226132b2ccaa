#include "learners/constraints/search.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <queue>

#include "learners/constraints/assignment.h"

namespace mkb::labelling {
namespace {

using Stance = Board::Stance;

constexpr double kTolerance = 1e-7;
constexpr int64_t kLeastBudget = 20'000;  // to find some solution, even when earlier groups have spent everything

// Pins or forbids an option of a member; or, with no member, enforces or waives a clause.
struct Move {
  int member = -1;
  int subject = 0;
  bool yes = true;
};

struct Conflict {
  Move move;
  double stake = 0;  // a guess at how far settling it will raise the bound
};

struct State {
  std::vector<Move> moves;
  double bound = kInfinity;
  std::optional<Move> split;
};

class Search {
 public:
  Search(Board& board, const Group& group) : board_(board), referee_(board.referee), group_(group) {
    for (const int element : group.elements) {
      auto& offers = offers_.emplace_back();
      for (const LabelOption& option : board.options[element]) offers.push_back({quota_of(option.label)});
    }
    for (const int clause : group.clauses) quota_of(referee_.clauses()[clause].labels[0]);
  }

  Outcome run(int64_t& budget) {
    State root = expand({});
    if (root.split) {
      for (const bool enforce : {true, false}) {
        if (enforce || !group_.clauses.empty()) dive(enforce);
      }
    }
    const auto later = [](const State& a, const State& b) { return a.bound > b.bound; };
    std::priority_queue<State, std::vector<State>, decltype(later)> open;
    const int64_t start = referee_.steps;
    const auto may_go_on = [&] {
      return referee_.steps - start < (found() ? budget / 2 : std::max(budget, kLeastBudget));
    };
    const auto promising = [&](const State& state) { return state.bound < best_cost_ - kTolerance; };
    // Following the better child to its end, before turning to the best open state, finds good solutions early.
    State state = std::move(root);
    while (promising(state) && may_go_on()) {
      state.moves.push_back(*state.split);
      State yes = expand(state.moves);
      state.moves.back().yes = false;
      state = expand(std::move(state.moves));
      if (yes.bound <= state.bound) std::swap(state, yes);
      if (promising(yes)) open.push(std::move(yes));
      if (promising(state) || open.empty()) continue;
      state = open.top();
      open.pop();
    }
    budget -= referee_.steps - start;
    for (size_t i = 0; i < best_stances_.size(); ++i) board_.stances[group_.clauses[i]] = best_stances_[i];
    if (promising(state)) return found() ? Outcome::good : Outcome::none_found;
    return found() ? Outcome::best : Outcome::impossible;
  }

 private:
  bool found() const { return best_cost_ < kInfinity; }
  int members() const { return std::ssize(group_.elements); }
  int label_of(int member, int option) const { return board_.options[group_.elements[member]][option].label; }
  int chosen_label(int member) const { return label_of(member, choices_[member]); }

  int quota_of(int label) {
    const auto [entry, added] = quota_index_.try_emplace(label, std::ssize(quotas_));
    if (!added) return entry->second;
    Quota& quota = quotas_.emplace_back();
    if (label != kOther) {
      quota.free = referee_.takers(label).empty() ? 1 : 0;
      quota.repeat_cost = board_.repeat_cost(label);
      if (board_.problem.one_to_one) quota.max = quota.free;
    }
    return entry->second;
  }

  // What a frequency clause leaves for the members, while only confirmed labels are placed.
  std::pair<int, int> range_of(const Clause& clause) const {
    const int confirmed = std::ssize(referee_.takers(clause.labels[0]));
    return {clause.constraint->min - confirmed, std::max(0, clause.constraint->max.value_or(INT_MAX) - confirmed)};
  }

  // Sets the stances, the pins and the offers' costs for these moves. Returns the cost of the waived clauses.
  double set_up(const std::vector<Move>& moves) {
    double waived = 0;
    pins_.assign(members(), -1);
    for (const int i : group_.clauses)
      board_.stances[i] = referee_.clauses()[i].hard() ? Stance::enforced : Stance::open;
    for (const auto [member, subject, yes] : moves) {
      if (member >= 0) {
        if (yes) pins_[member] = subject;
        continue;
      }
      board_.stances[subject] = yes ? Stance::enforced : Stance::waived;
      if (!yes) waived += referee_.clauses()[subject].weight();
    }
    place(pins_);
    for (int member = 0; member < members(); ++member) {
      const int element = group_.elements[member];
      for (int i = 0; const auto [label, cost] : board_.options[element]) {
        offers_[member][i].cost =
            pins_[member] < 0 || pins_[member] == i ? cost + board_.price(element, label) : kInfinity;
        ++i;
      }
    }
    lift(pins_);
    for (const auto [member, subject, yes] : moves) {
      if (member >= 0 && !yes) offers_[member][subject].cost = kInfinity;
    }
    return waived;
  }

  void place(const std::vector<int>& options) {
    for (int member = 0; member < members(); ++member) {
      if (options[member] >= 0) referee_.place(group_.elements[member], label_of(member, options[member]));
    }
  }

  void lift(const std::vector<int>& options) {
    for (int member = 0; member < members(); ++member) {
      if (options[member] >= 0) referee_.lift(group_.elements[member], label_of(member, options[member]));
    }
  }

  // Works out a state's bound and conflicts, and keeps its assignment if that is the best solution so far.
  State expand(std::vector<Move> moves) {
    State state{std::move(moves)};
    conflicts_.clear();
    const double waived = set_up(state.moves);
    std::vector<Quota> quotas = quotas_;
    for (const int i : group_.clauses) {
      const Clause& clause = referee_.clauses()[i];
      if (clause.kind() != Constraint::Kind::frequency || board_.stances[i] != Stance::enforced) continue;
      Quota& quota = quotas[quota_of(clause.labels[0])];
      quota.min = std::max(quota.min, range_of(clause).first);
      quota.max = std::min(quota.max, range_of(clause).second);
    }
    referee_.steps += std::ssize(quotas) + std::ssize(state.moves);
    auto assignment = assign(offers_, quotas, referee_.steps);
    if (!assignment || assignment->cost + waived >= best_cost_ - kTolerance) return state;
    state.bound = assignment->cost + waived;
    choices_ = std::move(assignment->choices);
    find_conflicts();
    if (conflicts_.empty()) {
      keep(state.bound);
    } else {
      state.split = std::ranges::max(conflicts_, {}, &Conflict::stake).move;
    }
    return state;
  }

  double paid(int member) const {
    return offers_[member][choices_[member]].cost - board_.options[group_.elements[member]][choices_[member]].cost;
  }

  // What it would cost a member to take its next best offer.
  double regret(int member) const {
    double next = kInfinity;
    for (int i = 0; i < std::ssize(offers_[member]); ++i) {
      if (i != choices_[member]) next = std::min(next, offers_[member][i].cost);
    }
    return next - offers_[member][choices_[member]].cost;
  }

  void find_conflicts() {
    place(choices_);
    for (const int i : group_.clauses) {
      const Clause& clause = referee_.clauses()[i];
      if (board_.stances[i] == Stance::open && board_.is_broken(clause))
        conflicts_.push_back({{-1, i}, clause.weight()});
    }
    std::vector<int> partners;
    for (int member = 0; member < members(); ++member) {
      partners.clear();
      const double gap = board_.price(group_.elements[member], chosen_label(member), &partners) - paid(member);
      if (gap <= kTolerance / members()) continue;
      for (const int element : partners) {
        if (!board_.confirmed(element).empty()) continue;
        const int partner = std::ranges::lower_bound(group_.elements, element) - group_.elements.begin();
        if (pins_[partner] >= 0) continue;
        conflicts_.push_back({{partner, choices_[partner]}, std::min({gap, regret(member), regret(partner)})});
      }
    }
    lift(choices_);
  }

  void keep(double cost) {
    best_cost_ = cost;
    for (int member = 0; member < members(); ++member) {
      board_.labels[group_.elements[member]] = chosen_label(member);
      board_.penalties[group_.elements[member]] = paid(member);
    }
    best_stances_.clear();
    for (const int i : group_.clauses) {
      best_stances_.push_back(board_.stances[i] == Stance::waived ? Stance::waived : Stance::enforced);
    }
  }

  // Settles all conflicts at once, the surest labels first, so it takes few rounds at any size.
  void dive(bool enforce) {
    for (State state = expand({}); state.split; state = expand(std::move(state.moves))) {
      const auto sureness = [&](const Conflict& conflict) {
        return conflict.move.member < 0 ? -kInfinity : offers_[conflict.move.member][conflict.move.subject].cost;
      };
      std::ranges::stable_sort(conflicts_, {}, sureness);
      const bool clauses_only = conflicts_.front().move.member < 0;
      place(pins_);
      for (const auto& [move, stake] : conflicts_) {
        if (move.member < 0) state.moves.push_back({-1, move.subject, enforce});
        if (clauses_only || pins_[move.member] >= 0) continue;
        const int element = group_.elements[move.member], label = chosen_label(move.member);
        if (board_.price(element, label) == kInfinity) continue;
        referee_.place(element, label);
        pins_[move.member] = move.subject;
        state.moves.push_back(move);
      }
      lift(pins_);
    }
  }

  Board& board_;
  Referee& referee_;
  const Group& group_;
  boost::unordered_flat_map<int, int> quota_index_;  // by label
  std::vector<Quota> quotas_;
  double best_cost_ = kInfinity;
  std::vector<Stance> best_stances_;

  // Of the state last expanded, by member.
  std::vector<std::vector<Offer>> offers_;
  std::vector<int> pins_, choices_;
  std::vector<Conflict> conflicts_;
};

}  // namespace

double Board::price(int element, int label, std::vector<int>* partners) {
  ++referee.steps;
  double cost = 0;
  for (const int own : confirmed(element)) cost += referee.penalty(element, own, partners);
  if (label == kOther) return cost;
  for (const int i : referee.clauses_on(label)) {
    if (stances[i] == Stance::enforced && referee.breaks(referee.clauses()[i], element, label, partners))
      return kInfinity;
  }
  return referee.penalty(element, label, partners);
}

bool Board::is_broken(const Clause& clause) {
  const auto undecided = [&](int element) { return confirmed(element).empty(); };
  if (clause.kind() == Constraint::Kind::frequency) {
    const auto& takers = referee.takers(clause.labels[0]);
    return std::ssize(takers) < clause.constraint->min ||
           (std::ssize(takers) > clause.constraint->max.value_or(INT_MAX) && std::ranges::any_of(takers, undecided));
  }
  const auto broken_by_taker = [&](int label) {
    return std::ranges::any_of(referee.takers(label),
                               [&](int taker) { return undecided(taker) && referee.breaks(clause, taker, label); });
  };
  if (std::ranges::any_of(clause.labels, broken_by_taker)) return true;
  if (clause.kind() != Constraint::Kind::contiguous) return false;
  // Any element may also have come between two confirmed ones.
  for (int label = 0; label < std::ssize(problem.target.parents); ++label, ++referee.steps) {
    if (broken_by_taker(label)) return true;
  }
  return false;
}

Outcome search(Board& board, const Group& group, int64_t& budget) { return Search(board, group).run(budget); }

}  // namespace mkb::labelling
