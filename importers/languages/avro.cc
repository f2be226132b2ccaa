// Avro schemas and protocols, and the schema of an Avro data file.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "importers/languages/document.h"
#include "importers/languages/expansion.h"
#include "importers/languages/languages.h"
#include "schema/error.h"
#include "schema/types.h"

namespace mkb {
namespace {

std::string short_name(const std::string& name) { return name.substr(name.rfind('.') + 1); }

bool is_avro_primitive(const std::string& name) {
  return std::ranges::count(std::array{"null", "boolean", "int", "long", "float", "double", "bytes", "string"}, name) >
         0;
}

bool is_record(const std::string& kind) { return kind == "record" || kind == "error"; }

Type logical_type(const std::string& name) {
  if (name.find("timestamp") != std::string::npos) return Type::datetime;
  return name.starts_with("time-") ? Type::time : type_of_declaration(name);
}

// A data file starts with a map of metadata, in which the schema is a length and then that many bytes of JSON.
std::string_view schema_text(const Input& input) {
  if (!input.bytes.starts_with("Obj\x01")) return input.bytes;
  constexpr std::string_view kKey =
      "\x16"
      "avro.schema";  // with its own length
  const size_t key = input.bytes.find(kKey);
  std::string_view rest = key == std::string::npos ? "" : input.bytes.substr(key + kKey.size());
  uint64_t zigzag = 0;
  for (size_t i = 0; i < std::min<size_t>(rest.size(), 5); ++i) {
    zigzag |= uint64_t{rest[i] & 0x7FU} << (7 * i);
    if ((rest[i] & 0x80) == 0 && zigzag / 2 < rest.size() - i) return rest.substr(i + 1, zigzag / 2);
    if ((rest[i] & 0x80) == 0) break;
  }
  throw Error(Fault::invalid, input.name + " ends before its Avro schema does. Upload it again.");
}

class AvroReader {
 public:
  explicit AvroReader(const Input& input)
      : input_(input), document_(parse_document({input.name, schema_text(input)}, input.options.encoding)) {}

  Schema read() {
    const Json& types = at(document_, "protocol").is_null() ? document_ : at(document_, "types");
    declare(types, text_of(at(document_, "namespace")));
    Members records;
    for (const Json* record : records_) records.push_back(member(short_name(text_of(at(*record, "name"))), *record));
    if (records.empty()) {
      throw Error(
          Fault::invalid,
          input_.name + " declares no Avro record. Upload a schema with \"type\": \"record\" and its \"fields\".");
    }
    TypeGraph graph([this](const void* content) { return members(*static_cast<const Branches*>(content)); });
    Members top = input_.options.root.empty() ? graph.outermost(records) : pick_member(records, input_.options.root);
    if (input_.options.root.empty() && top.size() == 1 && top[0].content != nullptr)
      top = graph.members(top[0].content);
    Schema schema = graph.expand(top);
    schema.notes.insert(schema.notes.end(), notes_.begin(), notes_.end());
    return schema;
  }

 private:
  using Branches = std::vector<const Json*>;  // the records and maps that a value may be

  // Lists the named types, and remembers the namespace in which each name is used.
  void declare(const Json& type, std::string space) {
    for (const Json& branch : items_of(type)) declare(branch, space);
    if (type.is_string()) spaces_[&type] = space;
    if (!type.is_object()) return;
    if (const std::string name = text_of(at(type, "name")); !name.empty()) {
      if (at(type, "namespace").is_string()) space = text_of(at(type, "namespace"));
      if (name.find('.') != std::string::npos) space = name.substr(0, name.rfind('.'));
      named_.try_emplace(space + "." + short_name(name), &type);
    }
    if (at(type, "fields").is_array() && is_record(text_of(at(type, "type")))) records_.push_back(&type);
    for (const Json& field : items_of(at(type, "fields"))) declare(at(field, "type"), space);
    for (const char* key : {"type", "items", "values"}) declare(at(type, key), space);
  }

  const Json* definition(const Json& name) {
    const std::string text = text_of(name);
    for (const std::string& full : {spaces_[&name] + "." + text, text, "." + text}) {
      if (const auto found = named_.find(full); found != named_.end()) return found->second;
    }
    add_note(notes_,
             fmt::format(
                 "The type \"{}\" is not declared in {}, so its fields are missing. Declare it before its first use.",
                 text, input_.name));
    return nullptr;
  }

  struct Value {
    Element element;
    std::set<Type> types;
    Branches branches;
  };

  // Adds what a type says of a value, and returns how the type is spelt.
  std::string describe(const Json& type, Value& value, bool by_name) {
    if (type.is_array()) {
      std::vector<std::string> names;
      for (const Json& branch : type) names.push_back(describe(branch, value, by_name));
      std::erase(names, "null");
      return fmt::format("{}", fmt::join(names, " | "));
    }
    if (type.is_string()) {
      std::string name = text_of(type);
      if (name == "null") {
        value.element.required = false;
      } else if (is_avro_primitive(name)) {
        value.types.insert(type_of_declaration(name));
      } else if (const Json* named = by_name ? nullptr : definition(type)) {
        describe(*named, value, true);
      }
      return name;
    }
    const std::string kind = text_of(at(type, "type"));
    if (const std::string logical = text_of(at(type, "logicalType")); logical_type(logical) != Type::unknown) {
      value.types.insert(logical_type(logical));
      return fmt::format("{} ({})", kind, logical);
    }
    if (kind == "array") {
      value.element.repeated = true;
      return fmt::format("array<{}>", describe(at(type, "items"), value, by_name));
    }
    if (kind == "enum") {
      value.types.insert(Type::string);
      std::ranges::move(texts_of(at(type, "symbols")), std::back_inserter(value.element.enumeration));
      budget_.spend(value.element);
    } else if (kind == "fixed") {
      value.types.insert(Type::binary);
    } else if (is_record(kind) || kind == "map") {
      value.types.insert(Type::object);
      value.branches.push_back(&type);
    } else {
      return type.is_object() ? describe(at(type, "type"), value, by_name) : "";
    }
    if (value.element.description.empty()) value.element.description = text_of(at(type, "doc"));
    return kind == "map" ? kind : text_of(at(type, "name"));
  }

  Member member(std::string name, const Json& type, const Json& doc = {}) {
    Value value{.element = {.description = text_of(doc), .required = true}};
    value.element.declared_type = describe(type, value, false);
    if (!value.types.empty()) value.element.type = value.types.size() == 1 ? *value.types.begin() : Type::string;
    budget_.spend(value.element);
    Member made{.name = std::move(name), .element = std::move(value.element)};
    if (!value.branches.empty()) {
      made.declaration = value.branches.front();
      made.content = &*contents_.insert(std::move(value.branches)).first;
    }
    return made;
  }

  Members members(const Branches& branches) {
    std::vector<Members> parts;
    for (const Json* branch : branches) {
      Members& part = parts.emplace_back();
      for (const Json& field : items_of(at(*branch, "fields"))) {
        if (text_of(at(field, "name")).empty() || !field.contains("type")) {
          throw Error(Fault::invalid,
                      fmt::format("{}: field {} of the record \"{}\" lacks its \"name\" or its \"type\". Give it both.",
                                  input_.name, part.size() + 1, text_of(at(*branch, "name"))));
        }
        part.push_back(member(text_of(at(field, "name")), at(field, "type"), at(field, "doc")));
      }
      if (Member any = member("*", at(*branch, "values")); any.content != nullptr) {
        any.element.required = false;
        any.element.repeated = true;
        part.push_back(std::move(any));
      }
    }
    return join_particles(std::move(parts), true, false, false);
  }

  const Input& input_;
  const Json document_;
  std::unordered_map<std::string, const Json*> named_;
  std::unordered_map<const Json*, std::string> spaces_;
  std::vector<const Json*> records_;
  std::set<Branches> contents_;
  std::vector<std::string> notes_;
  TextBudget budget_;
};

}  // namespace

Schema read_avro(const Input& input) { return AvroReader(input).read(); }

}  // namespace mkb
