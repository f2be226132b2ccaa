#include "learners/lsd/xml_tokens.h"

namespace mkb {

std::vector<std::vector<Feature>> xml_tokens(const SchemaProfile& schema, std::span<const int> labels) {
  constexpr int kDeepest = 4;
  constexpr uint64_t kGenericRoot = ~uint64_t{1};
  std::vector<std::vector<Feature>> bags(schema.size());
  for (int element = 0; element < schema.size(); ++element) {
    const int parent = schema.parents[element];
    if (parent < 0) continue;
    const Bag all_text = schema.profiles[element]->bags[kTokens];
    const std::vector<Feature> text = make_bag({all_text.begin(), all_text.end()}, 8);
    const uint64_t node = mix(3, labels[element]);
    for (int above = parent, depth = 1; above >= 0 && depth <= kDeepest; above = schema.parents[above], ++depth) {
      std::vector<Feature>& bag = bags[above];
      bag.push_back({static_cast<Term>(node), 1});
      bag.push_back({mix_terms(above == parent ? kGenericRoot : labels[parent], node), above == parent ? 2.0F : 1.0F});
      for (const auto [word, weight] : text) {
        bag.push_back({word, weight / 4});
        bag.push_back({mix_terms(node, word), weight / 4});
      }
    }
  }
  for (auto& bag : bags) bag = make_bag(std::move(bag), 200);
  return bags;
}

}  // namespace mkb
