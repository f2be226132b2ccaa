#include "mkb/memory/gather.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace mkb {
namespace {

constexpr size_t kRecalledElements = 2600;
constexpr size_t kMostRecalled = 120;
constexpr size_t kLinksReadInFull = 300;
constexpr size_t kLeastRecalled = 4;  // links, however large
constexpr size_t kStackedElements = 600;
constexpr size_t kMostStacked = 12;
constexpr size_t kNearbySchemas = 24;
constexpr size_t kLinksOfNearby = 24;
constexpr size_t kMostNearby = 100;
constexpr float kLeastNearness = 0.15F;

struct Neighbour {
  const std::shared_ptr<const Link>* link;
  const SchemaProfile* far;
  float likeness = 0;
};

// Up to `limit` of a schema's links, in an order that depends on their content alone. Of copies, it takes one.
std::vector<Neighbour> neighbours_of(const Stored* schema, const Link* but = nullptr, size_t limit = SIZE_MAX) {
  std::vector<Neighbour> found;
  if (schema == nullptr) return found;
  for (auto next = schema->copies.begin(); next != schema->copies.end() && found.size() < limit; ++next) {
    for (const auto& [id, link] : next->second) {
      if (link.get() == but) continue;
      found.push_back({&link, &link->far_from(*schema->profile)});
      break;
    }
  }
  return found;
}

// All of a hub's links or, of very many, some and those of the schemas that the index finds most like `schema`.
std::vector<Neighbour> neighbours_like(const Corpus& corpus, const Stored* hub, const Link* but,
                                       const SchemaProfile& schema) {
  if (hub == nullptr || hub->copies.size() <= kLinksReadInFull) return neighbours_of(hub, but);
  std::vector<Neighbour> found = neighbours_of(hub, but, kMostRecalled / 2);
  boost::unordered_flat_set<uint64_t> taken;
  for (const Neighbour& neighbour : found) taken.insert((*neighbour.link)->fingerprint);
  for (const Stored* alike : corpus.schemas_like(schema, Corpus::Among::mapped, kLinksReadInFull)) {
    for (const Stored::LinksById* links : {&alike->outgoing, &alike->incoming}) {
      const auto link = links->find(hub->profile->id);
      if (link == links->end() || link->second.get() == but || !taken.insert(link->second->fingerprint).second)
        continue;
      found.push_back({&link->second, alike->profile.get()});
    }
  }
  return found;
}

// The first links, until their far schemas hold so many elements.
Links take_first(std::span<const Neighbour> neighbours, size_t elements, size_t most) {
  Links links;
  size_t held = 0;
  for (const Neighbour& neighbour : neighbours) {
    held += neighbour.far->size();
    if (links.size() == most || (held > elements && links.size() >= kLeastRecalled)) break;
    links.push_back(*neighbour.link);
  }
  return links;
}

// The links whose far schemas are most like `schema`. A name that few of them have counts most.
Links likest(std::vector<Neighbour> neighbours, const SchemaProfile& schema) {
  boost::unordered_flat_map<Term, float> holders;
  for (const Feature feature : schema.topic) holders[feature.term] = 0;
  std::vector<std::tuple<size_t, const float*, float>> hits;
  for (size_t i = 0; i < neighbours.size(); ++i) {
    for (const Feature feature : neighbours[i].far->topic) {
      if (const auto found = holders.find(feature.term); found != holders.end())
        hits.emplace_back(i, &++found->second, feature.weight);
    }
  }
  for (const auto& [i, count, weight] : hits) neighbours[i].likeness += std::sqrt(weight / *count);
  std::ranges::stable_sort(neighbours, std::greater(), &Neighbour::likeness);
  return take_first(neighbours, kRecalledElements, kMostRecalled);
}

// Mappings among other schemas, where one side is like the source and the other like the target.
void add_nearby_links(const Corpus& corpus, MatchInput& input) {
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
      const SchemaProfile* far = &link->far_from(*own);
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
    for (const Neighbour& neighbour : neighbours_of(seed, nullptr, kLinksOfNearby)) {
      const Link& link = **neighbour.link;
      if (touches_the_two(link) || link.pairs.empty()) continue;
      const auto a = affinities_of(link.source.get());
      const auto b = affinities_of(link.target.get());
      const float nearness = std::max(std::min(a.first, b.second), std::min(a.second, b.first));
      if (nearness >= kLeastNearness) ranked[{-nearness, link.source->id, link.target->id}] = *neighbour.link;
    }
  }
  if (!ranked.empty()) input.history.nearness = -std::get<float>(ranked.begin()->first);
  for (const auto& [rank, link] : ranked | std::views::take(kMostNearby)) input.history.nearby.push_back(link);
}

}  // namespace

MatchInput gather_input(const Corpus& corpus, std::shared_ptr<const SchemaProfile> source,
                        std::shared_ptr<const SchemaProfile> target, AsNew as_new) {
  MatchInput input{std::move(source), std::move(target)};
  const Stored* stored_source = corpus.find(*input.source);
  const Stored* stored_target = corpus.find(*input.target);
  History& history = input.history;
  if (stored_target != nullptr) input.domain = stored_target->domain;
  if (stored_source != nullptr && stored_target != nullptr && stored_source->outgoing.contains(input.target->id)) {
    history.own = stored_source->outgoing.at(input.target->id);
  }
  std::vector<Neighbour> of_source =
      neighbours_like(corpus, as_new == AsNew::neither ? stored_source : nullptr, history.own.get(), *input.target);
  std::vector<Neighbour> of_target =
      neighbours_like(corpus, as_new != AsNew::both ? stored_target : nullptr, history.own.get(), *input.source);
  std::erase_if(of_source, [&](const Neighbour& neighbour) { return neighbour.far == input.target.get(); });
  history.target_sample = take_first(of_target, kStackedElements, kMostStacked);
  history.of_source = likest(std::move(of_source), *input.target);
  history.of_target = likest(std::move(of_target), *input.source);
  add_nearby_links(corpus, input);
  return input;
}

}  // namespace mkb
