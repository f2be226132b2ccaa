#include "importers/languages/catalog.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "schema/error.h"
#include "schema/path.h"
#include "schema/text.h"

namespace mkb {
namespace {

constexpr size_t kMaxNamesakes = 1000;  // tables of one name, in different schemas

void emit_columns(std::vector<CatalogColumn>& columns, const std::string& parent, TextBudget& budget, Schema& schema) {
  for (CatalogColumn& column : columns) {
    if (column.dropped) continue;
    const std::string path = child_path(parent, column.name);
    Element& element = schema.elements.emplace_back(std::move(column.element));
    element.path = path;
    if (const Element* type = column.user_type) {
      element.type = type->type;
      element.required |= type->required;
      if (element.enumeration.empty()) element.enumeration = type->enumeration;
    }
    budget.spend(element);
    emit_columns(column.fields, path, budget, schema);
  }
}

void fill_samples(Table& table) {
  std::vector<Element> sampled(table.columns.size());
  table.sampler->fill(sampled);
  for (size_t i = 0; i < sampled.size(); ++i) {
    if (sampled[i].values.empty()) continue;
    table.columns[i].element.values = std::move(sampled[i].values);
    table.columns[i].element.records = std::move(sampled[i].records);
  }
}

}  // namespace

CatalogColumn* Table::find(const std::string& column) {
  const auto live = [&](const auto& places, const std::string& key) {
    const auto found = places.find(key);
    return found == places.end() || columns[found->second].dropped ? nullptr : &columns[found->second];
  };
  CatalogColumn* found = live(exact_, column);
  return found != nullptr ? found : live(folded_, ascii_lower(column));
}

CatalogColumn& Table::add(CatalogColumn column) {
  if (CatalogColumn* old = find(column.name); old != nullptr && old->name == column.name)
    return *old = std::move(column);
  exact_[column.name] = folded_[ascii_lower(column.name)] = columns.size();
  return columns.emplace_back(std::move(column));
}

void Table::rename(CatalogColumn& column, const std::string& new_name) {
  exact_.erase(column.name);
  folded_.erase(ascii_lower(column.name));
  column.name = new_name;
  exact_[new_name] = folded_[ascii_lower(new_name)] = &column - columns.data();
}

Table* Catalog::find(const TableName& name) {
  const auto namesakes = by_name_.find(ascii_lower(name.name));
  if (namesakes == by_name_.end()) return nullptr;
  std::erase_if(namesakes->second, [](const Table* table) { return table->dropped; });
  Table* best = nullptr;
  int best_fit = 0;
  for (Table* table : namesakes->second) {
    const bool same_schema = ascii_lower(table->name.schema) == ascii_lower(name.schema);
    if (!same_schema && !table->name.schema.empty() && !name.schema.empty()) continue;
    const int fit = (same_schema ? 2 : 0) + (table->name.name == name.name ? 1 : 0);
    if (fit >= best_fit) std::tie(best, best_fit) = std::pair(table, fit);
  }
  return best;
}

Table& Catalog::add(TableName name) {
  auto& namesakes = by_name_[ascii_lower(name.name)];
  if (namesakes.size() == kMaxNamesakes || tables_.size() == kMaxElements) {
    throw Error(Fault::too_large,
                fmt::format("The file has more than {} tables, or more than {} named \"{}\". Upload a part of it.",
                            kMaxElements, kMaxNamesakes, name.name));
  }
  return *namesakes.emplace_back(&tables_.emplace_back(std::move(name)));
}

void Catalog::rename(Table& table, const std::string& new_name) {
  std::erase(by_name_[ascii_lower(table.name.name)], &table);
  if (Table* old = find({table.name.schema, new_name}); old != nullptr && old->name.schema == table.name.schema)
    old->dropped = true;
  table.name.name = new_name;
  by_name_[ascii_lower(new_name)].push_back(&table);
}

Sampler& Catalog::sampler(Table& table) {
  if (!table.sampler) table.sampler.emplace(kMaxSampleBytes / std::max(expected_tables_, tables_.size()));
  return *table.sampler;
}

size_t Catalog::partitions() const {
  return std::ranges::count_if(tables_, [](const Table& table) { return table.whole != nullptr; });
}

Schema Catalog::finish(std::string_view root) {
  const auto is_listed = [](const Table& table) {
    return !table.dropped && table.whole == nullptr && !table.columns.empty();
  };
  std::unordered_map<std::string, int> uses;
  for (const Table& table : tables_) uses[table.name.name] += is_listed(table) ? 1 : 0;
  const auto shown_name = [&](const Table& table) {
    const auto& [owner, name] = table.name;
    return uses[name] > 1 && !owner.empty() ? owner + "." + name : name;
  };
  const auto is_root = [&](const Table& table) {
    return is_listed(table) && ascii_lower(shown_name(table)) == ascii_lower(root);
  };
  const bool picks = !root.empty() && std::ranges::any_of(tables_, is_root);
  Schema schema;
  for (Table& table : tables_) {
    if (picks ? !is_root(table) : !is_listed(table)) continue;
    const std::string path = table.name.name.empty() ? "" : child_path("", shown_name(table));
    if (!path.empty()) schema.elements.push_back({.path = path, .description = table.description});
    if (table.sampler) fill_samples(table);
    emit_columns(table.columns, path, budget, schema);
  }
  return schema;
}

}  // namespace mkb
