#include "learners/constraints/samples.h"

#include <algorithm>
#include <set>
#include <string_view>

#include "schema/types.h"

namespace mkb::labelling {
namespace {

Verdict kept_if(bool holds) { return holds ? Verdict::kept : Verdict::broken; }

bool is_missing(std::string_view value) { return type_of_value(value) == Type::unknown; }

// Without the marks for a missing value, which say no more than an empty cell.
std::vector<std::string_view> present_values(const Element& element) {
  std::vector<std::string_view> values(element.values.begin(), element.values.end());
  std::erase_if(values, is_missing);
  return values;
}

bool has_number_type(const Element& element) { return element.type == Type::integer || element.type == Type::decimal; }

// Lenient, so that "$1,200" and "1200 sq ft" pass: a hard constraint should refuse only on clear evidence.
bool is_mostly_digits(std::string_view value) {
  const auto digits = std::ranges::count_if(value, [](char c) { return c >= '0' && c <= '9'; });
  const auto letters = std::ranges::count_if(
      value, [](unsigned char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c >= 0xC0; });
  return digits > 0 && digits >= letters;
}

Verdict holds_numbers(const Element& element) {
  if (element.type != Type::string && element.type != Type::unknown) return kept_if(has_number_type(element));
  const std::vector<std::string_view> values = present_values(element);
  if (values.empty()) return Verdict::unchecked;
  return kept_if(2 * std::ranges::count_if(values, is_mostly_digits) >= std::ssize(values));
}

Verdict is_key(const Element& element) {
  const std::vector<std::string_view> values = present_values(element);
  if (values.empty()) return element.key ? Verdict::kept : Verdict::unchecked;
  return kept_if(std::set(values.begin(), values.end()).size() == values.size());
}

// Each table numbers its records by itself, so those under different roots cannot be lined up.
bool share_records(const Schema& schema, const std::vector<int>& elements) {
  std::set<int> roots;
  for (int element : elements) {
    if (schema.elements[element].parent < 0) return true;
    while (schema.elements[element].parent >= 0) element = schema.elements[element].parent;
    roots.insert(element);
  }
  return roots.size() == 1;
}

// Looks only at the records in which each of the elements has exactly one value.
Verdict determines_last(const Schema& schema, const std::vector<int>& elements) {
  if (!share_records(schema, elements)) return Verdict::unchecked;
  std::map<uint32_t, std::vector<std::string_view>> rows;
  std::set<uint32_t> unusable;
  for (size_t column = 0; column < elements.size(); ++column) {
    const Element& element = schema.elements[elements[column]];
    for (size_t i = 0; i < element.records.size(); ++i) {
      if (is_missing(element.values[i])) continue;
      auto& row = rows[element.records[i]];
      if (row.size() != column) unusable.insert(element.records[i]);
      row.push_back(element.values[i]);
    }
  }
  std::map<std::vector<std::string_view>, std::string_view> dependents;
  for (auto& [record, row] : rows) {
    if (row.size() != elements.size() || unusable.contains(record)) continue;
    const std::string_view dependent = row.back();
    row.pop_back();
    if (dependents.try_emplace(row, dependent).first->second != dependent) return Verdict::broken;
  }
  return dependents.empty() ? Verdict::unchecked : Verdict::kept;
}

Verdict examine(const Schema& schema, Constraint::Kind kind, const std::vector<int>& elements) {
  const Element& first = schema.elements[elements.front()];
  if (kind == Constraint::Kind::numeric) return holds_numbers(first);
  if (kind == Constraint::Kind::textual) {
    return first.type == Type::unknown ? Verdict::unchecked : kept_if(!has_number_type(first));
  }
  if (schema.masked) return Verdict::unchecked;  // different values have the same shape
  return kind == Constraint::Kind::key ? is_key(first) : determines_last(schema, elements);
}

}  // namespace

const Schema* Samples::schema() {
  if (load_) schema_ = std::exchange(load_, nullptr)();
  return schema_.get();
}

Verdict Samples::verdict(Constraint::Kind kind, const std::vector<int>& elements) {
  const auto [entry, added] = verdicts_[kind].try_emplace(elements, Verdict::unchecked);
  if (added && schema() != nullptr) entry->second = examine(*schema_, kind, elements);
  return entry->second;
}

bool Samples::any_values() {
  return schema() != nullptr &&
         std::ranges::any_of(schema_->elements, [](const Element& e) { return !e.values.empty(); });
}

}  // namespace mkb::labelling
