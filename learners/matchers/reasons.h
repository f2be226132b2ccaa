#pragma once

#include "learners/matchers/ranking.h"

namespace mkb {

// Gives every candidate of the answer its learners' scores, the stored elements that support it, and a sentence.
void explain_answer(const MatchInput& input, const Ranking& ranking, MatchAnswer& answer);

}  // namespace mkb
