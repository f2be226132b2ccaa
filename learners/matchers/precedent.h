// A source that was decided before under another id needs no new review, even with its columns in another order, or
// with a few added or missing.
#pragma once

#include <map>

#include "learners/history.h"

namespace mkb {

// The targets of each source element that such earlier sources agree on; none if they left it unmatched.
std::map<int, std::vector<int>> precedents(const MatchInput& input);

}  // namespace mkb
