#include "exporters/sql.h"

#include <fmt/format.h>

#include <vector>

#include "exporters/dates.h"
#include "exporters/plan.h"
#include "schema/error.h"

namespace mkb {
namespace {

std::string sql_quoted(std::string_view text, char quote) {
  if (text.find('\0') != std::string_view::npos) {
    throw Error(Fault::conflict, "A name or a value has a NUL character, which SQL cannot hold. Remove it.");
  }
  std::string quoted(1, quote);
  for (const char c : text) quoted.append(c == quote ? 2 : 1, c);
  return quoted + quote;
}

std::string sql_name(std::string_view name) { return sql_quoted(name, '"'); }

std::string column_expression(const PlannedColumn& output, const Plan& plan) {
  if (output.is(Rule::Kind::constant)) return sql_text(output.rule->value);
  if (output.sources.empty()) return "NULL";
  // Without the table's alias, SQLite would take the name of a missing column for a string.
  const auto column = [&](size_t input) { return "s." + sql_name(plan.inputs[input].name); };
  if (output.rule == nullptr) return column(output.sources[0]);

  const Rule& rule = *output.rule;
  const std::string text = fmt::format("CAST({} AS TEXT)", column(output.sources[0]));
  if (rule.kind == Rule::Kind::date_format) return reformat_date_sql(text, rule);
  if (rule.kind == Rule::Kind::value_map) {
    std::string cases;
    for (const auto& [from, to] : rule.values)
      cases += fmt::format("\n    WHEN {} THEN {}", sql_text(from), sql_text(to));
    return cases.empty() ? text : fmt::format("CASE COALESCE(trim({0}), ''){1}\n    ELSE {0}\n  END", text, cases);
  }
  std::vector<std::string> parts;
  for (const size_t input : output.sources) {
    const std::string part = fmt::format("NULLIF(trim(CAST({} AS TEXT)), '')", column(input));
    parts.push_back(rule.kind == Rule::Kind::concatenate
                        ? fmt::format("COALESCE({} || {}, '')", sql_text(rule.separator), part)
                        : part);
  }
  // SQLite's COALESCE needs two arguments, and it has had concat_ws only since 3.44.
  if (rule.kind == Rule::Kind::first_non_empty)
    return fmt::format("COALESCE(\n    {},\n    NULL)", fmt::join(parts, ",\n    "));
  return fmt::format("NULLIF(substr(\n    {},\n    length({}) + 1), '')", fmt::join(parts, " ||\n    "),
                     sql_text(rule.separator));
}

struct Query {
  std::string select;  // up to the name of the table
  std::string schema;  // may be empty
  std::string table;
};

Query query_of(const MappedSchemas& mapped, const ExportOptions& options) {
  const Plan plan = plan_query(mapped, options.target_table);
  refuse_obstacles(plan);
  std::vector<std::string> columns;
  columns.reserve(plan.outputs.size());
  for (const PlannedColumn& output : plan.outputs) {
    columns.push_back(fmt::format("{} AS {}", column_expression(output, plan), sql_name(output.name)));
  }
  Query query{fmt::format("SELECT\n  {}\nFROM ", fmt::join(columns, ",\n  ")), "", options.table};
  if (query.table.empty()) query.table = plan.source_table;
  // In an id or in a sheet's name, a dot is only a dot.
  const size_t dot = options.table.empty() && mapped.source.format != "sql" ? std::string::npos : query.table.find('.');
  if (dot != std::string::npos) {
    query.schema = query.table.substr(0, dot);
    query.table.erase(0, dot + 1);
  }
  if (query.table.empty()) query.table = mapped.source.id;
  return query;
}

// Each of Jinja's delimiters starts with a brace.
std::string jinja_data(std::string_view text) {
  std::string escaped;
  for (const char c : text) escaped += c == '{' ? "{{ '{' }}" : std::string(1, c);
  return escaped;
}

std::string jinja_string(std::string_view text) {
  std::string escaped = "'";
  for (const unsigned char c : text) {
    const bool plain = c >= 0x80 || std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.' || c == ' ';
    escaped += plain ? std::string(1, c) : fmt::format("\\x{:02x}", c);
  }
  return escaped + "'";
}

}  // namespace

std::string sql_text(std::string_view text) { return sql_quoted(text, '\''); }

std::string write_sql_view(const MappedSchemas& mapped, const ExportOptions& options) {
  const Query query = query_of(mapped, options);
  return fmt::format("CREATE VIEW {} AS\n{}{}{} AS s;\n",
                     sql_name(options.name.empty() ? mapped.source.id + "_as_" + mapped.target.id : options.name),
                     query.select, query.schema.empty() ? "" : sql_name(query.schema) + ".", sql_name(query.table));
}

std::string write_dbt_model(const MappedSchemas& mapped, const ExportOptions& options) {
  const Query query = query_of(mapped, options);
  const std::string config =
      options.name.empty() ? "" : fmt::format("{{{{ config(alias={}) }}}}\n\n", jinja_string(options.name));
  const std::string call = query.schema.empty() ? "ref(" : fmt::format("source({}, ", jinja_string(query.schema));
  return fmt::format("{}{}{{{{ {}{}) }}}} AS s\n", config, jinja_data(query.select), call, jinja_string(query.table));
}

}  // namespace mkb
