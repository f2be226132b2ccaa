#include "exporters/value_map.h"

#include <fmt/core.h>
#include <unicode/locid.h>

#include <algorithm>
#include <map>
#include <set>

#include "schema/error.h"
#include "schema/text.h"

namespace mkb {
namespace {

// The spellings in one group mean the same. A spelling may be in several.
std::multimap<std::string, std::string> spelling_groups() {
  std::multimap<std::string, std::string> groups;
  for (const std::string_view group : {"yes y true t 1 on ja oui si", "no n false f 0 off nein non", "male m man boy",
                                       "female f w woman girl", "unknown u unk notknown"}) {
    for (const std::string_view word : split(group, ' ')) groups.emplace(word, group);
  }
  for (const char* const* code = icu::Locale::getISOCountries(); *code != nullptr; ++code) {
    const icu::Locale country("", *code);
    icu::UnicodeString display;
    std::string name;
    country.getDisplayCountry(icu::Locale::getEnglish(), display).toUTF8String(name);
    for (const char* word : {*code, country.getISO3Country(), name.c_str()}) groups.emplace(folded(word), *code);
  }
  return groups;
}

struct Spelling {
  std::string key;  // folded, but for the signs that change a meaning: "A+" is not "A-", nor "1.5" "15"
  std::string initials;
  std::set<std::string_view> groups;

  explicit Spelling(const std::string& text) {
    static const std::multimap<std::string, std::string> kGroups = spelling_groups();
    std::string lower;
    icu::UnicodeString::fromUTF8(text).foldCase().toUTF8String(lower);
    const bool signs = lower.find_first_of("0123456789+<>=#%") != std::string::npos || lower.ends_with('-');
    key = signs ? lower : folded(lower);
    std::erase(key, ' ');
    std::ranges::replace(lower, '_', ' ');
    for (const std::string_view word : split(lower, ' ')) {
      if (word != "of" && word != "and" && word != "or") initials += word.substr(0, 1);
    }
    if (signs) initials.clear();
    for (auto [group, end] = kGroups.equal_range(key); group != end; ++group) groups.insert(group->second);
  }

  bool is_word() const { return !initials.empty() && !key.empty(); }
};

enum class Likeness { same, synonym, initials, prefix, none };

Likeness likeness(const Spelling& value, const Spelling& allowed) {
  if (!value.key.empty() && value.key == allowed.key) return Likeness::same;
  if (std::ranges::any_of(value.groups, [&](std::string_view group) { return allowed.groups.contains(group); })) {
    return Likeness::synonym;
  }
  if (!value.is_word() || !allowed.is_word()) return Likeness::none;
  if (value.key.size() > 1 && allowed.key.size() > 1 &&
      (value.key == allowed.initials || value.initials == allowed.key)) {
    return Likeness::initials;
  }
  // "No" is not short for "Not reported", nor "Stage I" for "Stage II"; and only a short code stands for a longer
  // value.
  const bool whole_word = value.key.size() > 1 && !value.groups.empty();
  const bool numeral =
      value.key.ends_with('i') && allowed.key.find_first_not_of("ivx", value.key.size()) == std::string::npos;
  const bool shortened = allowed.key.starts_with(value.key) && !whole_word && !numeral;
  const bool coded = allowed.key.size() <= 3 && value.key.starts_with(allowed.key) && value.initials.size() == 1 &&
                     (allowed.key.size() == 1 || allowed.groups.empty()) && value.groups.empty();
  return shortened || coded ? Likeness::prefix : Likeness::none;
}

struct Placement {
  Likeness likeness = Likeness::none;
  size_t allowed = 0;
};

Placement place_value(const Spelling& value, const std::vector<Spelling>& allowed) {
  Placement best;
  bool tied = false;
  for (size_t i = 0; i < allowed.size(); ++i) {
    const Likeness found = likeness(value, allowed[i]);
    if (found > best.likeness) continue;
    tied = found == best.likeness;
    best = {found, i};
  }
  return tied ? Placement() : best;
}

// What earlier rules made of each value, or "" where they disagree.
std::map<std::string, std::string> remembered_values(std::span<const Mapping> mappings, const std::string& target) {
  std::map<std::string, std::string> remembered;
  for (const Mapping& mapping : mappings) {
    const auto rule = mapping.rules.find(target);
    if (rule == mapping.rules.end()) continue;
    for (const auto& [from, to] : rule->second.values) {
      // One source's code 1 says nothing of another's.
      if (from.find_first_not_of("0123456789") == std::string::npos) continue;
      std::string& known = remembered.try_emplace(from, to).first->second;
      if (known != to) known.clear();
    }
  }
  return remembered;
}

}  // namespace

ValueMapProposal propose_value_map(const MappedSchemas& mapped, const std::string& target_path,
                                   std::span<const Mapping> others) {
  const auto target = std::ranges::find(mapped.target.elements, target_path, &Element::path);
  if (target == mapped.target.elements.end() || target->enumeration.empty()) {
    throw Error(Fault::invalid, fmt::format("{} has no element {} with an enumeration. Name one that has, or write the "
                                            "value map yourself.",
                                            mapped.target.id, target_path));
  }
  std::set<std::string> values;
  bool has_source = false;
  for (const Element& source : mapped.source.elements) {
    if (!mapped.mapping.correspondences.contains({source.path, target_path})) continue;
    has_source = true;
    values.insert(source.enumeration.begin(), source.enumeration.end());
    if (!mapped.source.masked) values.insert(source.values.begin(), source.values.end());
  }
  if (!has_source)
    throw Error(Fault::conflict, fmt::format("Nothing is mapped onto {}. Confirm its source first.", target_path));

  ValueMapProposal proposal{{.kind = Rule::Kind::value_map}};
  std::map<std::string, std::string>& entries = proposal.rule.values;
  if (const auto own = mapped.mapping.rules.find(target_path); own != mapped.mapping.rules.end())
    entries = own->second.values;
  const std::set<std::string_view> as_they_stand(target->enumeration.begin(), target->enumeration.end());
  const std::vector<Spelling> allowed(target->enumeration.begin(), target->enumeration.end());
  std::map<std::string, std::string> remembered = remembered_values(others, target_path);
  std::map<std::string, Placement> placements;
  std::map<size_t, std::set<std::string>> longer_claims;  // the values that would be cut down to one code
  for (const std::string& value : values) {
    if (entries.contains(value) || as_they_stand.contains(value)) continue;
    if (!remembered[value].empty() && as_they_stand.contains(remembered[value])) {
      entries[value] = remembered[value];
      continue;
    }
    const Spelling spelling(value);
    const Placement placement = placements[value] = place_value(spelling, allowed);
    if (placement.likeness != Likeness::none && spelling.key.size() > allowed[placement.allowed].key.size()) {
      longer_claims[placement.allowed].insert(spelling.key);
    }
  }
  for (const auto& [value, placement] : placements) {
    if (placement.likeness == Likeness::none ||
        (placement.likeness > Likeness::synonym && longer_claims[placement.allowed].size() > 1)) {
      proposal.unplaced.push_back(value);
    } else {
      entries[value] = target->enumeration[placement.allowed];
    }
  }
  return proposal;
}

}  // namespace mkb
