#include "learners/fusion/sheet.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace mkb {

const Signal& Sheet::operator[](std::string_view name) const {
  const auto found = std::ranges::find(signals, name, &Signal::name);
  if (found == signals.end()) throw std::logic_error("no signal " + std::string(name));
  return *found;
}

std::vector<std::pair<size_t, size_t>> Sheet::runs() const {
  std::vector<std::pair<size_t, size_t>> found;
  for (size_t row = 0; row < pairs.size(); ++row) {
    if (row == 0 || pairs[row].source != pairs[row - 1].source) found.emplace_back(row, row);
    ++found.back().second;
  }
  return found;
}

void Sheet::add_leads(std::string_view name, bool also_in_column) {
  for (const auto end : {&Pair::source, &Pair::target}) {
    const Signal& signal = (*this)[name];
    std::vector<float> leads = best_rivals(pairs, signal.values, end);
    for (size_t i = 0; i < leads.size(); ++i) leads[i] = signal.values[i] - (std::isnan(leads[i]) ? 0 : leads[i]);
    const char* suffix = end == &Pair::source ? " lead" : " column lead";
    signals.push_back({signal.name + suffix, signal.evidence, kRises, std::move(leads)});
    if (!also_in_column) break;
  }
}

void Sheet::append(const Sheet& other) {
  if (signals.empty()) {
    *this = other;
    return;
  }
  pairs.insert(pairs.end(), other.pairs.begin(), other.pairs.end());
  for (size_t i = 0; i < signals.size(); ++i) {
    signals[i].values.insert(signals[i].values.end(), other.signals[i].values.begin(), other.signals[i].values.end());
  }
}

Sheet Sheet::rows(std::span<const size_t> kept) const {
  Sheet part;
  for (const size_t row : kept) part.pairs.push_back(pairs[row]);
  for (const Signal& signal : signals) {
    std::vector<float> values(kept.size());
    std::ranges::transform(kept, values.begin(), [&](size_t row) { return signal.values[row]; });
    part.signals.push_back({signal.name, signal.evidence, signal.trend, std::move(values)});
  }
  return part;
}

uint64_t Sheet::signature() const {
  uint64_t hash = 0;
  for (const Signal& signal : signals) hash = hash_text(signal.name, hash);
  return hash;
}

std::vector<float> best_rivals(std::span<const Pair> pairs, std::span<const float> values, int Pair::*end) {
  constexpr float kNone = -std::numeric_limits<float>::infinity();
  int last = 0;
  for (const Pair& pair : pairs) last = std::max(last, pair.*end);
  std::vector<std::pair<float, float>> best(last + 1, {kNone, kNone});
  for (size_t i = 0; i < pairs.size(); ++i) {
    auto& [first, second] = best[pairs[i].*end];
    const float value = std::max(kNone, values[i]);  // which NaN is not
    second = std::max(second, std::min(first, value));
    first = std::max(first, value);
  }
  std::vector<float> rivals(pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    const auto [first, second] = best[pairs[i].*end];
    const float rival = values[i] == first ? second : first;
    rivals[i] = rival == kNone ? kAbstain : rival;
  }
  return rivals;
}

}  // namespace mkb
