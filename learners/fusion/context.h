// The later passes: each pair is judged again, in the light of what the last pass believes of the pairs around it.
#pragma once

#include "learners/fusion/sheet.h"

namespace mkb {

// The rows that are worth a second look, given the last pass's log-odds.
std::vector<size_t> shortlist_of(const Sheet& sheet, std::span<const float> log_odds);

// Those rows of the sheet, with signals about rivals, parents, children, siblings and neighbours.
// What people decided for this pair of schemas counts as certain.
Sheet with_context(const Sheet& sheet, std::span<const float> log_odds, std::span<const size_t> rows,
                   const MatchInput& input);

// Takes a later pass's log-odds for the shortlisted rows. The others of a source element stay behind them.
void revise(const Sheet& sheet, std::span<float> log_odds, std::span<const size_t> rows,
            std::span<const float> revised);

// The log-odds, less what speaks against taking a pair unseen; the gate goes by this. Likely pairs that are wrong
// mostly have a live rival or values unlike the target's earlier ones or, with no history to go by, join inner
// elements, elements of unlike names, elements that lack the values or descriptions that their neighbours have, or
// values that nothing in the target can be compared with.
std::vector<float> sureness_of(const Sheet& sheet, std::span<const float> log_odds);

}  // namespace mkb
