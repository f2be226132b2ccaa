// Constraints by themselves, with no source.
#pragma once

#include <span>
#include <string>

#include "schema/domain.h"

namespace mkb::labelling {

// In words, such as `nested(/agent, /agent/name) and exclusive(/a, /b)`.
std::string describe(std::span<const Constraint> constraints);

// Throws Error, naming them, if some are malformed or contradict each other.
void check_sense(std::span<const Constraint> constraints);

}  // namespace mkb::labelling
