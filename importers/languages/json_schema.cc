// JSON Schema, and OpenAPI, whose schemas are written in it.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_set>
#include <utility>

#include "importers/languages/expansion.h"
#include "importers/languages/json_references.h"
#include "importers/languages/languages.h"
#include "schema/error.h"
#include "schema/types.h"

namespace mkb {
namespace {

constexpr size_t kMaxSchemaSteps = 5'000'000;  // subschemas visited in one import

// One of the subschemas that speak of a value.
struct Part {
  const Json* json;
  bool alternative = false;  // it is one branch of several, so it need not hold
  bool item = false;         // it speaks of the items of an array

  auto operator<=>(const Part&) const = default;
};
using Parts = std::vector<Part>;

void append_new(std::vector<std::string>& texts, std::unordered_set<std::string>& seen, const Json& values) {
  for (std::string& text : texts_of(values)) {
    if (seen.insert(text).second) texts.push_back(std::move(text));
  }
}

// The schemas of the values of a map, whose keys are free.
std::vector<const Json*> map_values(const Json& json) {
  std::vector<const Json*> values;
  for (const auto& [pattern, value] : entries_of(at(json, "patternProperties"))) values.push_back(&value);
  if (at(json, "additionalProperties").is_object()) values.push_back(&at(json, "additionalProperties"));
  return values;
}

// What it costs to look through a subschema, beyond what any does.
size_t weight(const Json& json) {
  size_t listed = 0;
  for (const auto& [key, value] : entries_of(json)) listed += value.is_array() || key == "example" ? value.size() : 0;
  return (json.size() + listed) / 8;
}

void describe_type(const Parts& parts, Element& element) {
  std::vector<std::string> own;
  std::vector<std::string> items;
  std::unordered_set<std::string> seen_own = {"null"};
  std::unordered_set<std::string> seen_items = {"null"};
  std::string format;
  for (const Part& part : parts) {
    append_new(part.item ? items : own, part.item ? seen_items : seen_own, at(*part.json, "type"));
    if (format.empty()) format = text_of(at(*part.json, "format"));
    element.repeated |= part.item;
  }
  std::set<Type> types;
  for (const auto* names : {&own, &items}) {
    for (const std::string& name : *names) {
      if (name != "array") types.insert(name == "object" ? Type::object : type_of_declaration(name));
    }
  }
  if (types == std::set{Type::integer, Type::decimal}) types.erase(Type::integer);
  if (!types.empty()) element.type = types.size() == 1 ? *types.begin() : Type::string;
  if (element.type == Type::string) {
    static const std::map<std::string, Type> kFormats = {{"date", Type::date},
                                                         {"date-time", Type::datetime},
                                                         {"time", Type::time},
                                                         {"byte", Type::binary},
                                                         {"binary", Type::binary}};
    if (kFormats.contains(format)) element.type = kFormats.at(format);
  }
  for (std::string& name : own) {
    element.repeated |= name == "array";
    if (name == "array" && !items.empty()) name = fmt::format("array<{}>", fmt::join(items, " | "));
  }
  element.declared_type = fmt::format("{}", fmt::join(own, " | "));
  if (!own.empty() && !format.empty()) element.declared_type += fmt::format(" ({})", format);
}

void describe_examples(const Parts& parts, const std::vector<const Json*>& examples, Element& element) {
  std::unordered_set<std::string> seen;
  bool open = false;  // an alternative allows any value of its type
  for (const auto& [json, alternative, item] : parts) {
    const Json& allowed = at(*json, at(*json, "enum").is_null() ? "const" : "enum");
    if (alternative || element.enumeration.empty()) append_new(element.enumeration, seen, allowed);
    const std::string type = text_of(at(*json, "type"));
    open |= alternative && allowed.is_null() && (type == "string" || type == "integer" || type == "number") &&
            std::ranges::none_of(std::array{"$ref", "oneOf", "anyOf"},
                                 [json = json](const char* key) { return json->contains(key); });
  }
  if (open) {
    element.values = std::exchange(element.enumeration, {});
  } else {
    seen.clear();
  }
  for (const Part& part : parts) {
    for (const char* key : {"example", "examples"}) append_new(element.values, seen, at(*part.json, key));
  }
  for (const Json* example : examples) append_new(element.values, seen, *example);
  element.values.resize(std::min(element.values.size(), kMaxSamples));
}

class SchemaReader {
 public:
  explicit SchemaReader(const Input& input) : input_(input), references_(input) {}

  Schema read_schema() {
    const Json& main = references_.main();
    const void* content = member("", {{&main}}).content;
    Members top = content != nullptr ? graph_.members(content) : Members();
    if (top.empty() || !input_.options.root.empty()) {
      for (const char* key : {"definitions", "$defs"}) add_named(at(main, key), top);
    }
    return finish(top);
  }

  Schema read_api() {
    const Json& main = references_.main();
    Members top;
    add_named(references_.resolved(at(references_.resolved(at(main, "components")), "schemas")), top);
    add_named(references_.resolved(at(main, "definitions")), top);
    const size_t named = top.size();
    for (const char* key : {"paths", "webhooks"}) {
      for (const auto& [path, item] : entries_of(references_.resolved(at(main, key)))) {
        for (const auto& [method, operation] : entries_of(references_.resolved(item))) {
          add_bodies(fmt::format("{} {}", method, path), references_.resolved(operation), top);
        }
      }
    }
    if (named > 0 && named < top.size() && input_.options.root.empty()) {
      references_.notes.push_back(
          fmt::format("Bodies with no named schema are left out ({}). Pick one with root=, such as \"{}\".",
                      top.size() - named, top[named].name));
      top.resize(named);
    }
    return finish(top);
  }

 private:
  Schema finish(const Members& top) {
    if (top.empty()) {
      throw Error(Fault::invalid,
                  fmt::format("{} has no schema with properties. {}", input_.name,
                              references_.notes.empty()
                                  ? "Upload the file that declares them, or set format=json if this is data."
                                  : references_.notes.front()));
    }
    Schema schema = graph_.expand(input_.options.root.empty() ? top : pick_member(top, input_.options.root));
    schema.notes.insert(schema.notes.end(), references_.notes.begin(), references_.notes.end());
    return schema;
  }

  // A schema with no properties is a type for others to use, and not an element.
  bool add_top(const std::string& name, const Json& schema, Members& top) {
    Member added = member(name, {{&schema}});
    if (added.content == nullptr || graph_.members(added.content).empty() || !top_names_.insert(name).second)
      return false;
    top_contents_.insert(added.content);
    top.push_back(std::move(added));
    return true;
  }

  void add_named(const Json& schemas, Members& top) {
    for (const auto& [name, schema] : entries_of(schemas)) add_top(name, schema, top);
  }

  void add_bodies(const std::string& route, const Json& operation, Members& top) {
    const std::string id = text_of(at(operation, "operationId"));
    const auto add = [&](const std::string& role, const Json& body) {
      const auto media = entries_of(at(body, "content"));
      const Json& schema = at(media.empty() ? body : media.front().second, "schema");
      if (top_contents_.contains(member("", {{&schema}}).content)) return;
      // A schema in a file of its own goes by that name.
      const std::string reference = text_of(at(at(schema, "items").is_null() ? schema : at(schema, "items"), "$ref"));
      const std::string last = reference.substr(reference.rfind('/') + 1);
      const std::string name = reference.find('#') == std::string::npos ? last.substr(0, last.rfind('.')) : last;
      if (name.empty() || !add_top(name, schema, top))
        add_top(fmt::format("{} {}", id.empty() ? route : id, role), schema, top);
    };
    add("request", references_.resolved(at(operation, "requestBody")));
    for (const Json& parameter : items_of(at(operation, "parameters"))) {
      if (text_of(at(parameter, "in")) == "body") add("request", parameter);
    }
    for (const auto& [status, response] : entries_of(at(operation, "responses")))
      add(status, references_.resolved(response));
  }

  void step(size_t count) {
    steps_ += count;
    if (steps_ > kMaxSchemaSteps) {
      throw Error(Fault::too_large, fmt::format("{} combines its subschemas more than {} times. Upload a part of it.",
                                                input_.name, kMaxSchemaSteps));
    }
  }

  // The given parts and all that they bring in, in the file's order.
  Parts flatten(const Parts& given) {
    Parts parts;
    std::unordered_set<const Json*> seen;
    Parts stack(given.rbegin(), given.rend());
    while (!stack.empty()) {
      const Part part = stack.back();
      stack.pop_back();
      step(1);
      if (!part.json->is_object() || !seen.insert(part.json).second) continue;
      step(weight(*part.json));
      parts.push_back(part);
      const size_t first = stack.size();
      stack.push_back({&references_.follow(*part.json), part.alternative, part.item});
      for (const auto& [key, value] : entries_of(*part.json)) {
        const bool item = key == "items" || key == "prefixItems";
        const bool branches = key == "anyOf" || key == "oneOf";
        const bool conditional = key == "then" || key == "else";
        if (!item && !branches && !conditional && key != "allOf") continue;
        const auto inner = value.is_array() ? items_of(value) : std::span(&value, 1);
        // A branch for null only makes the value optional.
        const auto is_value = [](const Json& branch) { return text_of(at(branch, "type")) != "null"; };
        const bool alternative =
            part.alternative || conditional || (key != "allOf" && std::ranges::count_if(inner, is_value) > 1);
        for (const Json& one : inner) stack.push_back({&one, alternative, part.item || item});
      }
      for (const char* key : {"dependentSchemas", "dependencies"}) {
        for (const auto& [name, value] : entries_of(at(*part.json, key))) stack.push_back({&value, true, part.item});
      }
      std::reverse(stack.begin() + static_cast<ptrdiff_t>(first), stack.end());
    }
    return parts;
  }

  Member member(const std::string& name, const Parts& given, const std::vector<const Json*>& examples = {}) {
    const Parts parts = flatten(given);
    Member made{.name = name};
    Parts content;
    for (const Part& part : parts) {
      if (made.element.description.empty()) made.element.description = description_of(*part.json);
      if (at(*part.json, "properties").is_object() || at(*part.json, "required").is_array() ||
          !map_values(*part.json).empty()) {
        content.push_back({part.json, part.alternative});
      }
    }
    describe_type(parts, made.element);
    describe_examples(parts, examples, made.element);
    if (!content.empty()) made.content = &*contents_.insert(std::move(content)).first;
    budget_.spend(made.element);
    return made;
  }

  Members members(const Parts& content) {
    std::vector<std::string_view> names;
    std::unordered_map<std::string_view, Parts> properties;
    std::unordered_map<std::string_view, std::vector<const Json*>> examples;
    std::unordered_set<std::string> required;
    Parts values;
    for (const Part& part : content) {
      for (const auto& [name, schema] : entries_of(at(*part.json, "properties"))) {
        if (!properties.contains(name)) names.push_back(name);
        if (schema != false) properties[name].push_back({&schema, part.alternative});
        if (at(schema, "required") == true && !part.alternative) required.insert(name);  // as draft 3 wrote it
      }
      for (const Json& name : items_of(at(*part.json, "required"))) {
        if (!part.alternative) required.insert(text_of(name));
      }
      for (const Json* value : map_values(*part.json)) values.push_back({value, true});
      step(at(*part.json, "properties").size() + at(*part.json, "required").size());
      const Json& listed = at(*part.json, "examples");
      for (const Json& example : listed.is_array() ? items_of(listed) : std::span(&at(*part.json, "example"), 1)) {
        for (const auto& [name, value] : entries_of(example)) examples[name].push_back(&value);
      }
    }
    if (names.size() > kMaxElements) {
      throw Error(Fault::too_large, fmt::format("{} has an object with more than {} properties. Upload a part of it.",
                                                input_.name, kMaxElements));
    }
    Members found;
    for (const std::string_view name : names) {
      if (properties[name].empty()) continue;
      found.push_back(member(std::string(name), std::exchange(properties[name], {}), examples[name]));
      found.back().element.required = required.contains(found.back().name);
    }
    if (values.size() == 1) values[0].alternative = false;
    if (Member any = member("*", values); any.content != nullptr && !properties.contains("*")) {
      any.element.repeated = true;
      found.push_back(std::move(any));
    }
    return found;
  }

  const Input& input_;
  References references_;
  TypeGraph graph_{[this](const void* content) { return members(*static_cast<const Parts*>(content)); }};
  std::set<Parts> contents_;  // each combination once, so that its address identifies it
  std::unordered_set<std::string> top_names_;
  std::unordered_set<const void*> top_contents_;
  TextBudget budget_;
  size_t steps_ = 0;
};

}  // namespace

Schema read_json_schema(const Input& input) { return SchemaReader(input).read_schema(); }
Schema read_openapi(const Input& input) { return SchemaReader(input).read_api(); }

}  // namespace mkb
