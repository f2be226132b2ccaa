#include "learners/constraints/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "learners/constraints/handler.h"
#include "schema/error.h"

namespace mkb::labelling {
namespace {

using Kind = Constraint::Kind;
using Constraints = std::vector<Constraint>;

constexpr size_t kMaxDeterminers = 6;  // each combination of their matches is checked

[[noreturn]] void refuse(const Constraint& constraint, std::string_view cause) {
  throw Error(Fault::invalid, fmt::format("The constraint {} {}.", describe({&constraint, 1}), cause));
}

void check_form(const Constraint& constraint) {
  const Kind kind = constraint.kind;
  const size_t count = constraint.labels.size();
  const bool unary = kind == Kind::frequency || kind == Kind::numeric || kind == Kind::textual || kind == Kind::key;
  if (kind == Kind::determines && (count < 2 || count > kMaxDeterminers + 1)) {
    refuse(constraint, fmt::format("needs 1 to {} labels and a dependent one", kMaxDeterminers));
  }
  if (kind != Kind::determines && count != (unary ? 1 : 2))
    refuse(constraint, unary ? "needs one label" : "needs two labels");
  if (std::set(constraint.labels.begin(), constraint.labels.end()).size() < count) {
    refuse(constraint, "names one label twice; its labels must differ");
  }
  if (constraint.min < 0 || constraint.max.value_or(constraint.min) < constraint.min) {
    refuse(constraint, "needs 0 <= min <= max");
  }
  if (constraint.weight && (!std::isfinite(*constraint.weight) || *constraint.weight < 0)) {
    refuse(constraint, "needs a weight of 0 or more, or none to make it hard");
  }
}

// The hard constraints of each kind, by their first label.
class HardIndex {
 public:
  explicit HardIndex(std::span<const Constraint> constraints) {
    for (const Constraint& constraint : constraints) {
      if (!constraint.weight) index_[{constraint.kind, constraint.labels[0]}].push_back(&constraint);
    }
  }

  // Those that cannot hold together with `constraint` once their labels are matched; empty if there are none.
  Constraints opposing(const Constraint& constraint) {
    const auto& labels = constraint.labels;
    switch (constraint.kind) {
      case Kind::frequency:
        return constraint.max ? demanding(labels[0], *constraint.max + 1LL) : Constraints();
      case Kind::numeric: {
        const auto& textual = index_[{Kind::textual, labels[0]}];
        return textual.empty() ? Constraints() : Constraints{*textual[0]};
      }
      case Kind::exclusive: {
        const Constraints first = demanding(labels[0], 1), second = demanding(labels[1], 1);
        return first.empty() || second.empty() ? Constraints() : Constraints{first[0], second[0]};
      }
      case Kind::nested:
        return chain(labels[1], labels[0]);
      case Kind::not_nested:
        return chain(labels[0], labels[1]);
      case Kind::contiguous: {
        Constraints down = chain(labels[0], labels[1]);
        return down.empty() ? chain(labels[1], labels[0]) : down;
      }
      default:
        return {};
    }
  }

 private:
  Constraints demanding(std::string_view label, int64_t count) {
    for (const Constraint* frequency : index_[{Kind::frequency, label}]) {
      if (frequency->min >= count) return {*frequency};
    }
    return {};
  }

  // Nesting constraints that lead from `outer` down to `inner`.
  Constraints chain(std::string_view outer, std::string_view inner) {
    std::map<std::string_view, const Constraint*> reached_by = {{outer, nullptr}};
    for (std::vector pending = {outer}; !pending.empty();) {
      const std::string_view label = pending.back();
      pending.pop_back();
      for (const Constraint* link : index_[{Kind::nested, label}]) {
        if (reached_by.emplace(link->labels[1], link).second) pending.push_back(link->labels[1]);
      }
    }
    Constraints links;
    for (auto* link = reached_by[inner]; link != nullptr; link = reached_by[link->labels[0]]) links.push_back(*link);
    return links;
  }

  std::map<std::pair<Kind, std::string_view>, std::vector<const Constraint*>> index_;
};

}  // namespace

std::string describe(std::span<const Constraint> constraints) {
  std::vector<std::string> parts;
  for (const Constraint& constraint : constraints) {
    std::vector<std::string> arguments = constraint.labels;
    if (constraint.min != 0) arguments.push_back(fmt::format("min {}", constraint.min));
    if (constraint.max) arguments.push_back(fmt::format("max {}", *constraint.max));
    parts.push_back(
        fmt::format("{}({})", kConstraintNames[static_cast<size_t>(constraint.kind)], fmt::join(arguments, ", ")));
  }
  return fmt::format("{}", fmt::join(parts, " and "));
}

void check_sense(std::span<const Constraint> constraints) {
  std::ranges::for_each(constraints, check_form);
  HardIndex index(constraints);
  for (const Constraint& constraint : constraints) {
    if (constraint.weight) continue;
    if (const Constraints others = index.opposing(constraint); !others.empty()) {
      refuse(constraint,
             fmt::format("contradicts {}. Remove one, or give it a weight to make it soft", describe(others)));
    }
  }
}

}  // namespace mkb::labelling

void mkb::check_constraints(std::span<const Constraint> constraints, const Outline& target) {
  labelling::check_sense(constraints);
  if (constraints.empty()) return;
  const std::set<std::string_view> paths(target.paths.begin(), target.paths.end());
  for (const Constraint& constraint : constraints) {
    for (const std::string& label : constraint.labels) {
      if (paths.contains(label)) continue;
      labelling::refuse(constraint,
                        fmt::format("names {}, which the target lacks. A label is a target element's path", label));
    }
  }
}
