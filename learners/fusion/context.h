// The second pass: each pair is judged again, in the light of what the first pass believes of the pairs around it.
#pragma once

#include "learners/fusion/sheet.h"

namespace mkb {

// The rows that are worth a second look, given the first pass's log-odds.
std::vector<size_t> shortlist(const Sheet& sheet, std::span<const float> log_odds);

// Those rows of the sheet, with signals about rivals, parents, children, siblings and neighbours.
// What people decided for this pair of schemas counts as certain.
Sheet with_context(const Sheet& sheet, std::span<const float> log_odds, std::span<const size_t> rows,
                   const MatchInput& input);

}  // namespace mkb
