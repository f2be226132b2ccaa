// Applies the statements that define tables and types to a catalog. Each takes the tokens after its opening words.
#pragma once

#include <deque>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "importers/languages/catalog.h"
#include "importers/languages/sql_grammar.h"

namespace mkb {

inline constexpr size_t kMaxScriptSteps = 200'000'000;  // of statements that each go through a whole table or type

// What the readers of one script's statements share.
struct SqlScript {
  SqlScanner scanner;
  Catalog catalog;
  std::string current_schema;
  std::vector<std::string> notes;
  std::set<std::string> views;       // in lower case
  std::set<std::string> noted_rows;  // the tables whose unread rows have a note
  size_t unread = 0;                 // statements or parts of them, of which only the first few have a note
  size_t steps = 0;

  void note(std::string_view place, std::string_view complaint);
  bool is_scratch(const std::string& table) const;  // a temporary table, a variable, or one of SQLite's own
  void spend_steps(size_t count);                   // throws Error past kMaxScriptSteps
  TableName table_name(const std::vector<std::string>& parts) const;
  Table* find(const std::vector<std::string>& parts);
};

// The text of COMMENT '…' or OPTIONS(description = '…'), among the clauses of a column or a table.
std::optional<std::string> described_in(Tokens tokens);

class SqlDefinitions {
 public:
  explicit SqlDefinitions(SqlScript& script) : script_(script) {}

  void create_table(const SqlToken& start, Tokens tokens, bool replace, bool temporary);
  void alter_table(const SqlToken& start, Tokens tokens);
  void drop_tables(Tokens tokens);
  void rename_tables(Tokens tokens);
  void create_type(Tokens tokens);
  void alter_type(Tokens tokens);
  void comment_on(const SqlToken& start, Tokens tokens);
  void call(Tokens tokens);  // SQL Server describes and renames through procedures

 private:
  CatalogColumn read_column(Tokens tokens, SqlConstraints& constraints, size_t depth);
  void read_type(Tokens& tokens, CatalogColumn& column, size_t depth);
  void add_item(Table& table, Tokens item, bool creating);
  void modify_column(Table& table, Tokens item);
  void alter_column(Table& table, Tokens action);
  void alter(Table& table, Tokens action, std::string& verb);
  void clear_key(Table& table);
  void copy_columns(Table& table, Tokens source);
  void add_query_columns(Table& table, const SqlToken& start, Tokens query);
  CatalogColumn* existing_column(Table& table, Tokens& tokens);

  SqlScript& script_;
  std::deque<Element> types_;
  std::unordered_map<std::string, Element*> type_names_;
};

}  // namespace mkb
