// Proposes how a source's values become those of a target's enumeration: "M" becomes "male".
#pragma once

#include <span>
#include <string>
#include <vector>

#include "exporters/export.h"

namespace mkb {

struct ValueMapProposal {
  Rule rule;                          // of kind value_map; a value that is allowed as it stands has no entry
  std::vector<std::string> unplaced;  // the sampled values that fit no allowed value, or more than one
};

// Keeps the entries of the target's present rule. Then follows `others`, which are other mappings onto the same target
// schema, where they agree. Throws Error if `target_path` has no enumeration, or no source.
ValueMapProposal propose_value_map(const MappedSchemas& mapped, const std::string& target_path,
                                   std::span<const Mapping> others = {});

}  // namespace mkb
