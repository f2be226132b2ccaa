#include <algorithm>

#include "learners/profile.h"
#include "schema/parallel.h"

namespace mkb {
namespace {

enum Relation { kSelf, kParent, kBefore, kAfter, kChild };

// Adds the words of an element's name, marked with its relation to the element that is being described.
void add_relative(const SchemaProfile& schema, int element, Relation relation, float weight,
                  std::vector<Feature>& features) {
  for (const Feature word : schema.profiles[element]->bags[kWords]) {
    features.push_back({relation == kSelf ? word.term : mix_terms(relation, word.term), word.weight * weight});
  }
}

void add_context(SchemaProfile& schema) {
  const auto children = schema.children();
  std::vector<size_t> seen(children.size());
  for (int element = 0; element < schema.size(); ++element) {
    const int parent = schema.parents[element];
    std::vector<Feature> path;
    float weight = 1;
    for (int at = element; at >= 0 && weight > 0.1F; at = schema.parents[at], weight *= 0.7F) {
      const bool shared_by_all = at != element && children.back().size() == 1 && schema.parents[at] < 0;
      if (!shared_by_all) add_relative(schema, at, kSelf, weight, path);
    }
    schema.context.add(std::move(path), 20);

    std::vector<Feature> neighbours;
    const size_t family = parent < 0 ? children.size() - 1 : parent;
    const std::vector<int>& siblings = children[family];
    const size_t place = seen[family]++;
    if (parent >= 0) add_relative(schema, parent, kParent, 1, neighbours);
    for (size_t step = 1; step <= 2; ++step) {
      const float nearness = 1 / static_cast<float>(step);
      if (place >= step) add_relative(schema, siblings[place - step], kBefore, nearness, neighbours);
      if (place + step < siblings.size()) add_relative(schema, siblings[place + step], kAfter, nearness, neighbours);
    }
    for (const int child : children[element]) add_relative(schema, child, kChild, 1, neighbours);
    schema.context.add(std::move(neighbours), children[element].empty() ? 12 : 40);
  }
  schema.context.features.shrink_to_fit();
}

uint8_t flags_of(const Element& element) {
  return (element.leaf ? SchemaProfile::kLeaf : 0) | (element.holds_value() ? SchemaProfile::kHoldsValue : 0) |
         (element.required ? SchemaProfile::kRequired : 0) | (element.repeated ? SchemaProfile::kRepeated : 0) |
         (element.key ? SchemaProfile::kKey : 0);
}

}  // namespace

Item SchemaProfile::item(int element) const {
  Item item{profiles[element].get(), {}};
  for (size_t channel = 0; channel < kPath; ++channel) item.bags[channel] = item.profile->bags[channel];
  item.bags[kPath] = context[size_t{2} * element];
  item.bags[kNeighbours] = context[size_t{2} * element + 1];
  return item;
}

std::vector<Item> SchemaProfile::items() const {
  std::vector<Item> all;
  all.reserve(size());
  for (int element = 0; element < size(); ++element) all.push_back(item(element));
  return all;
}

std::vector<std::vector<int>> SchemaProfile::children() const {
  std::vector<std::vector<int>> lists(size() + 1);
  for (int element = 0; element < size(); ++element) {
    lists[parents[element] < 0 ? size() : parents[element]].push_back(element);
  }
  return lists;
}

SchemaProfile profile_schema(const Schema& schema) {
  SchemaProfile profile{.id = schema.id, .version = schema.version};
  profile.profiles.resize(schema.elements.size());
  size_t work = 0;
  for (const Element& element : schema.elements) work += 10 + element.values.size();
  const size_t shares = std::min(schema.elements.size(), 1 + work / 1000);
  parallel_for(shares, [&](size_t share) {
    for (size_t i = share; i < schema.elements.size(); i += shares) {
      profile.profiles[i] = std::make_shared<const Profile>(profile_element(schema.elements[i], schema.masked));
    }
  });

  std::vector<Feature> topic;
  for (const Element& element : schema.elements) {
    const Profile& own = *profile.profiles[profile.size()];
    profile.paths.push_back(element.path);
    profile.parents.push_back(element.parent);
    profile.flags.push_back(flags_of(element));
    profile.fingerprint = mix(hash_text(element.path, profile.fingerprint), own.fingerprint + profile.flags.back());
    topic.push_back({mix_terms(0, own.spelling), 0.5F});
    std::ranges::copy(own.bags[kWords], std::back_inserter(topic));
  }
  profile.topic = make_bag(std::move(topic), 256);
  profile.topic.shrink_to_fit();
  add_context(profile);
  return profile;
}

}  // namespace mkb
