#pragma once

#include "learners/fusion/sheet.h"

namespace mkb {

// Adds what the two elements' own profiles say. The predictions have a row for each source element from `first`.
void add_direct_signals(Sheet& sheet, const MatchInput& input, int first, const Predictions& predictions);

}  // namespace mkb
