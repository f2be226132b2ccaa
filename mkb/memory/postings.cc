#include "mkb/memory/postings.h"

#include <algorithm>
#include <cmath>

namespace mkb {

void Postings::add(Posting document, std::span<const Feature> terms) {
  for (const Feature feature : terms) {
    List& list = lists_[feature.term];
    if (!list.empty() && document < list.back()) sorted_sizes_.try_emplace(feature.term, list.size());
    list.push_back(document);
  }
  if (document.id >= scales_.size()) scales_.resize(document.id + 1);
  scales_[document.id] = 1 / std::sqrt(static_cast<float>(terms.size() + 4));
  ++size_;
}

void Postings::remove(Posting document, std::span<const Feature> terms) {
  settle();
  for (const Feature feature : terms) {
    List& list = lists_.at(feature.term);
    list.erase(std::lower_bound(list.begin(), list.end(), document));
    if (list.empty()) lists_.erase(feature.term);
  }
  --size_;
}

void Postings::settle() {
  if (sorted_sizes_.empty()) return;
  for (const auto& [term, sorted] : std::exchange(sorted_sizes_, {})) {
    List& list = lists_.at(term);
    Posting* tail = list.data() + sorted;
    std::sort(tail, list.data() + list.size());
    std::inplace_merge(list.data(), tail, list.data() + list.size());
  }
}

std::vector<uint32_t> Postings::find(std::span<const Feature> query, size_t limit, size_t budget) const {
  std::vector<std::tuple<size_t, Term, float, const List*>> lists;
  for (const auto [term, weight] : query) {
    if (const auto found = lists_.find(term); found != lists_.end()) {
      lists.emplace_back(found->second.size(), term, weight, &found->second);
    }
  }
  std::ranges::sort(lists);
  thread_local std::vector<float> sums;
  sums.resize(std::max(sums.size(), scales_.size()));
  std::vector<std::pair<float, Posting>> touched;
  for (size_t left = lists.size(); const auto& [size, term, weight, list] : lists) {
    const float worth = std::sqrt(weight) * std::log(1 + static_cast<float>(size_) / static_cast<float>(size));
    const size_t read = std::min(size, budget / left--);
    budget -= read;
    for (const Posting posting : std::span(list->data(), read)) {
      if (sums[posting.id] == 0) touched.emplace_back(0, posting);
      sums[posting.id] += worth;
    }
  }
  for (auto& [cost, posting] : touched) cost = -std::exchange(sums[posting.id], 0) * scales_[posting.id];
  std::vector<uint32_t> best(std::min(limit, touched.size()));
  std::ranges::partial_sort(touched, touched.begin() + std::ssize(best));
  for (size_t i = 0; i < best.size(); ++i) best[i] = touched[i].second.id;
  return best;
}

}  // namespace mkb
