#include "learners/bag_models.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace mkb {
namespace {

// Items that are imagined on top of the real ones, so that a handful of examples does not make every term common.
constexpr float kImaginedItems = 8;

size_t feature_count(Channel channel, std::span<const Item> items) {
  size_t count = 0;
  for (const Item& item : items) count += item.bags[channel].size();
  return count;
}

// Finds the queries that hold a term.
class QueryIndex {
 public:
  struct Posting {
    uint32_t query;
    float weight;
  };

  QueryIndex(Channel channel, std::span<const Item> queries) {
    const size_t count = feature_count(channel, queries);
    slots_.resize(std::bit_ceil(4 * count + 1));
    std::vector<uint32_t> ids;
    ids.reserve(count);
    starts_ = {0, 0};
    for (const Item& query : queries) {
      for (const Feature feature : query.bags[channel]) {
        Slot& slot = slots_[place(feature.term)];
        if (slot.id == 0) {
          slot = {feature.term, static_cast<uint32_t>(starts_.size() - 1)};
          starts_.push_back(0);
        }
        ++starts_[ids.emplace_back(slot.id)];
      }
    }
    std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
    postings_.resize(count);
    for (size_t query = 0, i = 0; query < queries.size(); ++query) {
      for (const Feature feature : queries[query].bags[channel]) {
        postings_[--starts_[ids[i++]]] = {static_cast<uint32_t>(query), feature.weight};
      }
    }
  }

  // Terms are numbered from 1. One that no query holds is 0, and has no postings.
  uint32_t id(Term term) const { return slots_[place(term)].id; }
  uint32_t id_count() const { return static_cast<uint32_t>(starts_.size() - 1); }
  std::span<Posting> postings(uint32_t id) { return {postings_.data() + starts_[id], starts_[id + 1] - starts_[id]}; }

 private:
  struct Slot {
    Term term;
    uint32_t id;
  };

  size_t place(Term term) const {
    size_t at = term & (slots_.size() - 1);
    while (slots_[at].id != 0 && slots_[at].term != term) at = (at + 1) & (slots_.size() - 1);
    return at;
  }

  std::vector<Slot> slots_;
  std::vector<uint32_t> starts_;
  std::vector<Posting> postings_;
};

// Inverse document frequencies, counted in a table by hash. The odd collision makes a term a little commoner.
class Rarity {
 public:
  Rarity(Channel channel, const Examples& examples) {
    const size_t features = feature_count(channel, examples.items) + feature_count(channel, examples.background);
    counts_.resize(std::bit_ceil(4 * features + 256));
    float items = kImaginedItems;
    uint8_t highest = 0;
    for (const auto group : {examples.items, examples.background}) {
      for (const Item& item : group) {
        items += item.bags[channel].empty() ? 0 : 1;
        for (const Feature feature : item.bags[channel]) {
          uint8_t& count = counts_[feature.term & (counts_.size() - 1)];
          count += count < 255 ? 1 : 0;
          highest = std::max(highest, count);
        }
      }
    }
    for (size_t count = 0; count <= highest; ++count) {
      const float rarity = std::log(1 + items / static_cast<float>(std::max<size_t>(count, 2)));
      squares_[count] = rarity * rarity;
    }
  }

  float squared(Term term) const { return squares_[counts_[term & (counts_.size() - 1)]]; }

 private:
  std::vector<uint8_t> counts_;
  std::array<float, 256> squares_{};
};

bool nothing_to_compare(Channel channel, const Examples& examples, std::span<const Item> queries) {
  return feature_count(channel, queries) == 0 || feature_count(channel, examples.items) == 0;
}

}  // namespace

Scores tf_idf_cosines(Channel channel, const Examples& examples, std::span<const Item> queries) {
  if (nothing_to_compare(channel, examples, queries)) {
    return Scores::Constant(std::ssize(queries), std::ssize(examples.items), kAbstain);
  }
  QueryIndex index(channel, queries);
  const Rarity rarity(channel, examples);
  for (uint32_t id = 1; id < index.id_count(); ++id) {
    for (auto& posting : index.postings(id)) posting.weight = std::sqrt(posting.weight);
  }
  Eigen::ArrayXf scales(queries.size());
  for (Eigen::Index query = 0; query < scales.size(); ++query) {
    float squares = 0;
    for (const Feature feature : queries[query].bags[channel]) squares += feature.weight * rarity.squared(feature.term);
    scales[query] = squares > 0 ? 1 / std::sqrt(squares) : kAbstain;
  }
  Scores cosines = Scores::Zero(std::ssize(queries), std::ssize(examples.items));
  for (Eigen::Index example = 0; example < cosines.cols(); ++example) {
    float* column = cosines.col(example).data();
    float squares = 0;
    for (const Feature feature : examples.items[example].bags[channel]) {
      const float rare = rarity.squared(feature.term);
      squares += feature.weight * rare;
      const uint32_t id = index.id(feature.term);
      if (id == 0) continue;
      const float weight = std::sqrt(feature.weight) * rare;
      for (const auto posting : index.postings(id)) column[posting.query] += posting.weight * weight;
    }
    cosines.col(example) *= scales * (squares > 0 ? 1 / std::sqrt(squares) : kAbstain);
  }
  return cosines;
}

Scores naive_bayes(Channel channel, const Examples& examples, std::span<const Item> queries) {
  const auto class_count = static_cast<Eigen::Index>(examples.class_count());
  if (nothing_to_compare(channel, examples, queries))
    return Scores::Constant(std::ssize(queries), class_count, kAbstain);
  QueryIndex index(channel, queries);
  std::vector<float> usual(index.id_count());
  float items = kImaginedItems;
  for (const auto group : {examples.items, examples.background.empty() ? queries : examples.background}) {
    for (const Item& item : group) {
      items += item.bags[channel].empty() ? 0 : 1;
      for (const Feature feature : item.bags[channel]) usual[index.id(feature.term)] += feature.weight;
    }
  }
  const auto evidence = [&](uint32_t id, float share) { return std::log(1 + share * items / (usual[id] + 1e-3F)); };
  Eigen::ArrayXf ideal = Eigen::ArrayXf::Zero(std::ssize(queries));
  for (uint32_t id = 1; id < index.id_count(); ++id) {
    for (const auto posting : index.postings(id)) ideal[posting.query] += posting.weight * evidence(id, posting.weight);
  }
  const Eigen::ArrayXf scales = (ideal > 0).select(ideal.inverse(), kAbstain);

  Scores scores = Scores::Zero(std::ssize(queries), class_count);
  std::vector<float> mass(index.id_count());
  std::vector<uint32_t> held;
  for (int label = 0; label < class_count; ++label) {
    float members = 0;
    for (const int member : examples.classes.empty() ? std::span<const int>(&label, 1) : examples.classes[label]) {
      members += examples.items[member].bags[channel].empty() ? 0 : 1;
      for (const Feature feature : examples.items[member].bags[channel]) {
        const uint32_t id = index.id(feature.term);
        if (id == 0) continue;
        if (mass[id] == 0) held.push_back(id);
        mass[id] += feature.weight;
      }
    }
    float* column = scores.col(label).data();
    for (const uint32_t id : held) {
      const float strength = evidence(id, std::exchange(mass[id], 0) / members);
      for (const auto posting : index.postings(id)) column[posting.query] += posting.weight * strength;
    }
    held.clear();
    const float answered = members > 0 ? 1 : kAbstain;
    for (Eigen::Index query = 0; query < scales.size(); ++query)
      column[query] = std::min(column[query] * scales[query] * answered, 1.0F);
  }
  return scores;
}

}  // namespace mkb
