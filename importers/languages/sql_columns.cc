// The parts of SqlDefinitions that read one column or constraint.
#include <fmt/format.h>

#include <algorithm>

#include "importers/languages/sql_definitions.h"
#include "schema/error.h"
#include "schema/text.h"
#include "schema/types.h"

namespace mkb {
namespace {

constexpr std::string_view kColumnOptions =
    "not null default primary unique references check constraint collate generated as comment identity options with";

// The later words of a type, as in DOUBLE PRECISION or INTERVAL DAY TO SECOND.
constexpr std::string_view kTypeWords =
    "precision varying unsigned signed zerofill binary raw varchar char character big int integer large object array "
    "year month day hour minute second to";

std::string spelt(Tokens tokens) {
  std::string text;
  for (const SqlToken& token : tokens) {
    if (&token != tokens.data() && !(&token - 1)->touches(token)) text += ' ';
    text += token.kind == SqlToken::Kind::quoted && !token.escapes ? token.content : token.text;
  }
  return text;
}

// MySQL's KEY name (column), and not a column that is named key.
bool is_index(Tokens item) {
  const bool special = take_any(item, "fulltext spatial vector");
  if (!take_any(item, "key index") && !special) return false;
  if (!starts_with(item, "( using")) take_piece(item);
  if (starts_with(item, "using clustered nonclustered columnstore hash")) return true;
  if (take(item, "unique") && starts_with(item, "clustered nonclustered")) return true;
  const auto inside = take_group(item);
  return inside && !inside->empty() && !starts_with(*inside, "max *") && (*inside)[0].kind != SqlToken::Kind::number &&
         (*inside)[0].kind != SqlToken::Kind::string;
}

bool is_constraint(Tokens item) {
  const auto is = [item](std::string_view phrase) {
    Tokens rest = item;
    return take(rest, phrase);
  };
  return starts_with(item, "constraint unique") || is_index(item) || (is("default") && after(item, "for")) ||
         std::ranges::any_of(
             std::array{"primary key", "foreign key", "check (", "check not", "exclude (", "exclude using",
                        "period for", "supplemental log", "scope for", "partition (", "partition by", "not null"},
             is);
}

void apply_checks(Table& table, const SqlConstraints& constraints) {
  for (const auto& [name, values] : constraints.allowed) {
    if (CatalogColumn* column = table.find(name)) column->element.enumeration = values;
  }
  for (const std::string& name : constraints.not_null_columns) {
    if (CatalogColumn* column = table.find(name)) column->element.required = true;
  }
}

// The columns of PRIMARY KEY (a, b), as against a column's own PRIMARY KEY.
std::optional<Tokens> key_columns(Tokens item) {
  Tokens rest = after(item, "primary key").value_or(Tokens());
  // MySQL allows a name here.
  if (!starts_with(rest, "( using check default identity autoincrement as options with")) take_piece(rest);
  while (take_any(rest, "using btree hash")) {
  }
  return take_group(rest);
}

}  // namespace

std::optional<std::string> described_in(Tokens tokens) {
  for (; !tokens.empty(); take_piece(tokens)) {
    Tokens rest = tokens;
    if (take(rest, "options")) {
      if (const auto value = after(take_group(rest).value_or(Tokens()), "description =")) return literal_value(*value);
    } else if (take(rest, "comment")) {
      take(rest, "=");
      if (!rest.empty() && rest[0].kind != SqlToken::Kind::word) return literal_value(rest);
    }
  }
  return std::nullopt;
}

void SqlDefinitions::read_type(Tokens& tokens, CatalogColumn& column, size_t depth) {
  if (tokens.empty() || !tokens[0].is_name() || tokens[0].is(kColumnOptions)) return;
  if (depth > kMaxDepth)
    throw Error(Fault::too_large, fmt::format("A type is nested more than {} deep. Flatten it.", kMaxDepth));
  Element& element = column.element;
  const Tokens start = tokens;
  const std::string name = ascii_lower(take_name(tokens).back());
  const Tokens brackets = starts_with(tokens, "( <") ? take_piece(tokens) : Tokens();
  Tokens inside = brackets.size() > 2 ? brackets.subspan(1, brackets.size() - 2) : Tokens();
  if (name == "array" && !inside.empty()) {
    read_type(inside, column, depth + 1);
    element.declared_type =
        fmt::format("{}{}{}{}", start[0].text, brackets.front().text, element.declared_type, brackets.back().text);
    element.repeated = true;
    return;
  }
  if ((name == "struct" || name == "object" || name == "row") && !inside.empty()) {
    for (const Tokens field : comma_separated(inside)) {
      SqlConstraints constraints;
      if (field.size() > 1) column.fields.push_back(read_column(field, constraints, depth + 1));
    }
    element.declared_type = start[0].text;
    element.type = Type::object;
    return;
  }
  for (const Tokens value : comma_separated(name == "enum" || name == "set" ? inside : Tokens())) {
    element.enumeration.push_back(literal_value(value).value_or(""));
  }
  element.repeated = name == "set" || name == "array";
  for (Tokens rest = tokens; !rest.empty(); tokens = rest) {
    if (take(rest, "with time zone") || take(rest, "without time zone") || take(rest, "with local time zone")) continue;
    if (take(rest, "character set") || take(rest, "char set")) break;
    if (!rest[0].is("( [") && (rest[0].starts_line || !rest[0].is(kTypeWords))) break;
    element.repeated |= take_piece(rest)[0].is("[ array");
  }
  element.declared_type = spelt(start.first(start.size() - tokens.size()));
  if (const auto user = type_names_.find(name); user != type_names_.end()) column.user_type = user->second;
  element.type = type_of_declaration(element.declared_type);
  // SQL Server's TIMESTAMP is a row's version.
  if (name == "timestamp" && script_.scanner.habits().go_batches) element.type = Type::binary;
  // In SQL, LONG is a long text, or long bytes.
  if (name == "long") element.type = (tokens.data() - 1)->is("raw") ? Type::binary : Type::string;
}

CatalogColumn SqlDefinitions::read_column(Tokens tokens, SqlConstraints& constraints, size_t depth) {
  const SqlToken& name = tokens[0];
  if (!name.is_name()) {
    script_.scanner.fail(name.text,
                         fmt::format("\"{}\" stands where a column's name should. Correct the list of columns.",
                                     clipped(name.text, 40)));
  }
  CatalogColumn column{.name = name.value(), .element = {.description = std::string(trimmed(tokens.back().remark))}};
  if (column.name.empty()) script_.scanner.fail(name.text, "this column's name is empty. Give it one.");
  tokens = tokens.subspan(1);
  take(tokens, ":");
  read_type(tokens, column, depth);
  constraints = parse_constraints(tokens);
  for (const SqlToken* stray : constraints.foreign) {
    const bool typed = stray != &tokens.back() && stray[1].is_name() && stray[1].kind != SqlToken::Kind::string &&
                       !stray[1].is("set hidden") && type_of_declaration(stray[1].content) != Type::unknown;
    if (typed && stray->is_name() && stray->kind != SqlToken::Kind::string &&
        !stray->is("charset encode encoding compression for as always store print declare format")) {
      script_.scanner.fail(stray->text, fmt::format("the column \"{}\" runs on into \"{}\". Put a comma between them.",
                                                    column.name, stray->value()));
    }
  }
  if (const auto description = described_in(tokens)) column.element.description = *description;
  column.element.key = constraints.primary_key;
  column.element.required = constraints.not_null || constraints.primary_key;
  column.generated = after(tokens, "as") || after(tokens, "identity");
  script_.catalog.budget.spend(column.element);
  return column;
}

void SqlDefinitions::add_item(Table& table, Tokens item, bool creating) {
  if (take(item, "like")) {
    copy_columns(table, item);
    return;
  }
  const auto keys = key_columns(item);
  if (!is_constraint(item)) {
    SqlConstraints constraints;
    CatalogColumn column = read_column(item, constraints, 0);
    if (const CatalogColumn* twin = table.find(column.name); creating && twin != nullptr && twin->name == column.name) {
      script_.scanner.fail(item[0].text,
                           fmt::format("the table \"{}\" has the column \"{}\" twice. Rename or remove one.",
                                       table.name.name, column.name));
    }
    column.element.key &= !keys;  // SQL Server needs no comma before the table's key
    column.element.required = constraints.not_null || column.element.key;
    table.add(std::move(column));
    apply_checks(table, constraints);
  } else if (after(item, "check")) {
    apply_checks(table, parse_constraints(item));
  }
  if (!keys) return;
  clear_key(table);
  for (Tokens key : comma_separated(*keys)) {
    if (CatalogColumn* column = existing_column(table, key)) column->element.key = column->element.required = true;
  }
}

// What the statement does not speak of stays as it was.
void SqlDefinitions::modify_column(Table& table, Tokens item) {
  Tokens name = item;
  CatalogColumn* column = existing_column(table, name);
  if (column == nullptr) return;
  SqlConstraints constraints;
  CatalogColumn changed = read_column(item, constraints, 0);
  Element& element = column->element;
  changed.element.key |= element.key;
  changed.element.required |= changed.element.key || (element.required && !constraints.nullable);
  if (changed.element.description.empty()) changed.element.description = element.description;
  if (changed.element.declared_type.empty()) {
    element.key = changed.element.key;
    element.required = changed.element.required;
    element.description = changed.element.description;
  } else {
    changed.name = column->name;
    *column = std::move(changed);
  }
  apply_checks(table, constraints);
}

CatalogColumn* SqlDefinitions::existing_column(Table& table, Tokens& tokens) {
  if (tokens.empty()) return nullptr;
  const SqlToken& name = take_piece(tokens)[0];
  CatalogColumn* column = table.find(name.value());
  if (column == nullptr) {
    script_.note(name.text, fmt::format("the table \"{}\" has no column \"{}\", so this was not applied.",
                                        table.name.name, clipped(name.content, 100)));
  }
  return column;
}

}  // namespace mkb
