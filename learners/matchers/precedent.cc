#include "learners/matchers/precedent.h"

#include <algorithm>
#include <set>

namespace mkb {
namespace {

constexpr float kLeastOverlap = 0.75F;  // the share of either schema's elements that the other must have
constexpr int kLeastShared = 3;
constexpr float kLeastValueAffinity = 0.4F;

// For each element, a hash of its path that ignores letter case and separators; 0 if two elements share it.
std::vector<uint64_t> spelt_paths(const SchemaProfile& schema) {
  std::vector<uint64_t> paths(schema.size());
  boost::unordered_flat_map<uint64_t, int> counts;
  for (int i = 0; i < schema.size(); ++i) {
    ++counts[paths[i] = mix(schema.parents[i] < 0 ? 0 : paths[schema.parents[i]], schema.profiles[i]->spelling)];
  }
  for (uint64_t& path : paths) path = counts[path] > 1 ? 0 : path;
  return paths;
}

// Whether two elements of the same name hold the same thing. A name like "column 3" does not vouch for that.
bool holds_the_same(const Profile& a, const Profile& b) {
  if (a.fingerprint == b.fingerprint) return true;
  if (a.name.starts_with("column ")) return affinity(a.bags[kValues], b.bags[kValues]) >= kLeastValueAffinity;
  return a.count == 0 || b.count == 0 || affinity(a.bags[kTraits], b.bags[kTraits]) >= kLeastValueAffinity;
}

}  // namespace

std::map<int, std::vector<int>> precedents(const MatchInput& input) {
  const SchemaProfile& source = *input.source;
  const std::vector<uint64_t> paths = spelt_paths(source);
  boost::unordered_flat_map<uint64_t, int> places;
  for (int s = 0; s < source.size(); ++s) places[paths[s]] = s;
  places.erase(0);

  std::map<int, std::vector<int>> agreed;
  std::set<int> disputed;
  for (const auto& link : input.history.of_target) {
    const SchemaProfile& earlier = link->far_from(*input.target);
    const auto [fewer, more] = std::minmax({earlier.size(), source.size()});
    const float needed = std::max(kLeastOverlap * static_cast<float>(more), static_cast<float>(kLeastShared));
    if (static_cast<float>(fewer) < needed) continue;
    std::map<int, int> same;
    for (int e = 0; const uint64_t path : spelt_paths(earlier)) {
      const auto found = places.find(path);
      if (found != places.end() && holds_the_same(*earlier.profiles[e], *source.profiles[found->second]))
        same[e] = found->second;
      ++e;
    }
    if (static_cast<float>(same.size()) < needed) continue;
    const TrainingSet decided(*input.target, {link});
    const std::set<int> unmatched(decided.classes.back().begin(), decided.classes.back().end());
    for (int i = 0; i < std::ssize(decided.items); ++i) {
      const auto found = same.find(decided.origins[i].element);
      if (found == same.end() || (decided.labels[i].empty() && !unmatched.contains(i))) continue;
      if (agreed.emplace(found->second, decided.labels[i]).first->second != decided.labels[i])
        disputed.insert(found->second);
    }
  }
  for (const int s : disputed) agreed.erase(s);
  return agreed;
}

}  // namespace mkb
