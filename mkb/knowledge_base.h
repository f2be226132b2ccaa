// The knowledge base: schemas, the decisions between them, and a matcher that has learnt from them all.
//
// Every method is safe from any thread. Writes take turns; reads and matches run beside them, and see one revision.
// A write is atomic, is durable when it returns, and shows in the next match. Every failure is an Error. A write that
// throws has changed nothing, except that after Fault::unavailable it may have been stored whole. The knowledge base
// recovers by itself once the disk works again.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "mkb/memory/memory.h"
#include "mkb/store/database.h"
#include "mkb/store/records.h"
#include "schema/error.h"

namespace mkb {

struct OpenOptions {
  std::filesystem::path folder;  // empty: no store at all, so nothing is known and nothing can be written
  Access access = Access::create;
  ModelOptions models;
  bool auto_retrain = true;  // once enough has changed, and soon after a deletion
  bool rebuild = false;      // derive everything from the facts again, as is done after an upgrade
  // Retraining and compaction that start by themselves wait for a pause this long in the writes, or 20 times as long.
  std::chrono::milliseconds pause = std::chrono::seconds(3);
  std::function<void(const std::string&)> log;  // hears of work in the background; never of sample values
  std::function<void(double)> rebuilding;       // hears the share of a rebuild that is done
  rocksdb::Env* env = nullptr;                  // the file system, for tests that inject faults
};

// Who makes a change, and on what condition.
struct Author {
  std::string who;
  // The revision that the schema, mapping or domain must still have (its ETag), or 0 if it must not exist.
  // Otherwise the write throws Fault::outdated.
  std::optional<uint64_t> expected;
};

class KnowledgeBase {
 public:
  // Throws if the folder is in use by another writer, is damaged, has a newer format, or is not a store.
  explicit KnowledgeBase(const OpenOptions& options = {});
  ~KnowledgeBase();  // cancels the jobs

  // Schemas. An id is 1 to 200 letters, digits, '.', '_' and '-'.

  // Stores a schema under its id. One that differs from the stored one is its next version, and the decisions
  // on it follow (docs/store.md). With `masked` set, only the shapes of its values are kept, in later versions too.
  SchemaPut put_schema(Schema schema, const Author& author = {});
  // The same for many, much faster, with an answer for each. A bad one does not stop the others.
  std::vector<std::variant<SchemaPut, Error>> put_schemas(std::vector<Schema> schemas, const std::string& who = {});
  // Adds the values of an imported data file to the elements with the same paths, as the next version.
  // The file may wrap its records in further elements. Throws if no path fits.
  SchemaPut attach_samples(const std::string& id, const Schema& samples, const Author& author = {});
  // Forgets it for good, with its versions, mappings and domain, and what its audit records held.
  void delete_schema(const std::string& id, const Author& author = {});

  // Version 0 is the present one. Earlier ones have no samples.
  StoredSchema schema(const std::string& id, uint32_t version = 0) const;
  Page<SchemaInfo> schemas(const PageRequest& page = {}, const std::string& id_prefix = {}) const;  // by id
  std::vector<SchemaInfo> versions(const std::string& id) const;                                    // oldest first
  // By default `to` is the present version, and `from` the one before `to`.
  SchemaDiff diff(const std::string& id, uint32_t from = 0, uint32_t to = 0) const;

  // Mappings. `edit.decisions` names the two schemas. Paths that they lack are refused.

  // Replaces all that is known of the pair.
  StoredMapping put_mapping(const MappingEdit& edit, const Author& author = {});
  // Changes only the source elements and the rules that it names. Starts the mapping if there is none.
  StoredMapping patch_mapping(const MappingEdit& edit, const Author& author = {});
  void delete_mapping(const std::string& source, const std::string& target, const Author& author = {});

  StoredMapping mapping(const std::string& source, const std::string& target) const;
  // An empty source or target stands for any.
  Page<MappingInfo> mappings(const PageRequest& page = {}, const std::string& source = {},
                             const std::string& target = {}) const;

  // Domains: the settings that make a stored schema a mediated one.

  StoredDomain put_domain(const std::string& id, const Domain& domain, const Author& author = {});
  void delete_domain(const std::string& id, const Author& author = {});  // the schema and its mappings stay

  StoredDomain domain(const std::string& id) const;
  Page<StoredDomain> domains(const PageRequest& page = {}) const;
  // Hard constraints that the domain lacks, and that hold in the mappings onto it (up to 200 of them are read).
  std::vector<Constraint> suggested_constraints(const std::string& id) const;

  // History.

  // Newest first: of everything; of a schema with its domain and mappings; or of the mapping from it to `target`.
  Page<AuditRecord> history(const PageRequest& page = {}, const std::string& schema = {},
                            const std::string& target = {}) const;
  AuditRecord audit_record(uint64_t revision) const;
  // Takes back one change of a mapping or a domain, as a new change. Throws Fault::conflict if what it decided has
  // been changed since. `author.expected` is about that mapping or domain.
  AuditRecord undo(uint64_t revision, const Author& author = {});

  // Matching and search.

  MatchAnswer match(const SchemaRef& source, const SchemaRef& target, const MatchOptions& options = {}) const;
  std::vector<SearchHit> similar_schemas(const SchemaRef& schema, size_t limit) const;
  std::vector<SearchHit> similar_elements(const SchemaRef& schema, std::string_view path, size_t limit) const;
  std::vector<SearchHit> find_elements(std::string_view words, size_t limit) const;
  std::vector<AccuracyPoint> accuracy() const;
  std::string encoder_name() const;  // empty if there is none

  // Retraining. Matches and writes go on meanwhile, and the result takes over atomically.

  // On the caller's thread. False if `progress` cancelled it.
  bool retrain(const Progress& progress = {}, const std::string& who = {});
  // In the background. If a job is already waiting for its turn, that is the answer.
  Job start_retraining(const std::string& who = {});
  Job cancel_job(uint64_t id);  // a running job stops soon after; a finished one stays as it is
  Job job(uint64_t id) const;
  std::vector<Job> jobs() const;  // the last 100 since opening, newest first

  // Upkeep. Backup, dump and check work on a folder: see mkb/maintenance.h.

  Statistics statistics() const;
  // Rewrites the files, so that nothing deleted is in any. It happens by itself soon after a schema is deleted.
  void compact();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace mkb
