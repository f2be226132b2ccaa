#include "learners/lsd/lsd.h"

#include <numeric>

#include "learners/blocks.h"
#include "learners/lsd/stacking.h"
#include "learners/lsd/xml_tokens.h"
#include "learners/text/tokens.h"

namespace mkb {
namespace {

constexpr size_t kKeptStackings = 64;
constexpr size_t kStackingCells = 400'000;  // examples times labels
constexpr float kUsualSharpness = 10;
constexpr size_t kInstances = 3;  // the samples of an element are dealt into this many instances, besides the whole
constexpr size_t kInstanceCells = 2'000'000;  // elements times examples; past it, only the whole is an instance

Eigen::VectorXf prior_weights(LearnerChoice chosen) {
  Eigen::VectorXf prior(kLearnerCount);
  for (int i = 0; i < kLearnerCount; ++i) prior[i] = chosen[i] ? learners()[i].weight : 0;
  return prior / prior.sum();
}

Stacking untrained_stacking(const SchemaProfile& target, LearnerChoice chosen) {
  Stacking stacking{{}, prior_weights(chosen).replicate(1, target.size() + 1)};
  stacking.sharpness.fill(kUsualSharpness);
  return stacking;
}

// The base learners, trained on some sources and on the mediated schema's own elements.
class BaseLearners {
 public:
  BaseLearners(const MatchInput& input, const Links& links)
      : training_(*input.target, links), synonyms_(input.domain.get()), types_(input.types) {
    ++training_.link_count;
    for (int label = 0; label < input.target->size(); ++label) training_.add(*input.target, label, {label});
    for (size_t first = 0, end = 0; first < training_.items.size(); first = end) {
      const TrainingSet::Origin& origin = training_.origins[first];
      std::vector<int> labels(origin.schema->size(), -1);
      for (; end < training_.items.size() && training_.origins[end].link == origin.link; ++end) {
        if (!training_.labels[end].empty()) labels[training_.origins[end].element] = training_.labels[end][0];
      }
      const auto& trees = trees_.emplace_back(xml_tokens(*origin.schema, labels));
      for (size_t i = first; i < end; ++i) training_.items[i].bags[kTree] = trees[training_.origins[i].element];
    }
    synonyms_.expand(training_.items);
  }

  // The source's elements, as yet without XML tokens.
  std::vector<Item> items_of(const SchemaProfile& source) {
    std::vector<Item> items = source.items();
    synonyms_.expand(items);
    return items;
  }

  // `labels` are those that the other learners gave the elements.
  void add_xml_tokens(const SchemaProfile& source, std::span<const int> labels, std::span<Item> items) {
    const auto& trees = trees_.emplace_back(xml_tokens(source, labels));
    for (size_t i = 0; i < items.size(); ++i) items[i].bags[kTree] = trees[i];
  }

  Scores predict(size_t learner, std::span<const Item> queries, std::span<const Item> source) const {
    return learners()[learner].predict({training_.items, training_.classes, source, types_}, queries).classes;
  }

  // The scores that one element needs from a learner.
  size_t width(const Schema* data = nullptr) const {
    return training_.items.size() * (data != nullptr ? 1 + kInstances : 1);
  }

 private:
  TrainingSet training_;
  DomainSynonyms synonyms_;
  const TypeTable* types_;
  std::deque<std::vector<std::vector<Feature>>> trees_;
};

// The element as it would be profiled from each part of its samples alone.
std::vector<Profile> instances_of(Element element, bool masked) {
  std::vector<Profile> instances;
  const std::vector<std::string> values = std::move(element.values);
  for (size_t part = 0; part < kInstances && values.size() >= 2 * kInstances; ++part) {
    element.values.clear();
    for (size_t i = part; i < values.size(); i += kInstances) element.values.push_back(values[i]);
    instances.push_back(profile_element(element, masked));
  }
  return instances;
}

// The prediction for each of some elements of the source: the mean over its instances. With no `data`, it has one.
Scores predict_elements(const BaseLearners& base, const Stacking& stacking, std::span<const Item> source,
                        std::span<const int> elements, const Schema* data) {
  std::deque<std::vector<Profile>> profiles;
  std::vector<Item> wholes;
  std::vector<Item> instances;
  std::vector<int> whole_of;
  std::vector<Eigen::Index> starts = {0};
  for (const int element : elements) {
    instances.push_back(source[element]);
    if (data != nullptr) {
      for (const Profile& part : profiles.emplace_back(instances_of(data->elements[element], data->masked))) {
        Item& instance = instances.emplace_back(source[element]);
        instance.profile = &part;
        for (const Channel channel : {kValues, kTokens, kShapes, kTraits}) instance.bags[channel] = part.bags[channel];
      }
    }
    whole_of.resize(instances.size(), static_cast<int>(wholes.size()));
    wholes.push_back(source[element]);
    starts.push_back(std::ssize(instances));
  }
  std::vector<Scores> predicted(kLearnerCount);
  parallel_for(kLearnerCount, [&](size_t i) {
    const auto confidences_for = [&](std::span<const Item> queries) {
      return confidences(base.predict(i, queries, source), stacking.sharpness[i]);
    };
    if ((stacking.weights.row(static_cast<Eigen::Index>(i)) == 0).all()) {
      predicted[i] = Scores::Zero(std::ssize(instances), stacking.weights.cols());
    } else if (learners()[i].reads_data || instances.size() == wholes.size()) {
      predicted[i] = confidences_for(instances);
    } else {  // instances differ only in their data
      predicted[i] = confidences_for(wholes)(whole_of, Eigen::all);
    }
  });
  const Scores each = combine_predictions(predicted, stacking.weights);
  Scores scores(elements.size(), each.cols());
  for (Eigen::Index row = 0; row < scores.rows(); ++row) {
    scores.row(row) = convert_predictions(each.middleRows(starts[row], starts[row + 1] - starts[row]));
  }
  return scores;
}

// Predicts every element of the source, gives each inner one its XML tokens from that, and calls
// take(element, prediction) for the leaves, which have no such tokens to wait for.
void label_and_add_xml_tokens(BaseLearners& base, const Stacking& stacking, const SchemaProfile& source,
                              std::span<Item> items, const Schema* data, const std::function<void(int, Scores)>& take) {
  std::vector<int> all(items.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<int> labels(items.size());
  for_each_block(items.size(), base.width(data), [&](int first, int count) {
    const Scores scores = predict_elements(base, stacking, items, std::span(all).subspan(first, count), data);
    for (int element = first; element < first + count; ++element) {
      scores.row(element - first).maxCoeff(&labels[element]);
      if (labels[element] == scores.cols() - 1) labels[element] = -1;
      if (take && source.is(element, SchemaProfile::kLeaf)) take(element, scores.row(element - first));
    }
  });
  base.add_xml_tokens(source, labels, items);
}

// Each source is predicted by learners that have not seen it, so that a name cannot vouch for itself.
Stacking cross_validate(const MatchInput& input, LearnerChoice chosen) {
  Stacking stacking = untrained_stacking(*input.target, chosen);
  const Links& sample = input.history.target_sample;
  const TrainingSet known(*input.target, sample);
  const size_t stride = 1 + known.items.size() * known.classes.size() / kStackingCells;
  const auto rows = static_cast<Eigen::Index>((known.items.size() + stride - 1) / stride);
  if (rows == 0) return stacking;
  Scores truth = Scores::Zero(rows, std::ssize(known.classes));
  std::vector<Scores> predicted(kLearnerCount, truth);
  parallel_for(sample.size(), [&](size_t fold) {
    std::vector<size_t> held_out;
    for (size_t i = 0; i < known.items.size(); i += stride) {
      if (known.origins[i].link == static_cast<int>(fold)) held_out.push_back(i);
    }
    if (held_out.empty()) return;
    Links others = sample;
    others.erase(others.begin() + static_cast<ptrdiff_t>(fold));
    BaseLearners base(input, others);
    const SchemaProfile& schema = *known.origins[held_out[0]].schema;
    std::vector<Item> source = base.items_of(schema);
    if (std::ranges::max(schema.parents) >= 0) label_and_add_xml_tokens(base, stacking, schema, source, nullptr, {});
    std::vector<Item> queries;
    const auto first = static_cast<Eigen::Index>(held_out[0] / stride);
    for (const size_t i : held_out) {
      for (const int label : known.labels[i]) truth(first + std::ssize(queries), label) = 1;
      if (known.labels[i].empty()) truth(first + std::ssize(queries), truth.cols() - 1) = 1;
      queries.push_back(source[known.origins[i].element]);
    }
    for (int i = 0; i < kLearnerCount; ++i) {
      predicted[i].middleRows(first, std::ssize(queries)) = base.predict(i, queries, source);
    }
  });
  parallel_for(kLearnerCount, [&](size_t i) {
    stacking.sharpness[i] = fit_sharpness(predicted[i], truth);
    predicted[i] = confidences(predicted[i], stacking.sharpness[i]) * (chosen[i] ? 1 : 0);
  });
  stacking.weights = fit_learner_weights(predicted, truth, prior_weights(chosen));
  return stacking;
}

}  // namespace

Scores Stacking::combine(const Predictions& predictions) const {
  std::vector<Scores> predicted;
  for (int i = 0; i < kLearnerCount; ++i) {
    const Scores& scores = predictions[i].classes;
    predicted.push_back(scores.size() > 0 ? confidences(scores, sharpness[i]) : Scores(0 * predicted[0]));
  }
  return combine_predictions(predicted, weights);
}

std::shared_ptr<const Stacking> StackingCache::get(const MatchInput& input, LearnerChoice chosen) {
  uint64_t key = mix(input.target->fingerprint, chosen.to_ulong());
  key = hash_text({reinterpret_cast<const char*>(input.types), sizeof(TypeTable)}, key);
  for (const auto& link : input.history.target_sample) key = mix(key, link->fingerprint);
  for (size_t group = 0; input.domain && group < input.domain->synonyms.size(); ++group) {
    for (const std::string& phrase : input.domain->synonyms[group]) key = hash_text(phrase, key + group);
  }
  std::unique_lock lock(mutex_);
  if (const auto found = kept_.find(key); found != kept_.end()) return found->second;
  lock.unlock();
  auto stacking = std::make_shared<const Stacking>(cross_validate(input, chosen));
  lock.lock();
  if (kept_.size() == kKeptStackings) kept_.clear();
  return kept_[key] = std::move(stacking);
}

void predict_labels(const MatchInput& input, const Stacking& stacking, const Schema* data,
                    const std::function<void(int, Scores)>& take) {
  BaseLearners base(input, input.history.of_target);
  std::vector<Item> source = base.items_of(*input.source);
  if (source.size() * base.width() > kInstanceCells) data = nullptr;
  label_and_add_xml_tokens(base, stacking, *input.source, source, data, take);
  std::vector<int> inner;
  for (int element = 0; element < input.source->size(); ++element) {
    if (!input.source->is(element, SchemaProfile::kLeaf)) inner.push_back(element);
  }
  for_each_block(inner.size(), base.width(data), [&](int first, int count) {
    const Scores scores = predict_elements(base, stacking, source, std::span(inner).subspan(first, count), data);
    for (int row = 0; row < count; ++row) take(inner[first + row], scores.row(row));
  });
}

}  // namespace mkb
