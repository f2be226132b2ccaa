// Picks out what bears on one match. The amounts are bounded, so a match takes no longer as the store grows.
#pragma once

#include "learners/matchers/matcher.h"
#include "mkb/memory/corpus.h"

namespace mkb {

// For a trial: whose mappings are kept from the matcher, as if that schema were new.
enum class AsNew { neither, source, both };

MatchInput gather_input(const Corpus& corpus, std::shared_ptr<const SchemaProfile> source,
                        std::shared_ptr<const SchemaProfile> target, AsNew as_new = AsNew::neither);

// How many stored elements' ensembles are run for each element: of those that are mapped, and again of all.
inline constexpr size_t kNearestEntries = 8;

// Runs the ensembles of the stored elements that each element resembles. `weights` are the global ones.
Interpretations interpret(const Corpus& corpus, const MatchInput& input, const MetaVector& weights,
                          size_t nearest = kNearestEntries);

}  // namespace mkb
