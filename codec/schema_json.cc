#include "codec/schema_json.h"

#include <algorithm>
#include <optional>

#include "schema/text.h"
#include "schema/types.h"

namespace mkb {
namespace {

// An object that can take `count` members without growing, which would copy them.
Json object_with_room(size_t count) {
  Json::object_t members;
  members.reserve(count);
  return members;
}

Json element_to_json(const Element& element, Records records) {
  Json json = object_with_room(11);
  json["path"] = element.path;
  json["leaf"] = element.leaf;
  json["type"] = type_name(element.type);
  json["declared_type"] = element.declared_type;
  json["description"] = element.description;
  if (element.required) json["required"] = true;
  if (element.repeated) json["repeated"] = true;
  if (element.key) json["key"] = true;
  if (!element.enumeration.empty()) json["enumeration"] = element.enumeration;
  json["values"] = element.values;
  if (records == Records::keep && !element.records.empty()) json["records"] = element.records;
  return json;
}

// People write 12 and true for "12" and "true".
std::vector<std::string> scalar_texts(const Field& list) {
  if (!list.json().is_array()) list.fail("must be an array");
  std::vector<std::string> texts;
  texts.reserve(list.json().size());
  for (const Json& item : list.json()) {
    if (item.is_structured()) list.fail("must hold strings, not arrays or objects");
    texts.push_back(item.is_string() ? item.get<std::string>() : item.is_null() ? "" : item.dump());
  }
  return texts;
}

std::vector<uint32_t> record_numbers(const Field& list) {
  if (!list.json().is_array()) list.fail("must be an array");
  std::vector<uint32_t> numbers;
  for (const Json& item : list.json()) {
    if (!item.is_number_integer() || item < 0 || item >= kMaxSamples) list.fail("must hold whole numbers below 1000");
    numbers.push_back(item.get<uint32_t>());
  }
  return numbers;
}

// Drops the blank values, then keeps up to kMaxSamples evenly spaced ones.
void bound_values(Element& element) {
  const auto has_text = [](const std::string& value) { return !trimmed(value).empty(); };
  const size_t total = std::ranges::count_if(element.values, has_text);
  size_t seen = 0;
  size_t kept = 0;
  for (size_t i = 0; i < element.values.size(); ++i) {
    if (!has_text(element.values[i]) || seen++ * kMaxSamples < kept * total) continue;
    element.values[i].resize(clipped(element.values[i], kMaxValueBytes).size());
    element.values[kept].swap(element.values[i]);
    if (!element.records.empty()) element.records[kept] = element.records[i];
    ++kept;
  }
  element.values.resize(kept);
  if (!element.records.empty()) element.records.resize(kept);
}

Element element_from_json(const Field& json) {
  json.only({"path", "leaf", "type", "declared_type", "description", "required", "repeated", "key", "enumeration",
             "values", "records"});
  // Making a Field spells out its place, which is too slow for the members that are not there.
  const auto has = [&](std::string_view key) {
    const auto found = json.json().find(key);
    return found != json.json().end() && !found->is_null();
  };
  Element element{.path = json["path"].text()};
  if (has("declared_type")) element.declared_type = json["declared_type"].text();
  if (has("type")) {
    const std::string word = json["type"].text();
    const auto* own = std::ranges::find(kTypeNames, word);
    const bool is_own = own != std::end(kTypeNames);
    element.type = is_own ? static_cast<Type>(own - kTypeNames) : type_of_declaration(word);
    if (!has("declared_type") && !(is_own && has("leaf"))) element.declared_type = word;
  }
  if (has("description")) element.description = json["description"].text();
  element.required = has("required") && json["required"].flag();
  element.repeated = has("repeated") && json["repeated"].flag();
  element.key = has("key") && json["key"].flag();
  if (has("enumeration")) element.enumeration = scalar_texts(json["enumeration"]);
  if (has("values")) element.values = scalar_texts(json["values"]);
  if (has("records")) element.records = record_numbers(json["records"]);
  if (!element.records.empty() && element.records.size() != element.values.size()) {
    json["records"].fail("must have one number for each value");
  }
  bound_values(element);
  return element;
}

}  // namespace

Json schema_to_json(const Schema& schema, Records records) {
  Json json = object_with_room(16);  // with room for what a caller adds
  json["id"] = schema.id;
  json["version"] = schema.version;
  json["format"] = schema.format;
  json["guessed"] = schema.guessed;
  json["notes"] = schema.notes;
  json["masked"] = schema.masked;
  Json& elements = json["elements"] = Json::array();
  for (const Element& element : schema.elements) elements.push_back(element_to_json(element, records));
  return json;
}

Schema schema_from_json(const Field& json) {
  Schema schema{.format = "native"};
  if (json["id"]) schema.id = json["id"].text();
  if (json["version"]) schema.version = json["version"].integer(1, UINT32_MAX);
  if (json["format"]) schema.format = json["format"].text();
  for (const auto& [option, guess] : json["guessed"].members()) schema.guessed[option] = guess.text();
  schema.notes = json["notes"].texts();
  schema.masked = json["masked"] && json["masked"].flag();
  if (!json["elements"]) json["elements"].fail(R"(is missing. Write {"elements": [{"path": "/name"}]})");
  for (const Field& element : json["elements"].items()) schema.elements.push_back(element_from_json(element));
  link_elements(schema);
  infer_types(schema);
  return schema;
}

}  // namespace mkb
