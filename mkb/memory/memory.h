// All that is derived from the facts, held in RAM: profiles, ensembles, indexes and the last training. It does no I/O.
// The owner stores the records that each update lists, in the same batch as the facts, and gives them back at start.
//
// One writer at a time calls prepare() and then commit(), or drops the update. Everything else is safe from any thread
// at any time, reads one revision, and waits for no more than a commit. An answer is a function of the facts and of
// the last training: not of the order in which they came.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "schema/domain.h"
#include "schema/mapping.h"
#include "schema/match.h"
#include "schema/schema.h"

namespace mkb {

// Records of another version are of no use: drop them, and feed the facts in again.
inline constexpr uint32_t kDerivedVersion = 3;

struct ModelOptions {
  std::filesystem::path encoder;  // the sentence encoder's folder; empty for none
  std::filesystem::path fusion;   // a fusion model to use instead of the built-in one
};

// A mapping as it applies to the present versions of its schemas: every path exists, and stale decisions are left out.
struct LiveMapping {
  Mapping decisions;
  std::vector<Correspondence> carried;  // a renamed or moved element's old decision: proposed, but not learnt from
  std::vector<std::string> reopened;    // undecided source elements that need a look, whatever the matcher thinks
};

// One atomic change of the facts. A schema that is put again or removed loses its mappings and its domain here, so
// list again those that go on. Removals apply first, then schemas, then the rest.
struct FactChange {
  uint64_t revision = 0;
  std::vector<std::string> removed_schemas;
  std::vector<std::pair<std::string, std::string>> removed_mappings;  // source, target
  std::vector<std::string> removed_domains;
  std::vector<std::shared_ptr<const Schema>> schemas;
  std::vector<LiveMapping> mappings;
  std::vector<std::pair<std::string, Domain>> domains;
  std::optional<std::string> training;  // a result of train()
};

struct DerivedRecord {
  std::string key;
  std::optional<std::string> value;  // none: delete it
};

// A stored schema's id, or a schema that is not stored.
using SchemaRef = std::variant<std::string, std::shared_ptr<const Schema>>;

// Reads a stored schema with its samples; null if it is gone. Few matches need to.
using SchemaLoader = std::function<std::shared_ptr<const Schema>(const std::string& id, uint32_t version)>;

// Told the share of the work that is done. Returning false cancels the work.
using Progress = std::function<bool(double)>;

struct SearchHit {
  std::string schema;
  std::string path;  // empty where the hit is a whole schema
  double score = 0;
};

// How well sources were matched when only some of the store's mappings were known.
struct AccuracyPoint {
  size_t mappings = 0;
  size_t elements = 0;  // that were judged
  double top1 = 0;
  double accepted = 0;  // the share of true pairs that the gate let through
};

class Memory {
 public:
  struct Update {
    struct Staged;
    std::vector<DerivedRecord> records;
    std::shared_ptr<Staged> staged;
  };

  // Throws Error if a model cannot be read.
  Memory(const ModelOptions& models, SchemaLoader loader);
  ~Memory();

  // At start: every stored record in key order, then the facts that have no record.
  void restore(std::string_view key, std::string_view value);
  void finish_restoring(uint64_t revision, std::vector<std::pair<std::string, Domain>> domains);

  // Does the learning, and changes nothing. Throws Error for a domain that is not sound.
  Update prepare(FactChange change) const;
  void commit(Update update);

  // Fits the global weights and calibrates the gate on the present revision. None if it was cancelled.
  // The result holds numbers and schema ids only, and stays valid whatever is written meanwhile.
  std::optional<std::string> train(const Progress& progress) const;

  // Throws Error for an unknown id, for `lsd` onto a schema that is no domain, and for impossible constraints.
  MatchAnswer match(const SchemaRef& source, const SchemaRef& target, const MatchOptions& options) const;

  std::vector<SearchHit> similar_schemas(const SchemaRef& schema, size_t limit) const;
  std::vector<SearchHit> similar_elements(const SchemaRef& schema, std::string_view path, size_t limit) const;
  std::vector<SearchHit> find_elements(std::string_view words, size_t limit) const;

  // Measured by the last training, from no mappings to all of them.
  std::vector<AccuracyPoint> accuracy() const;

  // The sentence encoder's name; empty if there is none.
  std::string encoder_name() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace mkb
