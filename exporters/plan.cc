#include "exporters/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "exporters/dates.h"
#include "schema/error.h"
#include "schema/path.h"
#include "schema/text.h"

namespace mkb {
namespace {

constexpr size_t kMostUnfilledColumns = 1000;  // PostgreSQL allows 1,600 columns

// In JSON, the objects at the top are parts of one record.
bool has_tables(const Schema& schema) {
  if (schema.format.starts_with("json") || schema.format == "avro" || schema.format == "yaml") return false;
  return std::ranges::none_of(schema.elements,
                              [](const Element& element) { return element.parent < 0 && element.leaf; });
}

std::string table_path(std::string_view path) { return std::string(path.substr(0, path.find('/', 1))); }

bool is_below(std::string_view path, std::string_view table) {
  return path.starts_with(table) && path.size() > table.size() && path[table.size()] == '/';
}

// The one table that holds all of `paths`.
std::string common_table(const Schema& schema, const std::set<std::string>& paths, std::string_view complaint) {
  if (!has_tables(schema) || paths.empty()) return "";
  std::map<std::string, std::string> examples;
  for (const std::string& path : paths) examples.try_emplace(table_path(path), path);
  if (examples.size() == 1) return examples.begin()->first;
  std::vector<std::string> tables;
  tables.reserve(examples.size());
  for (const auto& [table, example] : examples) tables.push_back(fmt::format("{} ({})", path_name(table), example));
  throw Error(Fault::conflict, fmt::format(fmt::runtime(complaint), first_few(tables)));
}

// An inner element is a column too if it is in `used`.
std::vector<FlatColumn> columns_of(const Schema& schema, const std::string& table, const std::set<std::string>& used) {
  std::vector<FlatColumn> columns;
  std::unordered_map<std::string, int> namesakes;
  for (const Element& element : schema.elements) {
    if (!used.contains(element.path) && !(is_below(element.path, table) && element.holds_value())) continue;
    columns.push_back({&element, path_name(element.path)});
    ++namesakes[columns.back().name];
  }
  for (FlatColumn& column : columns) {
    if (namesakes[column.name] == 1 || column.element->path == table) continue;
    column.name = fmt::format("{}", fmt::join(path_names(column.element->path.substr(table.size())), "."));
  }
  return columns;
}

// For each element, whether every record must have it, once `filled` are there.
std::vector<bool> demanded_elements(const Schema& schema, const std::string& table,
                                    const std::set<std::string>& filled) {
  std::vector<bool> present(schema.elements.size());
  for (size_t i = present.size(); i-- > 0;) {
    const Element& element = schema.elements[i];
    if (filled.contains(element.path) || element.path == table) present[i] = true;
    if (present[i] && element.parent >= 0) present[element.parent] = true;
  }
  std::vector<bool> demanded(present.size());
  for (size_t i = 0; i < present.size(); ++i) {
    const int parent = schema.elements[i].parent;
    demanded[i] = schema.elements[i].required && (parent < 0 || present[parent] || demanded[parent]);
  }
  return demanded;
}

void put_in_order(PlannedColumn& output, const std::vector<FlatColumn>& inputs) {
  std::unordered_map<std::string_view, size_t> places;
  const size_t listed = output.rule == nullptr ? 0 : output.rule->sources.size();
  for (size_t i = 0; i < listed; ++i) places.try_emplace(output.rule->sources[i], i);
  std::ranges::sort(output.sources, {}, [&](size_t input) {
    const auto found = places.find(inputs[input].element->path);
    return found == places.end() ? listed + input : found->second;
  });
}

void check_rule(const PlannedColumn& output, Plan& plan) {
  if (output.sources.size() > 1 && !output.is(Rule::Kind::concatenate) && !output.is(Rule::Kind::first_non_empty)) {
    std::vector<std::string> sources;
    sources.reserve(output.sources.size());
    for (const size_t input : output.sources) sources.push_back(plan.inputs[input].element->path);
    plan.obstacles.push_back(
        fmt::format("{} has several sources ({}) and no rule to join them: give it concatenate or "
                    "first_non_empty, or keep one source.",
                    output.element->path, first_few(sources)));
  }
  if (!output.is(Rule::Kind::date_format)) return;
  const std::string fault = date_rule_fault(*output.rule);
  if (!fault.empty()) plan.obstacles.push_back(fmt::format("The date rule of {} {}.", output.element->path, fault));
}

}  // namespace

Plan plan_query(const MappedSchemas& mapped, const std::string& target_table) {
  const Mapping& mapping = mapped.mapping;
  std::set<std::string> targets;
  std::set<std::string> constants;
  for (const Correspondence& pair : mapping.correspondences) targets.insert(pair.target);
  for (const auto& [target, rule] : mapping.rules) {
    if (rule.kind == Rule::Kind::constant) constants.insert(*targets.insert(target).first);
  }
  if (!target_table.empty()) {
    const std::string chosen = target_table.starts_with('/') ? target_table : child_path("", target_table);
    std::erase_if(targets, [&](const std::string& target) { return table_path(target) != chosen; });
  }
  if (targets.empty()) {
    throw Error(Fault::conflict, fmt::format("Nothing in {} is mapped onto {}. Review the matches, and confirm them.",
                                             mapped.source.id, target_table.empty() ? mapped.target.id : target_table));
  }
  const auto is_used = [&](const Correspondence& pair) {
    return targets.contains(pair.target) && !constants.contains(pair.target);
  };
  std::set<std::string> sources;
  for (const Correspondence& pair : mapping.correspondences) {
    if (is_used(pair)) sources.insert(pair.source);
  }

  const std::string into =
      common_table(mapped.target, targets, "The targets are in several tables: {}. Pick one with target_table=.");
  const std::string from = common_table(
      mapped.source, sources, "The sources are in several tables: {}. Join them into one table first, and map that.");
  Plan plan{path_name(from), columns_of(mapped.source, from, sources)};
  std::unordered_map<std::string_view, size_t> input_at;
  for (size_t i = 0; i < plan.inputs.size(); ++i) input_at[plan.inputs[i].element->path] = i;
  std::unordered_map<std::string_view, std::vector<size_t>> sources_of;
  for (const Correspondence& pair : mapping.correspondences) {
    if (is_used(pair)) sources_of[pair.target].push_back(input_at.at(pair.source));
  }

  const std::vector<FlatColumn> columns = columns_of(mapped.target, into, targets);
  const std::vector<bool> demanded = demanded_elements(mapped.target, into, targets);
  for (const FlatColumn& column : columns) {
    const std::string& path = column.element->path;
    const auto rule = mapping.rules.find(path);
    PlannedColumn output{column, std::move(sources_of[path]), rule == mapping.rules.end() ? nullptr : &rule->second};
    output.required = demanded[column.element - mapped.target.elements.data()];
    if (!output.filled() && !output.required && columns.size() > kMostUnfilledColumns) continue;
    put_in_order(output, plan.inputs);
    check_rule(output, plan);
    plan.outputs.push_back(std::move(output));
  }
  return plan;
}

void refuse_obstacles(const Plan& plan) {
  if (!plan.obstacles.empty()) throw Error(Fault::conflict, first_few(plan.obstacles, " "));
}

}  // namespace mkb
