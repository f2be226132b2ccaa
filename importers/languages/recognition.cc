// Tells the schema languages that are written in JSON or YAML from each other and from plain data.
#include <re2/re2.h>

#include <algorithm>

#include "importers/languages/document.h"
#include "importers/languages/languages.h"
#include "importers/text.h"
#include "schema/error.h"

namespace mkb {
namespace {

bool has(const Json& json, std::string_view key) { return !at(json, key).is_null(); }

bool is_json_schema_type(const std::string& type) {
  static const RE2 kTypes("object|array|string|number|integer|boolean|null");
  return RE2::FullMatch(type, kTypes);
}

// Whether it could describe a value. Data may have a "type" too, so this alone proves nothing.
bool is_subschema(const Json& json) {
  if (has(json, "type")) return std::ranges::any_of(texts_of(at(json, "type")), is_json_schema_type);
  return std::ranges::any_of(std::array{"$ref", "properties", "enum", "allOf", "anyOf", "oneOf"},
                             [&](const char* key) { return has(json, key); });
}

bool is_json_schema(const Json& json) {
  if (has(json, "type") && !is_subschema(json)) return false;
  for (const char* key : {"properties", "definitions", "$defs"}) {
    const auto entries = entries_of(at(json, key));
    if (std::ranges::any_of(entries, [](const auto& entry) { return is_subschema(entry.second); }) &&
        std::ranges::all_of(entries,
                            [](const auto& entry) { return entry.second.is_object() || entry.second.is_boolean(); })) {
      return true;
    }
  }
  for (const char* key : {"allOf", "anyOf", "oneOf"}) {
    if (std::ranges::any_of(items_of(at(json, key)), is_subschema)) return true;
  }
  return text_of(at(json, "type")) == "array" && is_subschema(at(json, "items"));
}

bool has_named_fields(const Json& json) {
  const auto fields = items_of(at(json, "fields"));
  return !fields.empty() && std::ranges::all_of(fields, [](const Json& field) { return has(field, "name"); });
}

bool is_avro_record(const Json& json) { return text_of(at(json, "type")) == "record" && has_named_fields(json); }

// Data may list its fields too, but then it has rows beside them.
bool is_table_schema(const Json& json) {
  static const RE2 kKeys("fields|primaryKey|uniqueKeys|foreignKeys|missingValues");
  return has_named_fields(json) && std::ranges::any_of(items_of(at(json, "fields")), is_subschema) &&
         std::ranges::all_of(entries_of(json), [](const auto& entry) {
           return entry.second.is_primitive() || RE2::FullMatch(entry.first, kKeys);
         });
}

bool is_resource(const Json& json) {
  return (has(json, "path") || has(json, "name")) &&
         (has_named_fields(at(json, "schema")) || (has(json, "path") && at(json, "schema").is_string()));
}

bool is_dbt(const Json& json) {
  const auto lists_columns = [](const Json& model) {
    return has(model, "name") && (at(model, "columns").is_array() || at(model, "tables").is_array());
  };
  return has(at(json, "metadata"), "dbt_schema_version") ||
         std::ranges::any_of(std::array{"models", "sources", "seeds", "snapshots"}, [&](const char* key) {
           return std::ranges::any_of(items_of(at(json, key)), lists_columns);
         });
}

std::string_view language_of(const Json& json, std::string_view filename) {
  const bool versioned = has(json, "openapi") || has(json, "swagger") || has(json, "asyncapi");
  if ((versioned && (has(json, "info") || has(json, "paths") || has(json, "definitions"))) ||
      at(at(json, "components"), "schemas").is_object()) {
    return "openapi";
  }
  // Any other $schema names the schema that this file is data of.
  if (text_of(at(json, "$schema")).find("json-schema.org/") != std::string::npos) return "jsonschema";
  const Json& types = has(json, "protocol") ? at(json, "types") : json;
  if (is_avro_record(json) || std::ranges::any_of(items_of(types), is_avro_record)) return "avro";
  if (std::ranges::any_of(items_of(at(json, "resources")), is_resource) || is_resource(json) || is_table_schema(json) ||
      (has(json, "resources") && filename.find("datapackage.") != std::string::npos)) {
    return "datapackage";
  }
  if (is_dbt(json)) return "dbt";
  return is_json_schema(json) ? "jsonschema" : "";
}

}  // namespace

std::string_view language_of_json(const Input& input) {
  // Data can be very long, so it is parsed here only if its start has a word that every schema has early.
  constexpr size_t kStartBytes = size_t{1} << 18;
  static const RE2 kSign(
      R"re(^\s*\{(?s:.*)"(?:(?:openapi|swagger|asyncapi|\$schema|\$ref|resources|columns|dbt_schema_version|schema)"\s*:|)re"
      R"re(type"\s*:[\s\[]*"(?:object|array|string|number|integer|boolean)")|"type"\s*:\s*"record")re",
      RE2::Latin1);
  if (input.bytes.size() > kMaxDocumentBytes) return "";
  try {
    std::string start;
    const std::string& encoding = input.options.encoding;
    decode_pieces(input.bytes, encoding.empty() ? detect_encoding(input.bytes) : encoding, [&](std::string_view piece) {
      return start.append(piece.substr(0, kStartBytes)).size() < kStartBytes;
    });
    return RE2::PartialMatch(start, kSign) ? language_of(parse_document(input), input.name) : "";
  } catch (const Error&) {
    return "";  // It may be JSON Lines. If it is broken, the importer of data says where.
  }
}

std::string_view language_of_yaml(const Input& input) {
  // YAML is slow to parse, and these files are the long ones.
  static const RE2 kVersion(R"((?m)^(?:openapi|swagger): *['"]?\d)", RE2::Latin1);
  return RE2::PartialMatch(input.bytes, kVersion) ? "openapi" : language_of(parse_document(input), input.name);
}

Schema read_yaml(const Input& input) {
  throw Error(Fault::invalid, input.name +
                                  " is not JSON Schema, OpenAPI, Avro, a Data Package or a dbt file with columns. "
                                  "Name its language with format=, or convert it to JSON if it is data.");
}

}  // namespace mkb
