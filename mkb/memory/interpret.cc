#include <algorithm>
#include <mutex>

#include "learners/blocks.h"
#include "mkb/memory/gather.h"

namespace mkb {
namespace {

constexpr size_t kCopiesRead = 4;  // of an entry's mapped elements
constexpr size_t kPartnersRead = 6;
constexpr float kShrinkage = 10;
constexpr float kSharpness = 0.5F;
constexpr float kUnmappedShare = 0.5F;  // an ensemble that no mapping has taught is believed less
constexpr float kLeastBelief = 0.03F;
constexpr size_t kElementsForAThread = 16;

using Beliefs = std::vector<std::pair<const Entry*, float>>;

class Interpreter {
 public:
  Interpreter(const Corpus& corpus, const MatchInput& input, const MetaVector& weights, size_t nearest)
      : corpus_(corpus), input_(input), weights_(weights), nearest_(nearest) {}

  // The first of an entry's elements that may be a dimension: the two schemas' own only where they are mapped.
  std::optional<Place> representative(const Entry& entry) const {
    if (!entry.mapped.empty()) return entry.mapped.front();
    for (const Place place : entry.unmapped) {
      if (place.schema->profile != input_.source && place.schema->profile != input_.target) return place;
    }
    return {};
  }

  // The ensembles that run are those of the look-alikes and of their partners. Each is given those of its positive
  // examples that are among the look-alikes: the others would not score.
  Beliefs beliefs_of(const SchemaProfile& schema, int element) const {
    const Item query = schema.item(element);
    std::vector<const Entry*> alike = corpus_.entries_like(query, Corpus::Among::mapped, nearest_);
    for (const Entry* entry : corpus_.entries_like(query, Corpus::Among::all, nearest_ + 2)) {
      if (std::ranges::find(alike, entry) == alike.end() && representative(*entry)) alike.push_back(entry);
    }
    std::vector<Item> items;
    std::vector<const Entry*> entries;
    std::vector<std::vector<int>> classes;
    const auto add_example = [&](const Entry* entry) {
      const auto at = std::ranges::find(entries, entry) - entries.begin();
      if (at == std::ssize(entries)) {
        entries.push_back(entry);
        classes.emplace_back();
      }
      classes[at].push_back(static_cast<int>(items.size()));
    };
    for (const Entry* entry : alike) {
      add_example(entry);
      for_each_partner(*entry, add_example);
      const Place place = *representative(*entry);
      items.push_back(place.schema->profile->item(place.element));
    }
    Beliefs beliefs;
    if (items.empty()) return beliefs;
    const Predictions predictions = predict_all({items, classes, {}, input_.types}, {&query, 1});
    for (int i = 0; i < std::ssize(entries); ++i) {
      beliefs.emplace_back(entries[i], weights_of(*entries[i]).dot(meta_inputs(predictions, 0, i)));
    }
    // A belief that is far below the best says more about what the element is not.
    const float best = std::ranges::max(beliefs, {}, &Beliefs::value_type::second).second;
    for (auto& [entry, strength] : beliefs)
      strength =
          (entry->mapped.empty() ? kUnmappedShare : 1) * sigmoid(strength) * std::exp(kSharpness * (strength - best));
    std::erase_if(beliefs, [](const auto& belief) { return !(belief.second >= kLeastBelief); });
    return beliefs;
  }

  template <class Visit>
  void for_each_partner(const Entry& entry, Visit visit) const {
    for (const Place copy : std::span(entry.mapped).first(std::min(entry.mapped.size(), kCopiesRead))) {
      const auto partners = copy.schema->partners(copy.element);
      for (const Place partner : partners.first(std::min(partners.size(), kPartnersRead)))
        visit(&corpus_.entry_of(partner));
    }
  }

 private:
  MetaVector weights_of(const Entry& entry) const {
    const Place place = *representative(entry);
    const auto found = place.schema->ensembles.find(place.element);
    if (found == place.schema->ensembles.end()) return weights_;
    std::unique_lock lock(mutex_);
    if (const auto known = solved_.find(&entry); known != solved_.end()) return known->second;
    lock.unlock();
    MetaVector weights = found->second.lesson.weights(weights_, kShrinkage);
    lock.lock();
    solved_.emplace(&entry, weights);
    return weights;
  }

  const Corpus& corpus_;
  const MatchInput& input_;
  const MetaVector& weights_;
  size_t nearest_;
  mutable std::mutex mutex_;
  mutable boost::unordered_flat_map<const Entry*, MetaVector> solved_;
};

}  // namespace

Interpretations interpret(const Corpus& corpus, const MatchInput& input, const MetaVector& weights, size_t nearest) {
  const Interpreter interpreter(corpus, input, weights, nearest);
  const int source_count = input.source->size();
  std::vector<Beliefs> beliefs(source_count + input.target->size());
  parallel_in_runs(beliefs.size(), kElementsForAThread, [&](int i) {
    beliefs[i] = i < source_count ? interpreter.beliefs_of(*input.source, i)
                                  : interpreter.beliefs_of(*input.target, i - source_count);
  });

  Interpretations result;
  std::vector<Interpretation> vectors(beliefs.size());
  boost::unordered_flat_map<const Entry*, uint32_t> numbers;
  std::vector<const Entry*> entries;
  for (size_t i = 0; i < beliefs.size(); ++i) {
    for (const auto& [entry, strength] : beliefs[i]) {
      const auto [at, added] = numbers.try_emplace(entry, entries.size());
      if (added) entries.push_back(entry);
      vectors[i].push_back({at->second, strength});
    }
  }
  // An element of the two schemas is known for sure to be itself, and whatever it is mapped to. The other elements of
  // its schema are then negative examples of those.
  std::vector<Interpretation> certain(vectors.size());
  std::vector<std::array<bool, 2>> taken(entries.size());  // by the source, and by the target
  for (uint32_t dimension = 0; dimension < entries.size(); ++dimension) {
    const auto mark = [&](Place place) {
      for (const int side : {0, 1}) {
        if (place.schema->profile != (side == 0 ? input.source : input.target)) continue;
        certain[side * source_count + place.element].push_back({dimension, 1});
        taken[dimension][side] = true;
      }
    };
    const auto& mapped = entries[dimension]->mapped;
    for (const Place copy : std::span(mapped).first(std::min(mapped.size(), kCopiesRead))) {
      mark(copy);
      const auto partners = copy.schema->partners(copy.element);
      std::ranges::for_each(partners.first(std::min(partners.size(), 4 * kPartnersRead)), mark);
    }
    const Place place = *interpreter.representative(*entries[dimension]);
    result.dimensions.emplace_back(place.schema->profile, place.element);
  }
  for (int i = 0; i < std::ssize(vectors); ++i) {
    std::erase_if(vectors[i], [&](Belief belief) { return taken[belief.dimension][i < source_count ? 0 : 1]; });
    std::ranges::copy(certain[i], std::back_inserter(vectors[i]));
    settle(vectors[i]);
  }
  result.sources.assign(vectors.begin(), vectors.begin() + source_count);
  result.targets.assign(vectors.begin() + source_count, vectors.end());
  return result;
}

}  // namespace mkb
