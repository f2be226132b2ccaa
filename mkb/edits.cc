// The part of mkb/decisions.h that is about edits and their undoing.
#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "mkb/decisions.h"
#include "schema/error.h"
#include "schema/text.h"

namespace mkb {
namespace {

using Pairs = std::set<Correspondence>;
using StaleKind = StaleDecision::Kind;

auto pairs_from(const Pairs& pairs, const std::string& source) {
  return std::ranges::subrange(pairs.lower_bound({source, ""}), pairs.lower_bound({source + '\0', ""}));
}

void erase_pairs_from(Pairs& pairs, const std::string& source) {
  const auto range = pairs_from(pairs, source);
  pairs.erase(range.begin(), range.end());
}

// The source elements that have a correspondence, or are known to have none.
std::set<std::string> decided_sources(const Mapping& mapping) {
  std::set<std::string> sources = mapping.unmatched;
  for (const Correspondence& pair : mapping.correspondences) sources.insert(pair.source);
  return sources;
}

void require_element(const Skeleton& skeleton, const std::string& path, Fault fault) {
  if (skeleton.has(path)) return;
  const Schema& schema = skeleton.schema();
  const std::string ending = ascii_lower(path.starts_with('/') ? path : '/' + path);
  const auto near = std::ranges::find_if(
      schema.elements, [&](const Element& element) { return ascii_lower(element.path).ends_with(ending); });
  throw Error(fault, fmt::format("The schema \"{}\" has no element \"{}\" in its present version. {}", schema.id, path,
                                 near != schema.elements.end() ? fmt::format("Did you mean \"{}\"?", near->path)
                                                               : "Get the schema to see its paths."));
}

void require_elements(const Mapping& mapping, Ends ends, Fault fault) {
  for (const Pairs* pairs : {&mapping.correspondences, &mapping.rejected}) {
    for (const Correspondence& pair : *pairs) {
      require_element(ends.source, pair.source, fault);
      require_element(ends.target, pair.target, fault);
    }
  }
  for (const std::string& source : mapping.unmatched) require_element(ends.source, source, fault);
  for (const auto& [target, rule] : mapping.rules) {
    require_element(ends.target, target, fault);
    for (const std::string& source : rule.sources) require_element(ends.source, source, fault);
  }
}

void require_consistent(const Mapping& mapping, Fault fault) {
  for (const Correspondence& pair : mapping.correspondences) {
    if (mapping.rejected.contains(pair)) {
      throw Error(fault,
                  fmt::format(R"(The pair of "{}" and "{}" would be both confirmed and rejected. Keep one of the two.)",
                              pair.source, pair.target));
    }
    if (mapping.unmatched.contains(pair.source)) {
      throw Error(fault, fmt::format(R"("{}" would both correspond to "{}" and be unmatched. Keep one of the two.)",
                                     pair.source, pair.target));
    }
  }
}

bool overrules(const MappingEdit& edit, const std::set<std::string>& decided, const StaleDecision& stale) {
  const Correspondence pair{stale.source, stale.target};
  if (stale.kind == StaleKind::rule) {
    return edit.withdraw_rules.contains(stale.target) || edit.decisions.rules.contains(stale.target);
  }
  if (edit.withdraw.contains(stale.source) || edit.decisions.rejected.contains(pair)) return true;
  if (stale.kind != StaleKind::rejected) return decided.contains(stale.source);
  return edit.withdraw_rejected.contains(pair) || edit.decisions.correspondences.contains(pair);
}

bool same_decision_on(const std::string& source, const Mapping& a, const Mapping& b) {
  return a.unmatched.contains(source) == b.unmatched.contains(source) &&
         std::ranges::equal(pairs_from(a.correspondences, source), pairs_from(b.correspondences, source));
}

bool same_rule_on(const std::string& target, const Mapping& a, const Mapping& b) {
  const auto in_a = a.rules.find(target), in_b = b.rules.find(target);
  if (in_a == a.rules.end() || in_b == b.rules.end()) return in_a == a.rules.end() && in_b == b.rules.end();
  return in_a->second == in_b->second;
}

// What `a` has and `b` has not. A source element's correspondences count as one decision.
Mapping only_in(const Mapping& a, const Mapping& b) {
  Mapping only;
  for (const std::string& source : decided_sources(a)) {
    if (same_decision_on(source, a, b)) continue;
    for (const Correspondence& pair : pairs_from(a.correspondences, source)) only.correspondences.insert(pair);
    if (a.unmatched.contains(source)) only.unmatched.insert(source);
  }
  std::ranges::set_difference(a.rejected, b.rejected, std::inserter(only.rejected, only.rejected.end()));
  for (const auto& [target, rule] : a.rules) {
    if (!same_rule_on(target, a, b)) only.rules[target] = rule;
  }
  return only;
}

// Stale decisions are the same if they say the same, whatever has happened to their elements since.
std::vector<StaleDecision> only_in(std::vector<StaleDecision> a, const std::vector<StaleDecision>& b) {
  std::set<std::tuple<StaleKind, std::string, std::string>> in_b;
  for (const StaleDecision& stale : b) in_b.emplace(stale.kind, stale.source, stale.target);
  std::erase_if(a, [&](const StaleDecision& stale) { return in_b.contains({stale.kind, stale.source, stale.target}); });
  return a;
}

}  // namespace

void check_edit(const MappingEdit& edit, const StoredMapping& before, Ends ends) {
  require_elements(edit.decisions, ends, Fault::invalid);
  require_consistent(edit.decisions, Fault::invalid);

  std::set<std::string> stale_sources, stale_targets;
  for (const StaleDecision& stale : before.stale) {
    stale_sources.insert(stale.source);
    stale_targets.insert(stale.target);
  }
  const auto require_source = [&](const std::string& path) {
    if (path.empty() || !stale_sources.contains(path)) require_element(ends.source, path, Fault::invalid);
  };
  const auto require_target = [&](const std::string& path) {
    if (path.empty() || !stale_targets.contains(path)) require_element(ends.target, path, Fault::invalid);
  };
  std::ranges::for_each(edit.withdraw, require_source);
  std::ranges::for_each(edit.withdraw_rules, require_target);
  for (const Correspondence& pair : edit.withdraw_rejected) {
    require_source(pair.source);
    require_target(pair.target);
  }
}

StoredMapping patched(StoredMapping mapping, const MappingEdit& edit, const Skeleton& source) {
  Mapping& now = mapping.decisions;
  std::set<std::string> decided = decided_sources(edit.decisions);
  for (const auto* paths : {&edit.withdraw, &std::as_const(decided)}) {
    for (const std::string& path : *paths) {
      erase_pairs_from(now.correspondences, path);
      now.unmatched.erase(path);
    }
  }
  for (const std::string& path : edit.withdraw) erase_pairs_from(now.rejected, path);
  for (const Correspondence& pair : edit.withdraw_rejected) now.rejected.erase(pair);
  for (const std::string& target : edit.withdraw_rules) now.rules.erase(target);

  for (const Correspondence& pair : edit.decisions.correspondences) {
    now.rejected.erase(pair);
    now.correspondences.insert(pair);
  }
  for (const Correspondence& pair : edit.decisions.rejected) {
    now.correspondences.erase(pair);
    now.rejected.insert(pair);
  }
  now.unmatched.insert(edit.decisions.unmatched.begin(), edit.decisions.unmatched.end());
  for (const auto& [target, rule] : edit.decisions.rules) now.rules[target] = rule;

  for (size_t i = 0; edit.complete && i < source.kinds().size(); ++i) {
    const std::string& path = source.schema().elements[i].path;
    if (source.kinds()[i] == Type::object || !pairs_from(now.correspondences, path).empty()) continue;
    now.unmatched.insert(path);
    decided.insert(path);
  }
  std::erase_if(mapping.stale, [&](const StaleDecision& stale) { return overrules(edit, decided, stale); });
  return mapping;
}

void describe_change(const StoredMapping& before, const StoredMapping& after, AuditRecord& record) {
  record.added = only_in(after.decisions, before.decisions);
  record.removed = only_in(before.decisions, after.decisions);
  record.stale_added = only_in(after.stale, before.stale);
  record.stale_removed = only_in(before.stale, after.stale);
}

StoredMapping reverted(StoredMapping mapping, const AuditRecord& record, Ends ends) {
  Mapping& now = mapping.decisions;
  const auto require_unchanged = [&](bool unchanged, const std::string& path) {
    if (unchanged) return;
    throw Error(Fault::conflict, fmt::format("The decision on \"{}\" has changed since revision {}. Undo the later "
                                             "change first, or decide it anew.",
                                             path, record.revision));
  };
  for (const Mapping* side : {&record.added, &record.removed}) {
    for (const std::string& path : decided_sources(*side)) {
      require_unchanged(same_decision_on(path, now, record.added), path);
    }
    for (const Correspondence& pair : side->rejected) {
      require_unchanged(now.rejected.contains(pair) == record.added.rejected.contains(pair), pair.source);
    }
    for (const auto& [path, rule] : side->rules) require_unchanged(same_rule_on(path, now, record.added), path);
  }
  require_elements(record.removed, ends, Fault::conflict);

  now = only_in(now, record.added);
  now.source = record.schema;
  now.target = record.target;
  Mapping restored = record.removed;
  now.correspondences.merge(restored.correspondences);
  now.rejected.merge(restored.rejected);
  now.unmatched.merge(restored.unmatched);
  now.rules.merge(restored.rules);
  require_consistent(now, Fault::conflict);

  mapping.stale = only_in(only_in(std::move(mapping.stale), record.stale_added), record.stale_removed);
  mapping.stale.insert(mapping.stale.end(), record.stale_removed.begin(), record.stale_removed.end());
  return mapping;
}

LiveMapping live_mapping(const StoredMapping& mapping) {
  LiveMapping live{mapping.decisions};
  if (mapping.stale.empty() && mapping.newcomers.empty()) return live;
  const std::set<std::string> decided = decided_sources(mapping.decisions);
  Pairs carried;
  std::set<std::string> reopened = mapping.newcomers;
  for (const StaleDecision& stale : mapping.stale) {
    const Correspondence& pair = stale.successor;
    if (!pair.source.empty() && !decided.contains(pair.source) && !mapping.decisions.rejected.contains(pair)) {
      carried.insert(pair);
    }
    const bool settled_it = stale.kind == StaleKind::correspondence || stale.kind == StaleKind::unmatched;
    if (settled_it && stale.reason != StaleDecision::Reason::source_gone) reopened.insert(stale.source);
  }
  live.carried.assign(carried.begin(), carried.end());
  std::ranges::set_difference(reopened, decided, std::back_inserter(live.reopened));
  return live;
}

}  // namespace mkb
