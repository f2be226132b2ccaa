// Files that list tables and their columns: Data Package and dbt.
#include <fmt/format.h>

#include <algorithm>

#include "importers/languages/catalog.h"
#include "importers/languages/document.h"
#include "importers/languages/languages.h"
#include "schema/error.h"
#include "schema/path.h"
#include "schema/text.h"

namespace mkb {
namespace {

CatalogColumn& add_described(Table& table, const Json& json, std::string_view type_key) {
  const std::string name = text_of(at(json, "name"));
  if (name.empty()) {
    throw Error(Fault::invalid, fmt::format("Column {} of \"{}\" has no \"name\". Give it one.",
                                            table.columns.size() + 1, table.name.name));
  }
  return table.add(
      {.name = name, .element = {.declared_type = text_of(at(json, type_key)), .description = description_of(json)}});
}

void mark_keys(Table& table, const Json& names) {
  for (const std::string& name : texts_of(names)) {
    if (CatalogColumn* column = table.find(name)) column->element.key = column->element.required = true;
  }
}

// Of two tables with one name in one schema, the later adds to the earlier.
Table& table_named(Catalog& catalog, const TableName& name) {
  Table* table = catalog.find(name);
  return table != nullptr && table->name.schema == name.schema && table->name.name == name.name ? *table
                                                                                                : catalog.add(name);
}

Schema finish_described(Catalog& catalog, const Input& input, std::vector<std::string> notes,
                        const std::vector<std::string>& bare) {
  Schema schema = catalog.finish(input.options.root);
  if (schema.elements.empty()) {
    throw Error(Fault::invalid, fmt::format("{} lists no table with columns. {}", input.name,
                                            notes.empty() ? "Add them, or upload the data itself." : notes.front()));
  }
  schema.notes = std::move(notes);
  if (!bare.empty()) {
    schema.notes.push_back(
        fmt::format("Tables that list no columns are left out ({}), such as \"{}\".", bare.size(), bare.front()));
  }
  return schema;
}

void add_fields(Table& table, const Json& schema) {
  for (const Json& field : items_of(at(schema, "fields"))) {
    Element& element = add_described(table, field, "type").element;
    element.required = at(at(field, "constraints"), "required") == true;
    element.repeated = element.declared_type == "array" || element.declared_type == "list";
    element.values = texts_of(at(field, "example"));
    element.values.resize(std::min(element.values.size(), kMaxSamples));
    for (const Json& category : items_of(at(field, "categories"))) {
      element.enumeration.push_back(text_of(category.is_object() ? at(category, "value") : category));
    }
    if (element.enumeration.empty()) element.enumeration = texts_of(at(at(field, "constraints"), "enum"));
  }
  mark_keys(table, at(schema, "primaryKey"));
}

// Rows are objects, or arrays below a row of names.
void sample_inline(Table& table, const Json& rows, Sampler& sampler) {
  const auto add = [&](const std::string& name, const Json& value) {
    if (const CatalogColumn* column = table.find(name)) sampler.add(column - table.columns.data(), text_of(value));
  };
  for (const Json& row : items_of(rows)) {
    if (row.is_array() && &row == &rows.front()) continue;
    for (const auto& [name, value] : entries_of(row)) add(name, value);
    const auto names = items_of(rows.front());
    for (size_t i = 0; i < std::min(names.size(), items_of(row).size()); ++i) add(text_of(names[i]), row[i]);
    sampler.end_record();
  }
}

void sample_file(Table& table, const Included& file, const Json& resource, TextBudget& budget) {
  const bool described = !table.columns.empty();
  const ImportOptions options{.filename = file.name,
                              .delimiter = text_of(at(at(resource, "dialect"), "delimiter")),
                              .encoding = text_of(at(resource, "encoding"))};
  for (Element& element : import_schema(file.bytes, options).elements) {
    const std::string name = path_name(element.path);
    CatalogColumn* column = described ? table.find(name) : &table.add({.name = name});
    if (column == nullptr) continue;
    budget.spend(element);
    column->element.values = std::move(element.values);
    column->element.records = std::move(element.records);
  }
}

void apply_tests(const Json& json, Element& element) {
  bool unique = false;
  for (const char* key : {"tests", "data_tests", "constraints"}) {
    for (const Json& test : items_of(at(json, key))) {
      const auto is = [&](const char* name) {
        return text_of(test) == name || test.contains(name) || text_of(at(test, "type")) == name;
      };
      // A test with a condition does not hold of every row.
      const Json& settings = test.is_object() && !test.empty() ? test.front() : test;
      if (settings.contains("where") || at(settings, "config").contains("where")) continue;
      unique |= is("unique") || is("primary_key");
      element.required |= is("not_null") || is("primary_key");
      if (!is("accepted_values")) continue;
      const Json& accepted = at(test, "accepted_values");
      const Json& values = at(accepted.contains("arguments") ? at(accepted, "arguments") : accepted, "values");
      if (values.is_array()) element.enumeration = texts_of(values);  // as a string, it is Jinja
    }
  }
  element.key = unique && element.required;
}

}  // namespace

Schema read_data_package(const Input& input) {
  const Json package = parse_document(input);
  const bool several = package.contains("resources");
  const auto resources = several ? items_of(at(package, "resources")) : std::span(&package, 1);
  Catalog catalog(resources.size());
  std::vector<std::string> notes;
  std::vector<std::string> bare;
  size_t bytes_read = 0;
  const auto included = [&](const std::string& reference) {
    auto file = reference.empty() ? std::nullopt : find_included(input.files, input.name, reference);
    bytes_read += file ? file->bytes.size() : 0;
    if (bytes_read > kMaxUnpackedBytes) {
      throw Error(Fault::too_large,
                  fmt::format("The package's resources are more than {} MB. Upload it without its data.",
                              kMaxUnpackedBytes >> 20));
    }
    return file;
  };
  for (const Json& resource : resources) {
    const auto paths = texts_of(at(resource, "path"));
    const std::string path = paths.empty() ? "" : paths.front();
    std::string name = text_of(at(resource, "name"));
    if (name.empty()) name = std::filesystem::path(path).stem();
    if (name.empty() && several) name = fmt::format("resource {}", &resource - resources.data() + 1);
    Table& table = table_named(catalog, {"", name});
    table.description = description_of(resource);
    const Json& schema = resource.contains("fields") ? resource : at(resource, "schema");
    if (!schema.is_string()) {
      add_fields(table, schema);
    } else if (const auto file = included(text_of(schema))) {
      add_fields(table, parse_document(*file, input.options.encoding));
    } else {
      add_note(notes,
               fmt::format("The upload lacks \"{}\", the schema of \"{}\". {}", text_of(schema), name, kIncludeFix));
    }
    if (resource.contains("data")) sample_inline(table, at(resource, "data"), catalog.sampler(table));
    const bool tabular = ascii_lower(path).ends_with(".csv") || ascii_lower(path).ends_with(".tsv");
    if (const auto file = included(tabular ? path : "")) {
      try {
        sample_file(table, *file, resource, catalog.budget);
      } catch (const Error& error) {
        add_note(notes, fmt::format("No samples were taken from {}. {}", file->name, error.what()));
      }
    }
    if (table.columns.empty()) bare.push_back(name);
  }
  return finish_described(catalog, input, std::move(notes), bare);
}

Schema read_dbt(const Input& input) {
  const Json project = parse_document(input);
  Catalog catalog(1);
  std::vector<std::string> bare;
  const auto add_model = [&](const std::string& source, const Json& model) {
    const std::string name = text_of(at(model.contains("name") ? model : at(model, "metadata"), "name"));
    if (name.empty())
      throw Error(Fault::invalid, input.name + " has a model or a table with no \"name\". Give it one.");
    Table& table = table_named(catalog, {source, name});
    table.description = description_of(model);
    // A properties file has a list of columns, and a manifest or a catalog has a map.
    for (const Json& column : at(model, "columns")) {
      apply_tests(column, add_described(table, column, column.contains("type") ? "type" : "data_type").element);
    }
    for (const Json& constraint : items_of(at(model, "constraints"))) {
      if (text_of(at(constraint, "type")) == "primary_key") mark_keys(table, at(constraint, "columns"));
    }
    if (table.columns.empty()) bare.push_back(name);
  };
  for (const char* key : {"models", "seeds", "snapshots"}) {
    for (const Json& model : items_of(at(project, key))) add_model("", model);
  }
  for (const Json& source : items_of(at(project, "sources"))) {
    for (const Json& table : items_of(at(source, "tables"))) add_model(text_of(at(source, "name")), table);
  }
  for (const char* key : {"nodes", "sources"}) {
    for (const auto& [id, node] : entries_of(at(project, key))) {
      if (!at(node, "columns").empty()) add_model(text_of(at(node, "source_name")), node);
    }
  }
  return finish_described(catalog, input, {}, bare);
}

}  // namespace mkb
