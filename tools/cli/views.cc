#include "tools/cli/views.h"

#include <fmt/format.h>

#include <algorithm>

#include "tools/cli/files.h"

namespace mkb::cli {
namespace {

constexpr size_t kProseWidth = 44;

// The first few that differ.
std::string some_values(const Json& element) {
  std::vector<std::string> values;
  for (const char* key : {"values", "enumeration"}) {
    for (const std::string& value : Field(element)[key].texts()) {
      if (values.size() < 4 && std::ranges::find(values, value) == values.end()) values.push_back(value);
    }
  }
  return shortened(fmt::format("{}", fmt::join(values, " | ")), kProseWidth);
}

}  // namespace

std::string plain(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_boolean()) return value == true ? "yes" : "";
  if (value.is_number_float()) return fmt::format("{:.2f}", value.get<double>());
  if (value.is_number()) return value.dump();
  std::vector<std::string> parts;
  for (const auto& item : value.items()) {
    parts.push_back(value.is_object() ? item.key() + " " + plain(item.value()) : plain(item.value()));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string plain(const Json& object, const std::string& key) { return plain(Field(object)[key].json()); }

void print_items(const Json& items, const std::vector<std::string>& keys) {
  Row heading;
  for (std::string key : keys) {
    for (char& c : key) c = c == '_' ? ' ' : std::toupper(c);
    heading.emplace_back(key);
  }
  std::vector<Row> rows;
  for (const Json& item : items) {
    Row& row = rows.emplace_back();
    for (const std::string& key : keys) row.emplace_back(plain(item, key));
  }
  if (rows.empty()) tell("Nothing found.");
  print_table(heading, std::move(rows));
}

void print_schema(const Json& schema) {
  std::vector<Row> rows;
  for (const Json& element : schema.at("elements")) {
    std::string traits;
    for (const char* trait : {"key", "required", "repeated"}) {
      if (element.value(trait, false)) traits.append(traits.empty() ? "" : " ").append(trait);
    }
    rows.push_back({plain(element, "path"),
                    plain(element, "type"),
                    shortened(plain(element, "declared_type"), kProseWidth),
                    traits,
                    some_values(element),
                    {shortened(plain(element, "description"), kProseWidth), Colour::faint}});
  }
  print_table({"PATH", "TYPE", "DECLARED", "TRAITS", "VALUES", "DESCRIPTION"}, std::move(rows));
  say("");
  const std::string guessed = plain(schema, "guessed");
  say(fmt::format("{}, read as {}.{}", counted(schema.at("elements").size(), "element"), plain(schema, "format"),
                  guessed.empty() ? "" : " Guessed: " + dump_json(schema.at("guessed"))));
  for (const std::string& note : Field(schema)["notes"].texts()) say(with_option_names(note));
}

void print_mapping(const Json& mapping) {
  std::vector<Row> rows;
  const auto add_pair = [&](const Json& pair, const Cell& decision, const std::string& detail = "") {
    rows.push_back({plain(pair, "source"), plain(pair, "target"), decision, detail});
  };
  const Field lists(mapping);
  for (const Json& pair : lists["correspondences"].json()) add_pair(pair, {"confirmed", Colour::green});
  for (const Json& pair : lists["rejected"].json()) add_pair(pair, {"rejected", Colour::red});
  for (const std::string& path : lists["unmatched"].texts()) rows.push_back({path, "", {"no match", Colour::faint}});
  for (const std::string& path : lists["withdraw"].texts()) rows.push_back({path, "", "undecided"});
  for (const auto& [target, rule] : lists["rules"].members())
    rows.push_back({"", target, "rule", dump_json(rule.json())});
  for (const Json& stale : lists["stale"].json()) {
    add_pair(stale, {"stale", Colour::yellow}, plain(stale, "kind") + ": " + plain(stale, "reason"));
  }
  print_table({"SOURCE", "TARGET", "DECISION", "DETAIL"}, std::move(rows));
}

std::string store_summary(const Json& statistics) {
  return fmt::format("{}, {} and {}, at revision {}", counted(statistics.at("schemas"), "schema"),
                     counted(statistics.at("mappings"), "mapping"), counted(statistics.at("domains"), "domain"),
                     plain(statistics, "revision"));
}

}  // namespace mkb::cli
