// Mappings as JSON. Reading is strict, and throws Error. Schema ids are not read: the caller knows them.
//
//   {"correspondences": [{"source": "/ph", "target": "/phone"}], "rejected": [...], "unmatched": ["/id"],
//    "rules": {"/name": {"kind": "concatenate", "sources": ["/first", "/last"], "separator": " "},
//              "/mail": {"kind": "first_non_empty", "sources": [...]}, "/land": {"kind": "constant", "value": "NZ"},
//              "/born": {"kind": "date_format", "from": "%d/%m/%Y", "to": "%F"},
//              "/sex": {"kind": "value_map", "values": {"M": "male"}}},
//    "complete": true,
//    "withdraw": ["/fax"], "withdraw_rejected": [{"source": ..., "target": ...}], "withdraw_rules": ["/sex"]}
#pragma once

#include "codec/json.h"
#include "schema/decisions.h"

namespace mkb {

// What stored_mapping_json wrote can be read back, and then keeps its stale decisions.
MappingEdit read_mapping_edit(const Field& field);

Json rule_json(const Rule& rule);

// "correspondences", "rejected", "unmatched" and "rules".
Json decisions_json(const Mapping& mapping);
Mapping read_decisions(const Field& field);  // ignores other fields

// [{"kind": "correspondence" | "rejected" | "unmatched" | "rule", "source"?, "target"?, "rule"?, "successor"?,
//   "reason": "source_gone" | "target_gone" | "source_type" | "target_type" | "target_grew",
//   "source_type", "target_type", "target_version"}]
Json stale_json(const std::vector<StaleDecision>& stale);
std::vector<StaleDecision> read_stale(const Field& list);

// "source", "target", "revision", the decisions, and "stale".
Json stored_mapping_json(const StoredMapping& mapping);

}  // namespace mkb
