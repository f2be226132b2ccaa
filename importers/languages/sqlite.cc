// SQLite database files. The database is opened in memory, and none of its views, triggers, virtual tables or computed
// columns is ever run.
#include <fmt/format.h>
#include <sqlite3.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <memory>
#include <unordered_set>

#include "importers/languages/catalog.h"
#include "importers/languages/includes.h"
#include "importers/languages/languages.h"
#include "importers/languages/sql.h"
#include "schema/error.h"
#include "schema/path.h"
#include "schema/text.h"

namespace mkb {
namespace {

std::string sqlite_name(std::string_view name) {
  std::string quoted = "\"";
  for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

class SqliteFile {
 public:
  explicit SqliteFile(const Input& input) : name_(input.name), bytes_(input.bytes) {
    constexpr size_t kHeaderBytes = 100;
    if (!bytes_.starts_with("SQLite format 3") || bytes_.size() < kHeaderBytes) {
      throw Error(Fault::invalid,
                  name_ + " is not a SQLite database, or is encrypted. If it is a script, give format=sql.");
    }
    // A database in memory cannot have a write-ahead log, which these two bytes ask for.
    if (bytes_[18] != 1 || bytes_[19] != 1) bytes_ = copy_.assign(bytes_).replace(18, 2, "\1\1");
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(":memory:", &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    database_.reset(opened);
    check(status);
    const auto size = static_cast<sqlite3_int64>(bytes_.size());
    auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes_.data()));
    check(sqlite3_deserialize(opened, "main", data, size, size, SQLITE_DESERIALIZE_READONLY));
    sqlite3_db_config(opened, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    for (const int feature :
         {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER}) {
      sqlite3_db_config(opened, feature, 0, nullptr);
    }
    sqlite3_drop_modules(opened, nullptr);
    sqlite3_limit(opened, SQLITE_LIMIT_ATTACHED, 0);
    query("PRAGMA cell_size_check = ON", [](sqlite3_stmt*) {});
  }

  template <typename OnRow>
  void query(const std::string& sql, const OnRow& on_row) {
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &prepared, nullptr));
    const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement(prepared, sqlite3_finalize);
    int status = SQLITE_OK;
    while ((status = sqlite3_step(prepared)) == SQLITE_ROW) {
      // Only pages that point to each other can give more rows than the file has bytes.
      if (++rows_ > bytes_.size()) check(SQLITE_CORRUPT);
      on_row(prepared);
    }
    check(status);
  }

 private:
  void check(int status) const {
    if (status == SQLITE_OK || status == SQLITE_DONE) return;
    throw Error(Fault::invalid,
                fmt::format("{} cannot be read ({}). It may be cut short: copy it again with sqlite3's .backup.", name_,
                            sqlite3_errstr(status)));
  }

  std::string name_;
  std::string_view bytes_;
  std::string copy_;
  size_t rows_ = 0;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database_{nullptr, sqlite3_close};
};

// SQLite stores whatever bytes it is given as text.
std::string cell_text(sqlite3_stmt* row, int column, int max_bytes = INT32_MAX) {
  const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(row, column));
  std::string valid;
  return icu::UnicodeString::fromUTF8({text, std::min(max_bytes, sqlite3_column_bytes(row, column))})
      .toUTF8String(valid);
}

// SQLite keeps CHECK and comments only in the statement's text.
void add_written_facts(Table& table, const std::string& definition, std::vector<std::string>& notes) {
  try {
    for (Element& element : read_sql_script(definition).elements) {
      CatalogColumn* column = parent_path(element.path).empty() ? nullptr : table.find(path_name(element.path));
      if (column == nullptr) continue;
      column->element.enumeration = std::move(element.enumeration);
      column->element.description = std::move(element.description);
    }
  } catch (const Error&) {
    add_note(notes, fmt::format("The CHECK constraints and comments of \"{}\" were not read.", table.name.name));
  }
}

void read_table(SqliteFile& file, Table& table, Sampler& sampler) {
  std::vector<std::string> stored;
  file.query(fmt::format("PRAGMA table_xinfo({})", sqlite_name(table.name.name)), [&](sqlite3_stmt* row) {
    const bool key = sqlite3_column_int(row, 5) > 0;
    const CatalogColumn& column = table.add(
        {.name = cell_text(row, 1),
         .element = {
             .declared_type = cell_text(row, 2), .required = key || sqlite3_column_int(row, 3) != 0, .key = key}});
    constexpr int kComputedOnReading = 2;
    stored.resize(table.columns.size() - 1);
    stored.push_back(sqlite3_column_int(row, 6) == kComputedOnReading ? "NULL" : sqlite_name(column.name));
  });
  if (stored.empty()) return;
  file.query(fmt::format("SELECT {} FROM {} NOT INDEXED", fmt::join(stored, ", "), sqlite_name(table.name.name)),
             [&](sqlite3_stmt* row) {
               for (int i = 0; i < static_cast<int>(stored.size()); ++i) {
                 const int type = sqlite3_column_type(row, i);
                 if (type != SQLITE_NULL && type != SQLITE_BLOB) sampler.add(i, cell_text(row, i, 2 * kMaxValueBytes));
               }
               sampler.end_record();
             });
}

}  // namespace

Schema read_sqlite(const Input& input) {
  SqliteFile file(input);
  std::vector<std::pair<std::string, std::string>> tables;
  std::vector<std::string> unread;
  std::unordered_set<std::string> internal;
  file.query("SELECT name, sql, rootpage FROM sqlite_schema WHERE type IN ('table', 'view')", [&](sqlite3_stmt* row) {
    const std::string name = cell_text(row, 0);
    if (name.starts_with("sqlite_")) return;
    if (sqlite3_column_int64(row, 2) > 0) {
      tables.emplace_back(name, cell_text(row, 1));
      return;
    }
    unread.push_back(name);
    if (!ascii_lower(cell_text(row, 1, kMaxValueBytes)).starts_with("create virtual")) return;
    // The tables in which full-text and spatial indexes keep their data.
    for (const std::string_view part :
         split("data idx content docsize config segments segdir stat node parent rowid", ' ')) {
      internal.insert(fmt::format("{}_{}", name, part));
    }
  });
  Catalog catalog(tables.size());
  std::vector<std::string> notes;
  for (const auto& [name, definition] : tables) {
    if (internal.contains(name)) continue;
    Table& table = catalog.add({"", name});
    read_table(file, table, catalog.sampler(table));
    add_written_facts(table, definition, notes);
  }
  Schema schema = catalog.finish(input.options.root);
  schema.notes = std::move(notes);
  if (!unread.empty())
    schema.notes.push_back(
        fmt::format("Views and virtual tables are left out ({}), such as \"{}\".", unread.size(), unread.front()));
  return schema;
}

}  // namespace mkb
