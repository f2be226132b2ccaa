#include "learners/lsd/lsd.h"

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

  // The source's elements, with XML tokens from the labels that the other learners give those below them.
  std::vector<Item> prepare(const SchemaProfile& source, const Stacking& stacking) {
    std::vector<Item> items = source.items();
    synonyms_.expand(items);
    if (std::ranges::all_of(source.parents, [](int parent) { return parent < 0; })) return items;
    std::vector<int> labels(items.size());
    for_each_block(items.size(), width(), [&](int first, int count) {
      const Scores scores = stacking.combine(predict(std::span(items).subspan(first, count), items));
      for (int row = 0; row < count; ++row) {
        scores.row(row).maxCoeff(&labels[first + row]);
        if (labels[first + row] == scores.cols() - 1) labels[first + row] = -1;
      }
    });
    const auto& trees = trees_.emplace_back(xml_tokens(source, labels));
    for (size_t i = 0; i < items.size(); ++i) items[i].bags[kTree] = trees[i];
    return items;
  }

  Predictions predict(std::span<const Item> queries, std::span<const Item> source) const {
    const Examples examples{training_.items, training_.classes, source, types_};
    Predictions predictions = predict_all(examples, queries);
    predictions[kXmlLearner] = learners()[kXmlLearner].predict(examples, queries);
    return predictions;
  }

  size_t width() const { return training_.items.size(); }

 private:
  TrainingSet training_;
  DomainSynonyms synonyms_;
  const TypeTable* types_;
  std::deque<std::vector<std::vector<Feature>>> trees_;
};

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
    const std::vector<Item> source = base.prepare(*known.origins[held_out[0]].schema, stacking);
    std::vector<Item> queries;
    const auto first = static_cast<Eigen::Index>(held_out[0] / stride);
    for (const size_t i : held_out) {
      for (const int label : known.labels[i]) truth(first + std::ssize(queries), label) = 1;
      if (known.labels[i].empty()) truth(first + std::ssize(queries), truth.cols() - 1) = 1;
      queries.push_back(source[known.origins[i].element]);
    }
    const Predictions predictions = base.predict(queries, source);
    for (int i = 0; i < kLearnerCount; ++i)
      predicted[i].middleRows(first, std::ssize(queries)) = predictions[i].classes;
  });
  parallel_for(kLearnerCount, [&](size_t i) {
    stacking.sharpness[i] = fit_sharpness(predicted[i], truth);
    predicted[i] = confidences(predicted[i], stacking.sharpness[i]) * (chosen[i] ? 1 : 0);
  });
  stacking.weights = fit_learner_weights(predicted, truth, prior_weights(chosen));
  return stacking;
}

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
  const std::vector<Item> source = base.prepare(*input.source, stacking);
  for_each_block(source.size(), base.width() * (1 + kInstances), [&](int first, int count) {
    std::deque<std::vector<Profile>> profiles;
    std::vector<Item> instances;
    std::vector<Eigen::Index> starts = {0};
    for (int element = first; element < first + count; ++element) {
      instances.push_back(source[element]);
      if (data != nullptr) {
        for (const Profile& part : profiles.emplace_back(instances_of(data->elements[element], data->masked))) {
          Item& instance = instances.emplace_back(source[element]);
          instance.profile = &part;
          for (const Channel channel : {kValues, kTokens, kShapes, kTraits})
            instance.bags[channel] = part.bags[channel];
        }
      }
      starts.push_back(std::ssize(instances));
    }
    const Scores each = stacking.combine(base.predict(instances, source));
    Scores scores(count, each.cols());
    for (int row = 0; row < count; ++row) {
      scores.row(row) = convert_predictions(each.middleRows(starts[row], starts[row + 1] - starts[row]));
    }
    take(first, std::move(scores));
  });
}

}  // namespace mkb
