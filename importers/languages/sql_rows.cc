#include "importers/languages/sql_rows.h"

#include <fmt/format.h>

#include <utility>

#include "schema/error.h"
#include "schema/text.h"

namespace mkb {
namespace {

// Where the values of a statement's rows go.
class InsertedRows {
 public:
  // `head` names the table, and its columns unless they are `listed`.
  InsertedRows(SqlScript& script, const SqlToken& start, Tokens head, std::vector<Tokens> listed = {})
      : script_(script), start_(start) {
    if (take(head, "or")) take_piece(head);
    while (head.size() > 1 && head[1].is_name() &&
           take_any(head, "low_priority high_priority delayed ignore overwrite all into table")) {
    }
    const TableName name = script.table_name(take_name(head));
    if (take(head, "with") || take(head, "as")) take_piece(head);
    if (listed.empty()) listed = comma_separated(take_group(head).value_or(Tokens()));
    if (name.name.empty() || script.is_scratch(name.name)) return;
    table_ = script.catalog.find(name);
    if (table_ == nullptr && listed.empty()) {
      note_once(name.name,
                fmt::format("the script neither creates \"{}\" nor names its columns, so its rows were not read.",
                            name.name));
      return;
    }
    // A dump of data alone still names its columns.
    if (table_ == nullptr) (table_ = &script.catalog.add(name))->implied = true;

    for (size_t steps = 0; table_->whole != nullptr && steps < kMaxDepth; ++steps) table_ = table_->whole;
    listed_ = !listed.empty();
    for (const Tokens item : listed) {
      const std::string column_name = item.empty() ? "" : item.back().value();
      const CatalogColumn* column = table_->find(column_name);
      if (column == nullptr && table_->implied && !column_name.empty()) {
        column = &table_->add({.name = column_name});
        script.catalog.budget.spend(column->element);
      }
      if (column == nullptr)
        note_once(name.name,
                  fmt::format("\"{}\" has no column \"{}\", so those values were not read.", name.name, column_name));
      places_.push_back(column == nullptr ? kNowhere : column - table_->columns.data());
    }
  }

  // `value` gives the value at a place in the row, if there is one.
  template <typename Value>
  void add_row(size_t size, const Value& value) {
    if (table_ == nullptr || table_->columns.empty()) return;
    for (const bool all : {true, false}) {
      if (!listed_ && places_.size() != size) list_columns(all);
    }
    if (places_.size() != size) {
      note_once(table_->name.name,
                fmt::format("a row's {} values do not fit the columns of \"{}\", so such rows were not read.", size,
                            table_->name.name));
      return;
    }
    Sampler& sampler = script_.catalog.sampler(*table_);
    for (size_t i = 0; i < size; ++i) {
      if (places_[i] == kNowhere || table_->columns[places_[i]].element.type == Type::binary) continue;
      if (const std::optional<std::string> text = value(i)) sampler.add(places_[i], *text);
    }
    sampler.end_record();
  }

 private:
  static constexpr size_t kNowhere = SIZE_MAX;

  void list_columns(bool with_generated) {
    places_.clear();
    script_.spend_steps(table_->columns.size());
    for (size_t i = 0; i < table_->columns.size(); ++i) {
      if (!table_->columns[i].dropped && (with_generated || !table_->columns[i].generated)) places_.push_back(i);
    }
  }

  void note_once(const std::string& table, std::string_view complaint) {
    if (script_.noted_rows.insert(table).second) script_.note(start_.text, complaint);
  }

  SqlScript& script_;
  const SqlToken& start_;
  Table* table_ = nullptr;
  bool listed_ = false;
  std::vector<size_t> places_;
};

}  // namespace

void add_token(SqlScript& script, std::vector<SqlToken>& tokens) {
  if (tokens.size() == kMaxStatementTokens) {
    throw Error(
        Fault::too_large,
        script.scanner.at_line(tokens[0].text, fmt::format("this statement or row has more than {} tokens. Split it.",
                                                           kMaxStatementTokens)));
  }
  tokens.push_back(script.scanner.next());
}

void read_inserted_rows(SqlScript& script, const SqlToken& start, Tokens head) {
  InsertedRows rows(script, start, head);
  SqlScanner& scanner = script.scanner;
  std::vector<SqlToken> row;
  do {
    if (scanner.peek().is("row")) scanner.next();
    const std::string_view place = scanner.peek().text;
    if (!scanner.peek().is("("))
      scanner.fail(place,
                   "a row in ( ) should be here. Correct the INSERT, or upload the file again if it was cut short.");
    row.clear();
    for (int depth = 0; row.empty() || depth > 0; add_token(script, row)) {
      const SqlToken& token = scanner.peek();
      if (token.ends())
        scanner.fail(
            place,
            "this row never closes. Check its quotes and brackets, or upload the file again if it was cut short.");
      if (token.kind == SqlToken::Kind::symbol) depth += token.text[0] == '(' ? 1 : token.text[0] == ')' ? -1 : 0;
    }
    pair_brackets(row);
    const auto values = comma_separated(Tokens(row).subspan(1, row.size() - 2));
    rows.add_row(values.size(), [&](size_t i) { return literal_value(values[i]); });
  } while (scanner.peek().is(",") && scanner.next().is(","));
}

void read_assigned_row(SqlScript& script, const SqlToken& start, Tokens head, Tokens assignments) {
  if (const auto rest = after(assignments, "on"))
    assignments = assignments.first(assignments.size() - rest->size() - 1);
  std::vector<Tokens> names;
  std::vector<Tokens> values;
  for (const Tokens assignment : comma_separated(assignments)) {
    const auto value = after(assignment, "=");
    if (!value) script.scanner.fail(start.text, "this INSERT has SET without column = value. Correct it.");
    names.push_back(assignment.first(assignment.size() - value->size() - 1));
    values.push_back(*value);
  }
  InsertedRows(script, start, head, names).add_row(values.size(), [&](size_t i) { return literal_value(values[i]); });
}

void read_copied_rows(SqlScript& script, const SqlToken& start, Tokens statement) {
  const auto options = after(statement, "from stdin");
  if (!options) {
    if (after(statement, "from")) script.note(start.text, "COPY takes its rows from another file, which was not read.");
    return;
  }
  InsertedRows rows(script, start, statement);
  auto settings = parse_copy_options(*options);
  if (settings && settings->contains("format") && ascii_lower(settings->at("format")) != "text") settings.reset();
  if (!settings) script.note(start.text, "only COPY's text format is sampled, so these rows were not read.");
  const auto setting = [&](const char* name, const char* usual) {
    return settings && settings->contains(name) ? settings->at(name) : usual;
  };
  const char delimiter = setting("delimiter", "\t").c_str()[0];
  const std::string null = setting("null", "\\N");
  bool header = settings && settings->contains("header") && ascii_lower(settings->at("header")) != "false";
  script.scanner.line();
  std::vector<std::string_view> cells;
  while (const auto line = script.scanner.line()) {
    if (*line == "\\.") return;
    if (!settings || std::exchange(header, false)) continue;
    cells.clear();
    for (size_t from = 0, i = 0; i <= line->size() && cells.size() < kMaxStatementTokens; ++i) {
      if (i + 1 < line->size() && (*line)[i] == '\\') {
        ++i;
      } else if (i == line->size() || (*line)[i] == delimiter) {
        cells.push_back(line->substr(from, i - from));
        from = i + 1;
      }
    }
    rows.add_row(cells.size(),
                 [&](size_t i) { return cells[i] == null ? std::nullopt : std::optional(unescaped(cells[i])); });
  }
  script.scanner.fail(
      start.text, "the data of this COPY has no closing \\. line. Upload the file again, because it was cut short.");
}

}  // namespace mkb
