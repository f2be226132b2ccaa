// The part of mkb/decisions.h that follows schemas from one version to the next.
#include <algorithm>
#include <tuple>

#include "mkb/decisions.h"

namespace mkb {
namespace {

// The stale decisions come last, since they are older than the others and yield to them.
std::vector<StaleDecision> all_decisions(const StoredMapping& mapping, Ends was) {
  using enum StaleDecision::Kind;
  std::vector<StaleDecision> all;
  const auto add = [&](StaleDecision::Kind kind, const std::string& source, const std::string& target) -> auto& {
    return all.emplace_back(StaleDecision{.kind = kind,
                                          .source = source,
                                          .target = target,
                                          .source_type = was.source.kind(source),
                                          .target_type = was.target.kind(target),
                                          .target_version = was.target.schema().version});
  };
  for (const auto& [source, target] : mapping.decisions.correspondences) add(correspondence, source, target);
  for (const auto& [source, target] : mapping.decisions.rejected) add(rejected, source, target);
  for (const std::string& source : mapping.decisions.unmatched) add(unmatched, source, "");
  for (const auto& [target, recipe] : mapping.decisions.rules) add(rule, "", target).rule = recipe;
  all.insert(all.end(), mapping.stale.begin(), mapping.stale.end());
  return all;
}

std::optional<StaleDecision::Reason> why_stale(const StaleDecision& decision, Ends ends, const Growth& grew) {
  using enum StaleDecision::Reason;
  const bool has_source = !decision.source.empty(), has_target = !decision.target.empty();
  const auto gone = [&](const std::string& source) { return !ends.source.has(source); };
  if ((has_source && gone(decision.source)) || std::ranges::any_of(decision.rule.sources, gone)) return source_gone;
  if (has_target && !ends.target.has(decision.target)) return target_gone;
  if (has_source && !compatible_kinds(decision.source_type, ends.source.kind(decision.source))) return source_type;
  if (has_target && !compatible_kinds(decision.target_type, ends.target.kind(decision.target))) return target_type;
  if (!has_target && grew(decision.target_version)) return target_grew;
  return std::nullopt;
}

// Adds the decision, unless the mapping says otherwise.
void reinstate(const StaleDecision& decision, Mapping& mapping) {
  const Correspondence pair{decision.source, decision.target};
  switch (decision.kind) {
    case StaleDecision::Kind::correspondence:
      if (!mapping.rejected.contains(pair) && !mapping.unmatched.contains(pair.source)) {
        mapping.correspondences.insert(pair);
      }
      break;
    case StaleDecision::Kind::rejected:
      if (!mapping.correspondences.contains(pair)) mapping.rejected.insert(pair);
      break;
    case StaleDecision::Kind::unmatched:
      if (const auto next = mapping.correspondences.lower_bound(pair);
          next == mapping.correspondences.end() || next->source != pair.source) {
        mapping.unmatched.insert(pair.source);
      }
      break;
    case StaleDecision::Kind::rule:
      mapping.rules.emplace(decision.target, decision.rule);
      break;
  }
}

// Where an element is now, given where it was last seen to go; empty if nowhere. Only a schema that changed has moves.
std::string whereabouts(const std::string& path, const std::string& last_seen, const Skeleton& was, const Skeleton& is,
                        const Moves& moves) {
  if (is.has(path)) return path;
  const std::string& from = was.has(path) ? path : last_seen;
  if (is.has(from)) return from;
  const auto found = &was == &is ? moves.end() : moves.find(from);
  return found == moves.end() ? "" : found->second;
}

void each_label(Domain& domain, const auto& visit) {
  for (Constraint& constraint : domain.constraints) std::ranges::for_each(constraint.labels, visit);
  for (Recogniser& recogniser : domain.recognisers) visit(recogniser.label);
  for (auto& [general, below] : domain.hierarchy) {
    for (std::string& label : below) {
      if (label.starts_with('/') && !domain.hierarchy.contains(label)) visit(label);
    }
  }
}

}  // namespace

StoredMapping followed(const StoredMapping& mapping, Ends was, Ends ends, const Moves& moves, const Growth& grew) {
  const SheetRenaming source_path(was.source.schema(), ends.source.schema());
  const SheetRenaming target_path(was.target.schema(), ends.target.schema());
  StoredMapping next{.decisions = {mapping.decisions.source, mapping.decisions.target}, .revision = mapping.revision};
  next.newcomers = gained_fields(was.source, ends.source);
  for (const std::string& path : mapping.newcomers) {
    if (ends.source.has(source_path(path))) next.newcomers.insert(source_path(path));
  }
  for (StaleDecision& decision : all_decisions(mapping, was)) {
    Correspondence successor{whereabouts(decision.source, decision.successor.source, was.source, ends.source, moves),
                             whereabouts(decision.target, decision.successor.target, was.target, ends.target, moves)};
    decision.source = source_path(decision.source);
    decision.target = target_path(decision.target);
    for (std::string& source : decision.rule.sources) source = source_path(source);
    const auto reason = why_stale(decision, ends, grew);
    if (!reason) {
      reinstate(decision, next.decisions);
      continue;
    }
    const bool moved = decision.kind == StaleDecision::Kind::correspondence && !successor.source.empty() &&
                       !successor.target.empty() && successor != Correspondence{decision.source, decision.target};
    decision.successor = moved ? std::move(successor) : Correspondence();
    decision.reason = *reason;
    next.stale.push_back(std::move(decision));
  }
  const auto identity = [](const StaleDecision& stale) { return std::tie(stale.source, stale.target, stale.kind); };
  std::ranges::stable_sort(next.stale, {}, identity);
  next.stale.erase(std::ranges::unique(next.stale, {}, identity).begin(), next.stale.end());
  return next;
}

StoredDomain followed(StoredDomain domain, const Skeleton& schema, const SheetRenaming& renamed) {
  std::map<std::string, std::vector<std::string>> hierarchy;
  std::set<std::string> stale;
  for (const auto& [general, below] : domain.domain.hierarchy) {
    std::ranges::transform(below, std::back_inserter(hierarchy[renamed(general)]), renamed);
  }
  domain.domain.hierarchy = std::move(hierarchy);
  each_label(domain.domain, [&](std::string& label) {
    if (!schema.has(label)) label = renamed(label);
    if (!schema.has(label)) stale.insert(label);
  });
  domain.stale.assign(stale.begin(), stale.end());
  return domain;
}

Domain live_domain(const StoredDomain& domain) {
  const auto is_stale = [&](const std::string& label) { return std::ranges::binary_search(domain.stale, label); };
  Domain live = domain.domain;
  std::erase_if(live.constraints, [&](const Constraint& rule) { return std::ranges::any_of(rule.labels, is_stale); });
  std::erase_if(live.recognisers, [&](const Recogniser& recogniser) { return is_stale(recogniser.label); });
  for (auto& [general, below] : live.hierarchy) std::erase_if(below, is_stale);
  return live;
}

}  // namespace mkb
