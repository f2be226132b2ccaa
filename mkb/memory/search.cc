#include "mkb/memory/search.h"

#include <algorithm>

namespace mkb {
namespace {

size_t shortlist_size(size_t limit) { return 100 + 3 * limit; }

std::vector<SearchHit> best_hits(std::vector<SearchHit> hits, size_t limit) {
  std::erase_if(hits, [](const SearchHit& hit) { return hit.score <= 0; });
  std::ranges::sort(hits, [](const SearchHit& a, const SearchHit& b) {
    return std::tie(b.score, a.schema, a.path) < std::tie(a.score, b.schema, b.path);
  });
  hits.resize(std::min(hits.size(), limit));
  for (SearchHit& hit : hits) hit.score = std::min(hit.score, 1.0);
  return hits;
}

}  // namespace

std::vector<SearchHit> search_schemas(const Corpus& corpus, const SchemaProfile& schema, size_t limit) {
  std::vector<SearchHit> hits;
  for (const Stored* other : corpus.schemas_like(schema, Corpus::Among::all, shortlist_size(limit))) {
    if (other->profile.get() != &schema)
      hits.push_back({other->profile->id, "", affinity(schema.topic, other->profile->topic)});
  }
  return best_hits(std::move(hits), limit);
}

std::vector<SearchHit> search_elements(const Corpus& corpus, const SchemaProfile& schema, int element, size_t limit) {
  const Item query = schema.item(element);
  const std::vector<const Entry*> entries = corpus.entries_like(query, Corpus::Among::all, shortlist_size(limit));
  std::vector<Item> items;
  items.reserve(entries.size());
  for (const Entry* entry : entries) items.push_back(entry->first().schema->profile->item(entry->first().element));
  const Scores scores = likeness(predict_all({.items = items}, {&query, 1}));
  std::vector<SearchHit> hits;
  for (Eigen::Index i = 0; i < scores.cols(); ++i) {
    for (const auto* places : {&entries[i]->mapped, &entries[i]->unmapped}) {
      for (const auto [stored, at] : std::span(*places).first(std::min(places->size(), limit + 1))) {
        if (stored->profile.get() == &schema && at == element) continue;
        hits.push_back({stored->profile->id, stored->profile->paths[at], scores(0, i)});
      }
    }
  }
  return best_hits(std::move(hits), limit);
}

}  // namespace mkb
