// The evidence about candidate pairs: a row for each pair, a column for each signal. Absent evidence is NaN.
#pragma once

#include <string>
#include <vector>

#include "learners/history.h"

namespace mkb {

enum class Evidence { name, path, description, values, meaning, memory, context };
inline constexpr std::array<std::string_view, 7> kEvidenceNames = {"name",    "path",   "description", "values",
                                                                   "meaning", "memory", "context"};

// How the probability of a match may move as a signal grows.
enum Trend { kFalls = -1, kFree = 0, kRises = 1 };

struct Signal {
  std::string name;
  Evidence evidence;
  Trend trend;
  std::vector<float> values;
};

struct Sheet {
  std::vector<Pair> pairs;  // sorted
  std::vector<Signal> signals;

  template <class Measure>
  void add(std::string name, Evidence evidence, Trend trend, Measure measure) {
    std::vector<float> values(pairs.size());
    for (size_t i = 0; i < pairs.size(); ++i) values[i] = static_cast<float>(measure(pairs[i].source, pairs[i].target));
    signals.push_back({std::move(name), evidence, trend, std::move(values)});
  }

  const Signal& operator[](std::string_view name) const;

  // The rows of each source element in turn, as a start and an end.
  std::vector<std::pair<size_t, size_t>> runs() const;

  // Adds a signal's lead over the best other candidate of the same source element, and perhaps of the same target.
  void add_leads(std::string_view name, bool also_in_column);

  // Adds the rows of a sheet with the same signals.
  void append(const Sheet& other);
  Sheet rows(std::span<const size_t> kept) const;

  // A hash of the signals' names, by which a model knows that it fits.
  uint64_t signature() const;
};

// For each pair, the highest value among the other pairs with the same `end`; NaN if there is none.
std::vector<float> best_rivals(std::span<const Pair> pairs, std::span<const float> values, int Pair::*end);

}  // namespace mkb
