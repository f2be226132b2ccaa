#include "mkb/memory/gather.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace mkb {
namespace {

constexpr size_t kRecalledElements = 2600;
constexpr size_t kLeastRecalled = 4;  // links, however large
constexpr size_t kStackedElements = 600;
constexpr size_t kMostStacked = 12;
constexpr size_t kNearbySchemas = 24;
constexpr size_t kLinksOfNearby = 12;
constexpr size_t kMostNearby = 100;
constexpr float kLeastNearness = 0.15F;

struct Neighbour {
  const std::shared_ptr<const Link>* link;
  const SchemaProfile* far;
};

// The first `limit` of a schema's links in each direction.
std::vector<Neighbour> neighbours_of(const Stored* schema, size_t limit = SIZE_MAX) {
  std::vector<Neighbour> found;
  if (schema == nullptr) return found;
  for (const auto* links : {&schema->incoming, &schema->outgoing}) {
    size_t taken = 0;
    for (auto next = links->begin(); next != links->end() && taken++ < limit; ++next) {
      const Link& link = *next->second;
      found.push_back({&next->second, links == &schema->incoming ? link.source.get() : link.target.get()});
    }
  }
  return found;
}

// The links with the least keys, until their far schemas hold so many elements.
template <class Key>
Links take_least(const std::vector<Neighbour>& neighbours, Key key, size_t elements, size_t most) {
  std::vector<std::pair<decltype(key(0)), size_t>> order;
  order.reserve(neighbours.size());
  for (size_t i = 0; i < neighbours.size(); ++i) order.emplace_back(key(i), i);
  std::ranges::sort(order);
  Links links;
  size_t held = 0;
  for (const auto& [unused, i] : order) {
    held += neighbours[i].far->size();
    if (links.size() == most || (held > elements && links.size() >= kLeastRecalled)) break;
    links.push_back(*neighbours[i].link);
  }
  return links;
}

// The links whose far schemas are most like `schema`. A name that few of them have counts most.
Links likest(const std::vector<Neighbour>& neighbours, const SchemaProfile& schema) {
  boost::unordered_flat_map<Term, float> holders;
  for (const Feature feature : schema.topic) holders[feature.term] = 0;
  std::vector<std::tuple<size_t, const float*, float>> hits;
  for (size_t i = 0; i < neighbours.size(); ++i) {
    for (const Feature feature : neighbours[i].far->topic) {
      if (const auto found = holders.find(feature.term); found != holders.end())
        hits.emplace_back(i, &++found->second, feature.weight);
    }
  }
  std::vector<float> costs(neighbours.size());
  for (const auto& [i, count, weight] : hits) costs[i] -= std::sqrt(weight / *count);
  return take_least(
      neighbours, [&](size_t i) { return costs[i]; }, kRecalledElements, SIZE_MAX);
}

// Mappings among other schemas, where one side is like the source and the other like the target.
Links nearby_links(const Corpus& corpus, const MatchInput& input) {
  const auto touches_the_two = [&](const Link& link) {
    return link.source == input.source || link.source == input.target || link.target == input.source ||
           link.target == input.target;
  };
  std::map<const SchemaProfile*, std::pair<float, float>> affinities;
  const auto affinities_of = [&](const SchemaProfile* schema) {
    const auto [at, added] = affinities.try_emplace(schema);
    if (added)
      at->second = {affinity(schema->topic, input.source->topic), affinity(schema->topic, input.target->topic)};
    return at->second;
  };
  // A schema that is mapped with one of the two stands in for it, however it is worded.
  for (const auto& [links, own] :
       {std::pair(&input.history.of_source, input.source), {&input.history.of_target, input.target}}) {
    for (const auto& link : std::span(*links).first(std::min(links->size(), kNearbySchemas))) {
      const SchemaProfile* far = (link->source == own ? link->target : link->source).get();
      affinities_of(far);
      (own == input.source ? affinities[far].first : affinities[far].second) = 1;
    }
  }
  std::vector<const Stored*> seeds = corpus.schemas_like(*input.source, Corpus::Among::mapped, kNearbySchemas);
  // A target with mappings of its own is better known by them than by look-alikes.
  if (input.history.of_target.size() >= kLeastRecalled) seeds.clear();
  for (const auto& [schema, unused] : affinities) seeds.push_back(corpus.find(*schema));

  std::map<std::tuple<float, std::string_view, std::string_view>, std::shared_ptr<const Link>> ranked;
  for (const Stored* seed : seeds) {
    for (const Neighbour& neighbour : neighbours_of(seed, kLinksOfNearby)) {
      const Link& link = **neighbour.link;
      if (touches_the_two(link) || link.pairs.empty()) continue;
      const auto a = affinities_of(link.source.get());
      const auto b = affinities_of(link.target.get());
      const float nearness = std::max(std::min(a.first, b.second), std::min(a.second, b.first));
      if (nearness >= kLeastNearness) ranked[{-nearness, link.source->id, link.target->id}] = *neighbour.link;
    }
  }
  Links links;
  for (auto next = ranked.begin(); next != ranked.end() && links.size() < kMostNearby; ++next)
    links.push_back(next->second);
  return links;
}

}  // namespace

MatchInput gather_input(const Corpus& corpus, std::shared_ptr<const SchemaProfile> source,
                        std::shared_ptr<const SchemaProfile> target) {
  MatchInput input{std::move(source), std::move(target)};
  const Stored* stored_source = corpus.find(*input.source);
  const Stored* stored_target = corpus.find(*input.target);
  std::vector<Neighbour> of_source = neighbours_of(stored_source);
  std::vector<Neighbour> of_target = neighbours_of(stored_target);
  History& history = input.history;
  if (stored_target != nullptr) input.domain = stored_target->domain;
  if (stored_source != nullptr && stored_target != nullptr && stored_source->outgoing.contains(input.target->id)) {
    history.own = stored_source->outgoing.at(input.target->id);
  }
  std::erase_if(of_source, [&](const Neighbour& neighbour) { return neighbour.far == input.target.get(); });
  std::erase_if(of_target, [&](const Neighbour& neighbour) { return *neighbour.link == history.own; });
  history.of_source = likest(of_source, *input.target);
  history.of_target = likest(of_target, *input.source);
  history.target_sample = take_least(
      of_target, [&](size_t i) { return of_target[i].far->fingerprint; }, kStackedElements, kMostStacked);
  history.nearby = nearby_links(corpus, input);
  return input;
}

}  // namespace mkb
