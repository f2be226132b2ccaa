// Search: the indexes give a shortlist, and the learners order it.
#pragma once

#include "mkb/memory/corpus.h"
#include "mkb/memory/memory.h"

namespace mkb {

std::vector<SearchHit> search_schemas(const Corpus& corpus, const SchemaProfile& schema, size_t limit);
std::vector<SearchHit> search_elements(const Corpus& corpus, const SchemaProfile& schema, int element, size_t limit);

}  // namespace mkb
