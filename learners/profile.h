// An element as the learners see it: bounded sketches of its name, its description and its values, made once.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "learners/text/values.h"
#include "schema/schema.h"

namespace mkb {

struct Feature {
  Term term;
  float weight;
};

// Sorted by term, with weights that sum to 1. Empty where there is nothing to go on.
using Bag = std::span<const Feature>;

// Turns a list of weighted terms, repeats included, into a bag of its `limit` heaviest.
std::vector<Feature> make_bag(std::vector<Feature> features, size_t limit);

// Many bags in one allocation.
struct Bags {
  std::vector<Feature> features;
  std::vector<uint32_t> ends;

  void add(std::vector<Feature> terms, size_t limit);
  Bag operator[](size_t i) const { return Bag(features).first(ends[i]).subspan(i == 0 ? 0 : ends[i - 1]); }
};

enum Channel {
  kWords,        // of the name: stems and their synonyms
  kGrams,        // of the name as it was typed
  kDescription,  // stems
  kText,         // the name's and the description's stems together
  kValues,       // whole values
  kTokens,       // the values' stems and symbols
  kShapes,       // see shape_of
  kTraits,       // of the values: kinds, lengths, symbols, magnitudes
  kPath,         // the words of the name and of the ancestors' names
  kNeighbours,   // the words of the parent, the nearest siblings and the children
  kTree,         // the XML learner's text, node and edge tokens
  kChannelCount
};

inline constexpr size_t kQuantileCount = 32;

// What does not depend on an element's place, so that equal elements of many schemas can share it.
struct Profile {
  uint64_t fingerprint = 0;
  Term spelling = 0;  // of the name, whatever its case and separators
  Type type = Type::unknown;
  std::string name;  // read as words: "customer number" for "CUST_NO"
  std::string description;
  std::string sample;            // a few of the commonest values
  Bags bags;                     // the channels before kPath
  std::vector<float> quantiles;  // on a logarithmic scale: of the values if `numeric`, else of their lengths
  bool numeric = false;
  uint16_t count = 0;  // of the values
  uint16_t distinct = 0;
  std::array<uint8_t, kKindCount> looks{};  // the percentage of the values that are of each kind
  Kinds expected = 0;                       // the kinds that the name and the declared type call for
};

Profile profile_element(const Element& element, bool masked);

// The features of kWords.
std::vector<Feature> word_features(const Phrase& name);

// An element in its place. It points into a SchemaProfile.
struct Item {
  const Profile* profile = nullptr;
  std::array<Bag, kChannelCount> bags;
};

struct SchemaProfile {
  enum Flag : uint8_t { kLeaf = 1, kHoldsValue = 2, kRequired = 4, kRepeated = 8, kKey = 16 };

  std::string id;
  uint32_t version = 0;
  uint64_t fingerprint = 0;  // of the elements, not of the id
  std::vector<std::string> paths;
  std::vector<int> parents;
  std::vector<uint8_t> flags;
  std::vector<std::shared_ptr<const Profile>> profiles;
  Bags context;                // kPath and kNeighbours of each element in turn
  std::vector<Feature> topic;  // a bag of all the names

  int size() const { return static_cast<int>(paths.size()); }
  bool is(int element, Flag flag) const { return (flags[element] & flag) != 0; }
  Item item(int element) const;
  std::vector<Item> items() const;
  std::vector<std::vector<int>> children() const;  // of each element, and last of the top
};

SchemaProfile profile_schema(const Schema& schema);

// Calls visit(feature of a, feature of b) for the terms that are in both.
template <class Visit>
void for_each_shared_term(Bag a, Bag b, Visit visit) {
  for (size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    const Term left = a[i].term;
    const Term right = b[j].term;
    if (left == right) visit(a[i], b[j]);
    i += left <= right ? 1 : 0;
    j += right <= left ? 1 : 0;
  }
}

// The sum of combine(weight in a, weight in b) over those terms.
template <class Combine>
float sum_shared(Bag a, Bag b, Combine combine) {
  float sum = 0;
  for_each_shared_term(a, b, [&](Feature left, Feature right) { sum += combine(left.weight, right.weight); });
  return sum;
}

// From 0 for no common term to 1 for equal bags.
float affinity(Bag a, Bag b);

}  // namespace mkb
