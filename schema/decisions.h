// How a mapping is edited, and what becomes of its decisions when its schemas change.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "schema/mapping.h"
#include "schema/schema.h"

namespace mkb {

// The body of a put or a patch.
struct MappingEdit {
  Mapping decisions;
  bool complete = false;    // every source element that can hold a value and has no correspondence is unmatched
  bool keep_stale = false;  // a put keeps the stale decisions that it does not overrule, as a patch always does

  // Applied before the decisions.
  std::set<std::string> withdraw;  // source elements that become undecided, their rejections and stale decisions too
  std::set<Correspondence> withdraw_rejected;
  std::set<std::string> withdraw_rules;  // target elements

  bool operator==(const MappingEdit&) const = default;
};

// A decision that does not apply to the present versions of its schemas. It applies again if its elements come back.
struct StaleDecision {
  // The numbers of both are stored.
  enum class Kind : uint8_t { correspondence, rejected, unmatched, rule };
  enum class Reason : uint8_t { source_gone, target_gone, source_type, target_type, target_grew };

  Kind kind = Kind::correspondence;
  Reason reason = Reason::source_gone;
  std::string source;  // empty for a rule
  std::string target;  // empty for an unmatched element
  Rule rule;
  // As they were when it last applied.
  Type source_type = Type::unknown;
  Type target_type = Type::unknown;
  uint32_t target_version = 0;
  Correspondence successor;  // the same pair after a renaming or a move, which is offered for review; empty if none

  bool operator==(const StaleDecision&) const = default;
};

struct StoredMapping {
  Mapping decisions;  // those that apply now
  std::vector<StaleDecision> stale;
  uint64_t revision = 0;  // of its last change; 0 if there is no such mapping
  // Fields that the source has gained since the mapping began. Each needs review for as long as it is undecided.
  std::set<std::string> newcomers;

  bool operator==(const StoredMapping&) const = default;
};

}  // namespace mkb
