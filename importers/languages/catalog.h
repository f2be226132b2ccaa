// Tables and their columns, as a script or a descriptor builds them up, and the schema that they make.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "importers/languages/expansion.h"
#include "importers/sampler.h"
#include "schema/schema.h"

namespace mkb {

struct CatalogColumn {
  std::string name;
  Element element;                     // all but the path
  std::vector<CatalogColumn> fields;   // of a STRUCT
  const Element* user_type = nullptr;  // an enumeration or a domain, which may still change
  bool generated = false;              // so a row may leave it out
  bool dropped = false;
};

struct TableName {
  std::string schema;
  std::string name;
};

class Table {
 public:
  explicit Table(TableName table_name) : name(std::move(table_name)) {}

  // Prefers the exact spelling to another letter case. Null if there is none.
  CatalogColumn* find(const std::string& column);
  CatalogColumn& add(CatalogColumn column);  // replaces one that is spelt the same
  void rename(CatalogColumn& column, const std::string& new_name);

  TableName name;
  std::string description;
  std::vector<CatalogColumn> columns;  // a dropped one keeps its place, which the sampler knows it by
  std::optional<Sampler> sampler;
  Table* whole = nullptr;  // the table that this is a partition of
  bool implied = false;    // it is known only from its rows
  bool dropped = false;

 private:
  std::unordered_map<std::string, size_t> exact_, folded_;
};

class Catalog {
 public:
  // `expected_tables` share the bytes of the sample.
  explicit Catalog(size_t expected_tables) : expected_tables_(expected_tables) {}

  // A name with no schema fits a table in any, and the other way round. Null if there is none.
  Table* find(const TableName& name);
  Table& add(TableName name);
  void rename(Table& table, const std::string& new_name);
  Sampler& sampler(Table& table);
  size_t partitions() const;

  // Paths are /table/column, or /schema.table/column where tables share a name. Leaves out tables with no columns.
  // If `root` names a table, it leaves out the others too, so that a file with too many elements can be read in parts.
  Schema finish(std::string_view root);

  TextBudget budget;

 private:
  size_t expected_tables_;
  std::deque<Table> tables_;
  std::unordered_map<std::string, std::vector<Table*>> by_name_;
};

}  // namespace mkb
