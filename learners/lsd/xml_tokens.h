#pragma once

#include <span>
#include <vector>

#include "learners/profile.h"

namespace mkb {

// The XML learner's bag for each element: the text below it, a node token for each label below it, and an edge token
// from itself or a label to each label and word directly below that. `labels` has one for each element, or -1.
// A leaf's bag is empty, as it has no structure to tell of.
std::vector<std::vector<Feature>> xml_tokens(const SchemaProfile& schema, std::span<const int> labels);

}  // namespace mkb
