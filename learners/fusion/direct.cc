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

// Whether both are plainly of a kind, by their values or else by their names, and not of the same one.
bool are_of_other_kinds(const Profile& a, const Profile& b) {
  const auto plain_kinds = [](const Profile& profile) {
    return exclusive_kinds(profile.count > 0 ? seen_kinds(profile) : profile.expected);
  };
  const Kinds left = plain_kinds(a);
  const Kinds right = plain_kinds(b);
  return a.count + b.count > 0 && left != 0 && right != 0 && (left & right) == 0 && a.spelling != b.spelling;
}

float uniqueness(const Profile& profile) {
  return profile.count > 0 ? static_cast<float>(profile.distinct) / static_cast<float>(profile.count + 1) : kAbstain;
}

// How much an element looks like the one that names its table's records: the first with short, distinct texts.
std::vector<float> naming_scores(const SchemaProfile& schema) {
  std::vector<float> scores(schema.size(), kAbstain);
  std::vector<float> chances(schema.size() + 1, 1);  // for each parent, that no earlier child is the one
  for (int element = 0; element < schema.size(); ++element) {
    const Profile& profile = *schema.profiles[element];
    if (profile.count < 3) continue;
    const bool plain_text = !profile.numeric && share_of_kinds(profile, strict_kinds()) < 0.5F;
    const float fit = plain_text ? uniqueness(profile) * uniqueness(profile) : 0;
    float& chance = chances[schema.parents[element] + 1];
    scores[element] = chance * fit;
    chance *= 1 - 0.8F * fit;
  }
  return scores;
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
  boost::unordered_flat_map<Term, float> holders;
  for (const auto& profile : target.profiles) {
    for (const Feature token : profile->numeric ? Bag() : profile->bags[kTokens]) ++holders[token.term];
  }
  add("rare tokens contained", kRises, [&](P s, P t) {
    if (s.numeric || s.bags[kTokens].empty() || t.bags[kTokens].empty()) return kAbstain;
    float sum = 0;
    for_each_shared_term(s.bags[kTokens], t.numeric ? Bag() : t.bags[kTokens],
                         [&](Feature own, Feature) { sum += own.weight / std::log2(3 + holders[own.term]); });
    return std::sqrt(sum);
  });

  add("values in text", kRises, [](P s, P t) {
    return std::fmax(containment(t.bags[kText], s.bags[kTokens]), containment(s.bags[kText], t.bags[kTokens]));
  });
  add("expected kind", kRises,
      [](P s, P t) { return std::fmax(share_of_kinds(s, t.expected), share_of_kinds(t, s.expected)); });
  add("required kind", kRises, [](P s, P t) { return share_of_kinds(s, t.expected & strict_kinds()); });

  add("wrong kind", kFalls, [](P s, P t) { return are_of_other_kinds(s, t); });
  add("kinds named", kRises, [](P s, P t) {
    const Kinds left = s.expected | seen_kinds(s);
    const Kinds right = t.expected | seen_kinds(t);
    return static_cast<float>(std::popcount(left & right)) / static_cast<float>(std::popcount(left | right));
  });
  add("uniqueness gap", kFalls, [](P s, P t) { return std::abs(uniqueness(s) - uniqueness(t)); });
  add("source uniqueness", kFree, [](P s, P) { return uniqueness(s); });
  add("values unchecked", kFree, [](P s, P t) { return s.count > 0 && t.count == 0; });
  add("source numeric", kFree, [](P s, P) { return s.count == 0 ? kAbstain : static_cast<float>(s.numeric); });

  // An element that lacks what the others of its schema have is often a technical or an unused one.
  const auto add_lack = [&](const std::string& name, Evidence evidence, auto has) {
    const auto share_in = [&](const SchemaProfile& schema) {
      return static_cast<float>(std::ranges::count_if(schema.profiles, [&](const auto& p) { return has(*p); })) /
             static_cast<float>(schema.size());
    };
    sheet.add("source " + name, evidence, kFalls,
              [&, usual = share_in(source)](int s, int) { return has(*source.profiles[s]) ? 0 : usual; });
    sheet.add("target " + name, evidence, kFalls,
              [&, usual = share_in(target)](int, int t) { return has(*target.profiles[t]) ? 0 : usual; });
  };
  add_lack("undescribed", Evidence::description, [](P p) { return !p.description.empty(); });
  add_lack("empty", Evidence::values, [](P p) { return p.count > 0; });

  const auto leaves = [&](int s, int t) {
    return static_cast<int>(source.is(s, SchemaProfile::kLeaf)) + static_cast<int>(target.is(t, SchemaProfile::kLeaf));
  };
  sheet.add("leaf with inner", Evidence::path, kFalls, [&](int s, int t) { return leaves(s, t) == 1; });
  sheet.add("both inner", Evidence::path, kFree, [&](int s, int t) { return leaves(s, t) == 0; });
  const std::vector<float> naming = naming_scores(source);
  sheet.add("names the records", Evidence::values, kRises, [&](int s, int t) {
    const std::string& name = target.profiles[t]->name;
    const bool names_records = name == "name" || name == "label" || name == "title";
    return names_records && target.profiles[t]->count == 0 ? naming[s] : 0;
  });
}

}  // namespace mkb
