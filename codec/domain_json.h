// Domains and constraints as JSON. Reading is strict, and throws Error. A constraint with a "weight" is soft.
//
//   {"constraints": [{"kind": "frequency", "label": "/price", "min": 1, "max": 1},
//                    {"kind": "nested" | "not_nested", "outer": "/agent", "inner": "/agent/name", "weight": 2},
//                    {"kind": "contiguous" | "exclusive" | "proximity", "labels": ["/baths", "/beds"]},
//                    {"kind": "numeric" | "textual" | "key", "label": "/id"},
//                    {"kind": "determines", "labels": ["/city", "/firm"], "dependent": "/address"}],
//    "synonyms": [["phone", "tel"]],
//    "recognisers": [{"label": "/county", "words": ["King"], "pattern": "[A-Z]+"}],
//    "hierarchy": {"credit": ["/course-credit", "/section-credit"]}}
#pragma once

#include <vector>

#include "codec/json.h"
#include "schema/domain.h"

namespace mkb {

std::vector<Constraint> read_constraints(const Field& list);  // null is an empty list
Json constraints_json(const std::vector<Constraint>& constraints);

// Ignores "id", "revision" and "stale", so that an answer can be sent back.
Domain read_domain(const Field& field);
Json domain_json(const Domain& domain);

}  // namespace mkb
