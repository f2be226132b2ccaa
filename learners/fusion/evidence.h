#pragma once

#include "learners/encoder/encoder.h"
#include "learners/fusion/sheet.h"
#include "learners/lsd/lsd.h"

namespace mkb {

// Picks each source element's candidates, and gathers all the evidence about them. The encoder may be null.
// Every sheet has the same signals.
Sheet gather_evidence(const MatchInput& input, const Encoder* encoder, StackingCache& stackings);

}  // namespace mkb
