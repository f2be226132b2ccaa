#include "importers/languages/sql_definitions.h"

#include <fmt/format.h>

#include <algorithm>

#include "importers/languages/includes.h"
#include "schema/error.h"
#include "schema/text.h"
#include "schema/types.h"

namespace mkb {
namespace {

Tokens without(Tokens tokens, std::string_view phrase) {
  take(tokens, phrase);
  return tokens;
}

// A list in brackets, or one item without them.
std::vector<Tokens> one_or_several(Tokens tokens) {
  Tokens rest = tokens;
  std::vector<Tokens> items = comma_separated(take_group(rest).value_or(tokens));
  std::erase_if(items, [](Tokens item) { return item.empty(); });
  return items;
}

// By their names, or else by their places among `names`.
std::map<std::string, std::string> procedure_arguments(Tokens tokens, std::initializer_list<const char*> names) {
  std::map<std::string, std::string> arguments;
  const auto* name = names.begin();
  for (Tokens argument : comma_separated(tokens)) {
    const bool named = argument.size() > 2 && argument[1].is("=");
    if (argument.empty() || (!named && name == names.end())) break;
    const std::string key = named ? ascii_lower(argument[0].text) : *name++;
    argument = argument.subspan(named ? 2 : 0);
    if (!argument[0].is("null")) arguments[key] = argument[0].value();
  }
  return arguments;
}

}  // namespace

void SqlScript::note(std::string_view place, std::string_view complaint) {
  if (++unread <= kMaxNotes) notes.push_back(scanner.at_line(place, complaint));
}

bool SqlScript::is_scratch(const std::string& table) const {
  // In MySQL, a name that starts with # is quoted, and is like any other.
  return (table.starts_with('#') && !scanner.habits().backslashes) || table.starts_with('@') ||
         table.starts_with("sqlite_");
}

void SqlScript::spend_steps(size_t count) {
  steps += count;
  if (steps > kMaxScriptSteps) {
    throw Error(
        Fault::too_large,
        fmt::format("The script goes through its columns and enumerations more than {} times. Upload a part of it.",
                    kMaxScriptSteps));
  }
}

TableName SqlScript::table_name(const std::vector<std::string>& parts) const {
  return {parts.size() > 1 ? parts[parts.size() - 2] : current_schema, parts.empty() ? "" : parts.back()};
}

Table* SqlScript::find(const std::vector<std::string>& parts) { return catalog.find(table_name(parts)); }

void SqlDefinitions::clear_key(Table& table) {
  script_.spend_steps(table.columns.size());
  for (CatalogColumn& column : table.columns) column.element.key = false;
}

void SqlDefinitions::copy_columns(Table& table, Tokens source) {
  if (source.empty()) return;
  const SqlToken& start = source[0];
  const Table* original = script_.find(take_name(source));
  if (original == nullptr || original == &table) {
    script_.note(start.text,
                 fmt::format("\"{}\" takes columns from a table that the script has not created, so they are missing.",
                             table.name.name));
    return;
  }
  script_.spend_steps(16 * original->columns.size());
  for (const CatalogColumn& column : original->columns) {
    if (column.dropped || table.find(column.name) != nullptr) continue;
    script_.catalog.budget.spend(table.add(column).element);
  }
}

void SqlDefinitions::add_query_columns(Table& table, const SqlToken& start, Tokens query) {
  Tokens rest = query;
  query = take_group(rest).value_or(query);
  const auto names = parse_query_columns(query);
  Tokens from = after(query, "from").value_or(Tokens());
  Tokens tail = from;
  Table* source = script_.find(take_name(tail));
  if (after(tail, "join") || after(tail, ",") || source == &table) source = nullptr;
  if (!names || (source == nullptr && std::ranges::count(*names, "*") > 0)) {
    script_.note(start.text, fmt::format("\"{}\" is left out, because its query does not name its columns. List them.",
                                         table.name.name));
    return;
  }
  for (const std::string& name : *names) {
    if (name == "*") {
      copy_columns(table, from);
    } else {
      script_.catalog.budget.spend(table.add({.name = name}).element);
    }
  }
}

void SqlDefinitions::create_table(const SqlToken& start, Tokens tokens, bool replace, bool temporary) {
  const bool if_absent = take(tokens, "if not exists");
  const TableName name = script_.table_name(take_name(tokens));
  if (name.name.empty())
    script_.scanner.fail(start.text,
                         "this CREATE TABLE has no name. Give it one, or upload the file again if it was cut short.");
  if (temporary || script_.is_scratch(name.name)) return;
  if (Table* old = script_.catalog.find(name);
      old != nullptr && old->name.name == name.name && old->name.schema == name.schema) {
    if (if_absent && !old->implied) return;
    if (!replace && !old->implied)
      script_.note(start.text, fmt::format("\"{}\" is created again, which replaces the earlier table.", name.name));
    old->dropped = true;
  }
  Table& table = script_.catalog.add(name);
  if (take(tokens, "partition of")) {
    Table* whole = script_.find(take_name(tokens));
    table.whole = whole != &table ? whole : nullptr;
    if (table.whole != nullptr) return;
  }
  // Snowflake writes CLUSTER BY (…) before the columns.
  if (take(tokens, "cluster by")) {
    take(tokens, "linear");
    take_group(tokens);
  }
  take(tokens, "copy grants");
  if (const auto items = take_group(tokens); items && starts_with(*items, "select")) {
    add_query_columns(table, start, *items);
  } else if (items) {
    Tokens parents = after(tokens, "inherits").value_or(Tokens());
    for (const Tokens parent : comma_separated(take_group(parents).value_or(Tokens()))) copy_columns(table, parent);
    const bool inherits = !table.columns.empty();
    for (const Tokens item : comma_separated(*items)) {
      if (item.empty()) script_.scanner.fail(item.data()->text, "there is nothing before this comma. Remove it.");
      add_item(table, item, !inherits);
    }
  } else if (take_any(tokens, "like clone copy")) {
    copy_columns(table, tokens);
  } else if (const auto query = starts_with(tokens, "select") ? tokens : after(tokens, "as")) {
    add_query_columns(table, start, *query);
  } else if (tokens.empty()) {
    script_.scanner.fail(
        start.text,
        fmt::format("the table \"{}\" has no columns. List them in ( ), or upload the file again if it was cut short.",
                    name.name));
  } else {
    script_.note(start.text,
                 fmt::format("\"{}\" is left out, because no list of columns follows its name.", name.name));
  }
  table.description = described_in(tokens).value_or("");
}

void SqlDefinitions::alter_column(Table& table, Tokens action) {
  take(action, "if exists");
  if (action.size() < 2) return;
  Tokens rest = action.subspan(1);
  const bool retyped = take(rest, "set data type") || take(rest, "type");
  if (retyped || !starts_with(rest, "set drop add reset restart unset options")) {
    std::vector<SqlToken> column = {action[0]};
    column.insert(column.end(), rest.begin(),
                  rest.end() - static_cast<ptrdiff_t>(after(rest, "using").value_or(Tokens()).size()));
    modify_column(table, column);
  } else if (CatalogColumn* column = existing_column(table, action)) {
    if (take(rest, "set not null")) column->element.required = true;
    if (take(rest, "drop not null")) column->element.required = false;
    if (const auto description = described_in(rest)) column->element.description = *description;
  }
}

// SQL Server and Snowflake write the verb once for a list of columns, so `verb` lasts from one action to the next.
void SqlDefinitions::alter(Table& table, Tokens action, std::string& verb) {
  if (!take(action, "with check")) take(action, "with nocheck");
  if (action.empty()) return;
  if (action[0].is("add drop alter modify change rename attach set comment owner enable disable validate check nocheck "
                   "auto_increment engine algorithm lock convert default character charset cluster replica inherit") ||
      verb.empty()) {
    if (const auto description = action[0].is("set comment") ? described_in(action) : std::nullopt)
      table.description = *description;
    verb = ascii_lower(take_piece(action)[0].text);
  }
  if (action.size() > 1 && action[1].is("=")) return;  // an option of the table
  const bool column = take_any(action, "column columns");
  const bool other =
      !column && starts_with(action,
                             "constraint index key primary foreign unique check partition period default system "
                             "unused lob row search clustering supplemental");
  if (verb == "add") {
    if (!column && starts_with(action, "partition row search") && action.size() > 1 &&
        type_of_declaration(action[1].content) == Type::unknown)
      return;
    if (take(action, "if not exists") && !action.empty() && table.find(action[0].value()) != nullptr) return;
    for (const Tokens item : one_or_several(action)) add_item(table, item, false);
  } else if (verb == "drop" && take(action, "primary key")) {
    clear_key(table);
  } else if (verb == "rename" && !other) {
    const auto target = after(action, "to");
    Tokens name = target.value_or(without(action, "as"));
    const auto parts = take_name(name);
    if (parts.empty()) return;
    if (!target || starts_with(action, "to")) {
      script_.catalog.rename(table, parts.back());
    } else if (CatalogColumn* old = existing_column(table, action)) {
      table.rename(*old, parts.back());
    }
  } else if (verb == "attach" && take(action, "partition")) {
    if (Table* part = script_.find(take_name(action)); part != nullptr && part != &table) part->whole = &table;
  } else if (other) {
    verb = "other";
  } else if (verb == "drop") {
    const bool optional = take(action, "if exists");
    for (Tokens name : one_or_several(action)) {
      if (CatalogColumn* old = optional ? table.find(name[0].value()) : existing_column(table, name))
        old->dropped = true;
    }
  } else if (verb == "change" && action.size() > 1 && action[1].is_name()) {
    if (CatalogColumn* old = existing_column(table, action)) table.rename(*old, action[0].value());
    modify_column(table, action);
  } else if (verb == "modify" || verb == "alter") {
    for (const Tokens item : one_or_several(action)) alter_column(table, without(item, "column"));
  }
}

void SqlDefinitions::alter_table(const SqlToken& start, Tokens tokens) {
  take(tokens, "if exists");
  take(tokens, "only");
  const auto name = take_name(tokens);
  Table* table = script_.find(name);
  if (table == nullptr) {
    // pg_dump also gives views and sequences their owner with ALTER TABLE, and may first drop what it will create.
    const bool view = script_.views.contains(ascii_lower(script_.table_name(name).name));
    if (!view && !starts_with(tokens, "owner drop") && !after(tokens, "drop default")) {
      script_.note(start.text, fmt::format("the script has not created \"{}\", so this ALTER TABLE was not applied.",
                                           fmt::join(name, ".")));
    }
    return;
  }
  if (table->whole != nullptr) {
    // A partitioned table's key is often declared only on its partitions.
    if (after(tokens, "primary key") && take(tokens, "add")) add_item(*table->whole, tokens, false);
    return;
  }
  std::string verb;
  for (const Tokens action : comma_separated(tokens)) alter(*table, action, verb);
}

void SqlDefinitions::drop_tables(Tokens tokens) {
  for (Tokens name : comma_separated(without(tokens, "if exists"))) {
    if (Table* table = script_.find(take_name(name))) table->dropped = true;
  }
}

void SqlDefinitions::rename_tables(Tokens tokens) {
  for (Tokens pair : comma_separated(tokens)) {
    Table* table = script_.find(take_name(pair));
    const auto name = take(pair, "to") ? take_name(pair) : std::vector<std::string>();
    if (table != nullptr && !name.empty()) script_.catalog.rename(*table, name.back());
  }
}

void SqlDefinitions::create_type(Tokens tokens) {
  const auto name = take_name(tokens);
  take_any(tokens, "as from");
  if (name.empty() || starts_with(tokens, "( object table varray range")) return;
  CatalogColumn type;
  read_type(tokens, type, 0);
  if (type.user_type != nullptr) type.element = *type.user_type;
  const SqlConstraints constraints = parse_constraints(tokens);
  type.element.required |= constraints.not_null;
  if (!constraints.allowed.empty()) type.element.enumeration = constraints.allowed.back().second;
  script_.catalog.budget.spend(type.element);
  type_names_[ascii_lower(name.back())] = &types_.emplace_back(std::move(type.element));
}

void SqlDefinitions::alter_type(Tokens tokens) {
  const auto name = take_name(tokens);
  const auto found = type_names_.find(name.empty() ? "" : ascii_lower(name.back()));
  if (found == type_names_.end() || tokens.size() < 3) return;
  Element* type = found->second;
  script_.spend_steps(type->enumeration.size());
  if (take(tokens, "add value")) {
    const auto value = literal_value(without(tokens, "if not exists"));
    if (value && std::ranges::count(type->enumeration, *value) == 0) type->enumeration.push_back(*value);
  } else if (take(tokens, "rename value")) {
    std::ranges::replace(type->enumeration, tokens[0].value(), tokens.back().value());
  } else if (take(tokens, "rename to")) {
    type_names_[ascii_lower(tokens[0].value())] = type;
  }
}

void SqlDefinitions::comment_on(const SqlToken& start, Tokens tokens) {
  const bool of_column = take(tokens, "column");
  if (!of_column && !take(tokens, "table") && !take(tokens, "foreign table")) return;
  std::vector<std::string> name = take_name(tokens);
  const std::string column_name = of_column && !name.empty() ? name.back() : "";
  if (!column_name.empty()) name.pop_back();
  Table* table = script_.find(name);
  CatalogColumn* column = table != nullptr && of_column ? table->find(column_name) : nullptr;
  const std::string text = literal_value(without(tokens, "is")).value_or("");
  if (column != nullptr) {
    column->element.description = text;
  } else if (table != nullptr && !of_column) {
    table->description = text;
  } else if (!script_.views.contains(ascii_lower(script_.table_name(name).name))) {
    script_.note(start.text, "this comment is on a table or a column that the script has not created.");
  }
}

void SqlDefinitions::call(Tokens tokens) {
  const auto name = take_name(tokens);
  const std::string procedure = name.empty() ? "" : ascii_lower(name.back());
  if (procedure == "sp_addextendedproperty" || procedure == "sp_updateextendedproperty") {
    auto given = procedure_arguments(tokens, {"@name", "@value", "@level0type", "@level0name", "@level1type",
                                              "@level1name", "@level2type", "@level2name"});
    Table* table = script_.catalog.find({given["@level0name"], given["@level1name"]});
    if (table == nullptr || !ascii_lower(given["@name"]).ends_with("description")) return;
    CatalogColumn* column = ascii_lower(given["@level2type"]) == "column" ? table->find(given["@level2name"]) : nullptr;
    if (column != nullptr) column->element.description = given["@value"];
    if (given["@level2type"].empty()) table->description = given["@value"];
  } else if (procedure == "sp_rename") {
    auto given = procedure_arguments(tokens, {"@objname", "@newname", "@objtype"});
    std::erase_if(given["@objname"], [](char c) { return c == '[' || c == ']'; });
    const auto parts = split(given["@objname"], '.');
    const bool of_column = ascii_lower(given["@objtype"]) == "column";
    Table* table = script_.find({parts.begin(), parts.end() - (of_column ? 1 : 0)});
    if (table == nullptr || given["@newname"].empty()) return;
    if (!of_column) script_.catalog.rename(*table, given["@newname"]);
    if (CatalogColumn* column = of_column ? table->find(std::string(parts.back())) : nullptr)
      table->rename(*column, given["@newname"]);
  }
}

}  // namespace mkb
