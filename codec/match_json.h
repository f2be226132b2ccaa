// The question and the answer of a match, as JSON.
#pragma once

#include <string>

#include "codec/json.h"
#include "schema/match.h"

namespace mkb {

// Reads a match request, apart from its "source" and "target". It is strict, and throws Error.
MatchOptions read_match_options(const Field& request);

// Scores have six significant digits, or all of them where that would make two of an element's candidates tie.
std::string write_match_answer(const MatchAnswer& answer);

}  // namespace mkb
