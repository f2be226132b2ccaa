#include "learners/fusion/direct.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace mkb {
namespace {

Evidence evidence_of(int learner) {
  if (learner == kNameLearner || learner == kSpellingLearner) return Evidence::name;
  if (learner == kPathLearner || learner == kStructureLearner) return Evidence::path;
  return learner == kTextLearner || learner == kDescriptionLearner ? Evidence::description : Evidence::values;
}

// The share of `a` that is in `b`.
float containment(Bag a, Bag b) {
  return a.empty() || b.empty() ? kAbstain : sum_shared(a, b, [](float weight, float) { return weight; });
}

// The largest share of the values that are of one of the kinds.
float share_of_kinds(const Profile& values, Kinds kinds) {
  if (values.count == 0 || kinds == 0) return kAbstain;
  uint8_t best = 0;
  for (; kinds != 0; kinds &= kinds - 1) best = std::max(best, values.looks[std::countr_zero(kinds)]);
  return static_cast<float>(best) / 100;
}

Kinds seen_kinds(const Profile& profile) {
  Kinds kinds = 0;
  for (size_t kind = 0; kind < kKindCount; ++kind) kinds |= profile.looks[kind] >= 60 ? Kinds{1} << kind : 0;
  return kinds;
}

float uniqueness(const Profile& profile) {
  return profile.count > 0 ? static_cast<float>(profile.distinct) / static_cast<float>(profile.count + 1) : kAbstain;
}

}  // namespace

void add_direct_signals(Sheet& sheet, const MatchInput& input, int first, const Predictions& predictions) {
  const SchemaProfile& source = *input.source;
  const SchemaProfile& target = *input.target;
  for (int i = 0; i < kXmlLearner; ++i) {
    sheet.add(std::string(learners()[i].name), evidence_of(i), kRises,
              [&](int s, int t) { return predictions[i].classes(s - first, t); });
  }
  const auto add = [&](std::string name, Trend trend, auto measure) {
    sheet.add(std::move(name), Evidence::values, trend,
              [&](int s, int t) { return measure(*source.profiles[s], *target.profiles[t]); });
  };
  using P = const Profile&;
  add("values contained", kRises,
      [](P s, P t) { return s.numeric ? kAbstain : containment(s.bags[kValues], t.bags[kValues]); });
  add("tokens contained", kRises,
      [](P s, P t) { return s.numeric ? kAbstain : containment(s.bags[kTokens], t.bags[kTokens]); });
  add("values containing", kRises, [](P s, P t) { return containment(t.bags[kValues], s.bags[kValues]); });
  add("values in text", kRises, [](P s, P t) {
    return std::fmax(containment(t.bags[kText], s.bags[kTokens]), containment(s.bags[kText], t.bags[kTokens]));
  });
  add("expected kind", kRises,
      [](P s, P t) { return std::fmax(share_of_kinds(s, t.expected), share_of_kinds(t, s.expected)); });
  add("required kind", kRises, [](P s, P t) { return share_of_kinds(s, t.expected & strict_kinds()); });
  add("same kind", kRises,
      [](P s, P t) { return std::fmin(share_of_kinds(s, seen_kinds(t)), share_of_kinds(t, seen_kinds(s))); });
  add("kinds named", kRises, [](P s, P t) {
    const Kinds left = s.expected | seen_kinds(s);
    const Kinds right = t.expected | seen_kinds(t);
    return static_cast<float>(std::popcount(left & right)) / static_cast<float>(std::popcount(left | right));
  });
  add("uniqueness gap", kFalls, [](P s, P t) { return std::abs(uniqueness(s) - uniqueness(t)); });
  add("source uniqueness", kFree, [](P s, P) { return uniqueness(s); });
  add("source numeric", kFree, [](P s, P) { return s.count == 0 ? kAbstain : static_cast<float>(s.numeric); });

  const auto leaves = [&](int s, int t) {
    return static_cast<int>(source.is(s, SchemaProfile::kLeaf)) + static_cast<int>(target.is(t, SchemaProfile::kLeaf));
  };
  sheet.add("leaves", Evidence::path, kFree, leaves);
  sheet.add("same name", Evidence::name, kRises,
            [&](int s, int t) { return source.profiles[s]->name == target.profiles[t]->name; });
  sheet.add("place gap", Evidence::path, kFalls,
            [&](int s, int t) { return std::abs((s + 0.5) / source.size() - (t + 0.5) / target.size()); });
}

}  // namespace mkb
