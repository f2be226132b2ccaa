// The plain values that a KnowledgeBase answers with. A time is milliseconds since 1970, UTC.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/decisions.h"
#include "schema/domain.h"
#include "schema/schema.h"

namespace mkb {

int64_t now_in_milliseconds();

// Whether it is 1 to 200 letters, digits, '.', '_' and '-'. The second throws Error if it is not.
bool is_schema_id(std::string_view text);
void check_schema_id(std::string_view id);

// Asks for up to `limit` items, from the start or after the `next` of an earlier page.
struct PageRequest {
  std::string after;
  size_t limit = 100;
};

template <class T>
struct Page {
  std::vector<T> items;
  std::string next;  // empty on the last page
};

// One version of a schema.
struct SchemaInfo {
  std::string id;
  uint32_t version = 0;
  uint64_t revision = 0;  // that stored this version
  int64_t time = 0;
  std::string format;
  size_t elements = 0;
  bool masked = false;
  bool attached = false;  // its samples came from attach_samples
  bool domain = false;
};

struct StoredSchema {
  SchemaInfo info;
  Schema schema;
};

struct SchemaPut {
  SchemaInfo info;
  bool created = false;
  bool changed = false;              // false if it was identical, and nothing was written
  size_t stale = 0;                  // if changed: the decisions on it that do not apply to this version
  std::vector<std::string> ignored;  // attach_samples: the paths with values that the schema lacks
};

// What changed from one version to another. Sample values are not compared.
struct SchemaDiff {
  struct Move {
    std::string from, to;
  };
  struct Change {
    std::string path;
    std::string field;  // type, declared_type, description, required, repeated, key or enumeration
    std::string from, to;
  };

  uint32_t from = 0, to = 0;
  std::vector<std::string> added, removed;
  std::vector<Move> moved;  // they seem renamed or moved, and are neither in `added` nor in `removed`
  std::vector<Change> changed;
};

struct MappingInfo {
  std::string source, target;
  uint64_t revision = 0;
  size_t correspondences = 0, rejected = 0, unmatched = 0, stale = 0;
};

struct StoredDomain {
  std::string id;
  uint64_t revision = 0;
  Domain domain;
  std::vector<std::string> stale;  // labels that its schema no longer has; the settings that name them do not apply
};

// The numbers are stored.
enum class Action : uint8_t {
  put_schema,
  attach_samples,
  delete_schema,
  put_mapping,
  patch_mapping,
  delete_mapping,
  put_domain,
  delete_domain,
  undo,
  retrain,
};
inline constexpr std::string_view kActionNames[] = {"put_schema",    "attach_samples", "delete_schema", "put_mapping",
                                                    "patch_mapping", "delete_mapping", "put_domain",    "delete_domain",
                                                    "undo",          "retrain"};
std::string_view action_name(Action action);

// There is one for each revision.
struct AuditRecord {
  uint64_t revision = 0;
  int64_t time = 0;
  std::string who;
  Action action = Action::put_schema;
  std::string schema;    // the schema, the domain, or the mapping's source; empty for a retraining
  std::string target;    // the mapping's target; empty for anything else
  uint32_t version = 0;  // the version that was stored
  uint64_t undoes = 0;   // the revision that an undo took back
  bool erased = false;   // one of its schemas was deleted, and with it all that follows here

  // What it decided, and what that replaced. Each holds all the correspondences of a source element that it names.
  Mapping added, removed;
  std::vector<StaleDecision> stale_added, stale_removed;
  bool created = false;  // there was no such mapping before
  std::optional<Domain> domain_before, domain_after;
};

enum class JobState : uint8_t { queued, running, done, failed, cancelled };
std::string_view job_state_name(JobState state);

// A retraining in the background.
struct Job {
  uint64_t id = 0;
  JobState state = JobState::queued;
  double progress = 0;
  bool automatic = false;
  int64_t created = 0, finished = 0;
  std::string error;  // why it failed
};

struct Statistics {
  uint64_t revision = 0;
  uint64_t trained_revision = 0;  // of the last retraining; 0 if there was none
  uint64_t schemas = 0, elements = 0, mappings = 0, domains = 0;
  uint64_t disk_bytes = 0;
  bool erasing = false;  // deleted values may still be in the files, until the next compaction
  std::string fault;     // why the last write failed, if the store has not recovered yet
};

}  // namespace mkb
