// The records of store format 1 (docs/store.md), read and written as values. Every failure is an Error.
#pragma once

#include "mkb/store/database.h"
#include "mkb/store/records.h"
#include "mkb/store/skeleton.h"

namespace mkb {

struct Totals {
  uint64_t revision = 0;
  uint64_t schemas = 0, elements = 0, mappings = 0, domains = 0, decisions = 0;
  uint64_t changes = 0;           // decisions made or taken back, ever
  uint64_t deleted_revision = 0;  // of the last deletion of a schema or a mapping
  uint64_t erase_revision = 0;    // of the last change whose old values may still be in the files; 0 if none may be
  uint64_t trained_revision = 0;  // that stored the last training
  uint64_t trained_from = 0;      // `revision` when it began
  uint64_t trained_changes = 0;   // `changes` when it began

  bool operator==(const Totals&) const = default;
};

struct SchemaVersion {
  SchemaInfo info;
  std::vector<SchemaDiff::Move> moves;  // from the version before
};

struct StoredTraining {
  uint32_t derived_version = 0;
  std::string result;
};

// The two large records of a schema. They hold neither its id nor its version, so equal uploads have equal bytes.
struct PackedSchema {
  std::string skeleton, samples;

  bool operator==(const PackedSchema&) const = default;
};
PackedSchema pack_schema(const Schema& schema);

size_t count_decisions(const Mapping& mapping);

// Told an item, and the cursor that leads to the next one. Returning false stops the visit.
template <class T>
using Visit = std::function<bool(T item, std::string_view cursor)>;

template <class T>
Visit<T> collect(std::vector<T>& items) {
  return [&items](T item, std::string_view /*cursor*/) {
    items.push_back(std::move(item));
    return true;
  };
}

// One revision. What returns a value, and not an optional, throws Fault::not_found.
class Facts {
 public:
  explicit Facts(Snapshot snapshot = {}) : snapshot_(std::move(snapshot)) {}

  Totals totals() const;
  std::optional<StoredTraining> training() const;

  std::optional<SchemaInfo> find_schema(const std::string& id) const;
  SchemaInfo schema_info(const std::string& id) const;
  SchemaVersion version(const std::string& id, uint32_t version) const;
  Skeleton skeleton(const SchemaInfo& version) const;
  Schema schema(const SchemaInfo& present) const;  // with its samples
  PackedSchema packed(const SchemaInfo& present) const;
  void each_schema(const Visit<SchemaInfo>& visit, std::string_view after = {}, const std::string& prefix = {}) const;

  std::optional<StoredMapping> find_mapping(const std::string& source, const std::string& target) const;
  StoredMapping mapping(const std::string& source, const std::string& target) const;
  // An empty source or target stands for any.
  void each_mapping(const Visit<StoredMapping>& visit, std::string_view after = {}, const std::string& source = {},
                    const std::string& target = {}) const;
  std::vector<StoredMapping> mappings_touching(const std::string& id) const;

  std::optional<StoredDomain> find_domain(const std::string& id) const;
  StoredDomain domain(const std::string& id) const;
  void each_domain(const Visit<StoredDomain>& visit, std::string_view after = {}) const;

  AuditRecord audit_record(uint64_t revision) const;
  // Newest first; if `schema` is not empty, only those that name it.
  void each_audit_record(const Visit<AuditRecord>& visit, std::string_view after = {},
                         const std::string& schema = {}) const;

  std::optional<uint32_t> derived_version() const;  // none until the derived records are complete
  void each_derived(const Snapshot::Visitor& visit) const;

 private:
  Snapshot snapshot_;
};

// Writes to be made together. It keeps the indexes and the counts in step, for which it is told what is replaced.
class Batch {
 public:
  explicit Batch(const Totals& before) : totals(before) {}

  void put_training(const StoredTraining& training);

  void put_version(const SchemaVersion& version, std::string skeleton);
  void put_schema(const SchemaInfo& info, std::string samples, const std::optional<SchemaInfo>& before);
  void delete_schema(const SchemaInfo& info);  // with its versions

  void put_mapping(const StoredMapping& mapping, const StoredMapping* before);
  void delete_mapping(const StoredMapping& mapping);

  void put_domain(const StoredDomain& domain, bool is_new);
  void delete_domain(const std::string& id);

  void put_audit_record(const AuditRecord& record);

  void put_derived_version(uint32_t version);
  void put_derived(std::string_view key, std::optional<std::string> value);

  // Hands over the writes so far, and the totals.
  std::vector<Write> take();

  Totals totals;

 private:
  std::vector<Write> writes_;
};

}  // namespace mkb
