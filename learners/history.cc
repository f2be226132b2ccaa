#include "learners/history.h"

namespace mkb {

TrainingSet::TrainingSet(const SchemaProfile& hub, const Links& links) : classes(hub.size() + 1), refused(hub.size()) {
  for (const auto& link : links) {
    const SchemaProfile& far = link->far_from(hub);
    const auto by_far_element = [&](const std::vector<Pair>& pairs) {
      std::vector<std::vector<int>> lists(far.size());
      for (const Pair pair : pairs) {
        const auto [element, label] = link->onto(hub, pair);
        lists[element].push_back(label);
      }
      return lists;
    };
    auto matched = by_far_element(link->pairs);
    const auto rejected = by_far_element(link->rejected);
    std::vector<bool> decided(far.size(), link->complete);
    if (&far == link->source.get()) {
      for (const int element : link->unmatched) decided[element] = true;
    }
    for (int element = 0; element < far.size(); ++element) {
      for (const int label : rejected[element]) refused[label].push_back(static_cast<int>(items.size()));
      if (decided[element] || !matched[element].empty()) {
        add(far, element, std::move(matched[element]));
      } else if (!rejected[element].empty()) {
        add(far, element, {});
        classes.back().pop_back();  // it is not that one, but it may be another
      }
    }
    ++link_count;
  }
}

void TrainingSet::add(const SchemaProfile& schema, int element, std::vector<int> its_labels) {
  const auto item = static_cast<int>(items.size());
  for (const int label : its_labels) classes[label].push_back(item);
  if (its_labels.empty()) classes.back().push_back(item);
  items.push_back(schema.item(element));
  origins.push_back({&schema, element, static_cast<int>(link_count)});
  labels.push_back(std::move(its_labels));
}

}  // namespace mkb
