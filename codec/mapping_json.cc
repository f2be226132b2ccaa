#include "codec/mapping_json.h"

#include "codec/names.h"

namespace mkb {
namespace {

constexpr std::string_view kRuleKinds[] = {"concatenate", "first_non_empty", "constant", "date_format", "value_map"};
constexpr std::string_view kStaleKinds[] = {"correspondence", "rejected", "unmatched", "rule"};
constexpr std::string_view kStaleReasons[] = {"source_gone", "target_gone", "source_type", "target_type",
                                              "target_grew"};

Correspondence read_pair(const Field& field) {
  field.only({"source", "target"});
  return {field["source"].text(), field["target"].text()};
}

std::set<Correspondence> read_pairs(const Field& list) {
  std::set<Correspondence> pairs;
  for (const Field& item : list.items()) pairs.insert(read_pair(item));
  return pairs;
}

std::set<std::string> read_paths(const Field& list) {
  const std::vector<std::string> paths = list.texts();
  return {paths.begin(), paths.end()};
}

Json pair_json(const Correspondence& pair) { return {{"source", pair.source}, {"target", pair.target}}; }

Json pairs_json(const std::set<Correspondence>& pairs) {
  Json list = Json::array();
  for (const Correspondence& pair : pairs) list.push_back(pair_json(pair));
  return list;
}

Rule read_rule(const Field& field) {
  Rule rule{.kind = read_name<Rule::Kind>(field["kind"], kRuleKinds)};
  switch (rule.kind) {
    case Rule::Kind::concatenate:
      rule.sources = field.only({"kind", "sources", "separator"})["sources"].texts();
      if (field["separator"]) rule.separator = field["separator"].text();
      break;
    case Rule::Kind::first_non_empty:
      rule.sources = field.only({"kind", "sources"})["sources"].texts();
      break;
    case Rule::Kind::constant:
      rule.value = field.only({"kind", "value"})["value"].text();
      break;
    case Rule::Kind::date_format:
      rule.from = field.only({"kind", "from", "to"})["from"].text();
      rule.to = field["to"].text();
      break;
    case Rule::Kind::value_map:
      for (const auto& [from, to] : field.only({"kind", "values"})["values"].members()) rule.values[from] = to.text();
      break;
  }
  return rule;
}

}  // namespace

Mapping read_decisions(const Field& field) {
  Mapping mapping{.correspondences = read_pairs(field["correspondences"]),
                  .rejected = read_pairs(field["rejected"]),
                  .unmatched = read_paths(field["unmatched"])};
  for (const auto& [target, rule] : field["rules"].members()) mapping.rules[target] = read_rule(rule);
  return mapping;
}

MappingEdit read_mapping_edit(const Field& field) {
  field.only({"correspondences", "rejected", "unmatched", "rules", "complete", "withdraw", "withdraw_rejected",
              "withdraw_rules", "source", "target", "revision", "stale"});
  return {.decisions = read_decisions(field),
          .complete = field["complete"] && field["complete"].flag(),
          .keep_stale = !field["stale"].items().empty(),
          .withdraw = read_paths(field["withdraw"]),
          .withdraw_rejected = read_pairs(field["withdraw_rejected"]),
          .withdraw_rules = read_paths(field["withdraw_rules"])};
}

Json rule_json(const Rule& rule) {
  const std::string_view kind = name_of(rule.kind, kRuleKinds);
  switch (rule.kind) {
    case Rule::Kind::concatenate:
      return {{"kind", kind}, {"sources", rule.sources}, {"separator", rule.separator}};
    case Rule::Kind::first_non_empty:
      return {{"kind", kind}, {"sources", rule.sources}};
    case Rule::Kind::constant:
      return {{"kind", kind}, {"value", rule.value}};
    case Rule::Kind::date_format:
      return {{"kind", kind}, {"from", rule.from}, {"to", rule.to}};
    case Rule::Kind::value_map:
      break;
  }
  return {{"kind", kind}, {"values", rule.values}};
}

Json decisions_json(const Mapping& mapping) {
  std::map<std::string, Json> rules;
  for (const auto& [target, rule] : mapping.rules) rules[target] = rule_json(rule);
  return {{"correspondences", pairs_json(mapping.correspondences)},
          {"rejected", pairs_json(mapping.rejected)},
          {"unmatched", mapping.unmatched},
          {"rules", rules}};
}

Json stale_json(const std::vector<StaleDecision>& stale) {
  Json list = Json::array();
  for (const StaleDecision& decision : stale) {
    Json& json = list.emplace_back();
    json["kind"] = name_of(decision.kind, kStaleKinds);
    if (!decision.source.empty()) json["source"] = decision.source;
    if (!decision.target.empty()) json["target"] = decision.target;
    if (decision.kind == StaleDecision::Kind::rule) json["rule"] = rule_json(decision.rule);
    json["reason"] = name_of(decision.reason, kStaleReasons);
    if (!decision.successor.source.empty()) json["successor"] = pair_json(decision.successor);
    json["source_type"] = type_name(decision.source_type);
    json["target_type"] = type_name(decision.target_type);
    json["target_version"] = decision.target_version;
  }
  return list;
}

std::vector<StaleDecision> read_stale(const Field& list) {
  std::vector<StaleDecision> stale;
  for (const Field& item : list.items()) {
    stale.push_back({.kind = read_name<StaleDecision::Kind>(item["kind"], kStaleKinds),
                     .reason = read_name<StaleDecision::Reason>(item["reason"], kStaleReasons),
                     .source = item["source"] ? item["source"].text() : "",
                     .target = item["target"] ? item["target"].text() : "",
                     .rule = item["rule"] ? read_rule(item["rule"]) : Rule(),
                     .source_type = read_name<Type>(item["source_type"], kTypeNames),
                     .target_type = read_name<Type>(item["target_type"], kTypeNames),
                     .target_version = static_cast<uint32_t>(item["target_version"].integer(0, UINT32_MAX)),
                     .successor = item["successor"] ? read_pair(item["successor"]) : Correspondence()});
  }
  return stale;
}

Json stored_mapping_json(const StoredMapping& mapping) {
  Json json = {
      {"source", mapping.decisions.source}, {"target", mapping.decisions.target}, {"revision", mapping.revision}};
  json.update(decisions_json(mapping.decisions));
  json["stale"] = stale_json(mapping.stale);
  return json;
}

}  // namespace mkb
