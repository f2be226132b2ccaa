#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "importers/import.h"
#include "importers/sampler.h"
#include "schema/error.h"
#include "schema/types.h"

namespace mkb {
namespace {

// Where a path may be cut: before its first, second and third segments.
std::vector<size_t> top_cuts(std::string_view path) {
  std::vector<size_t> cuts;
  for (size_t at = 0; at != std::string_view::npos && cuts.size() < 3; at = path.find('/', at + 1)) cuts.push_back(at);
  return cuts;
}

// The top of the listings' paths, and the top of the schema's, which stand for each other.
using Tops = std::pair<std::string_view, std::string_view>;

// The pair that places the most values, or of those the shortest.
Tops align_tops(const Schema& schema, const Schema& listings) {
  constexpr size_t kMostNamesakes = 64;  // a name that so many tables share tells nothing
  std::unordered_map<std::string_view, std::vector<std::string_view>> tops_of_rest;
  for (const Element& element : schema.elements) {
    const std::string_view path = element.path;
    for (const size_t cut : top_cuts(path)) tops_of_rest[path.substr(cut)].push_back(path.substr(0, cut));
  }
  std::map<Tops, size_t> votes;
  for (const Element& element : listings.elements) {
    if (element.values.empty()) continue;
    const std::string_view path = element.path;
    for (const size_t cut : top_cuts(path)) {
      const auto found = tops_of_rest.find(path.substr(cut));
      if (found == tops_of_rest.end() || found->second.size() > kMostNamesakes) continue;
      for (const std::string_view top : found->second) ++votes[{path.substr(0, cut), top}];
    }
  }
  if (votes.empty()) {
    throw Error(Fault::invalid,
                "No value in the file has the path of an element of the schema. Send data that follows "
                "the schema, with the same names.");
  }
  const auto merit = [](const auto& vote) {
    return std::pair(vote.second, -std::ssize(vote.first.first) - std::ssize(vote.first.second));
  };
  return std::ranges::max_element(votes, {}, merit)->first;
}

}  // namespace

std::vector<std::string> attach_samples(Schema& schema, const Schema& listings) {
  const auto [from, to] = align_tops(schema, listings);
  std::unordered_map<std::string_view, size_t> places;
  for (size_t i = 0; i < schema.elements.size(); ++i) places[schema.elements[i].path] = i;

  // The old records and the new are sampled together. Values that were given with no record count as one each.
  using Values = std::vector<std::pair<size_t, std::string_view>>;
  std::map<std::pair<bool, uint32_t>, Values> records;
  const auto collect = [&](bool is_new, size_t place, const Element& element) {
    for (uint32_t i = 0; i < element.values.size(); ++i) {
      records[{is_new, element.records.empty() ? i : element.records[i]}].emplace_back(place, element.values[i]);
    }
  };
  std::vector<std::string> unplaced;
  std::vector<bool> touched(schema.elements.size());
  for (const Element& element : listings.elements) {
    if (element.values.empty()) continue;
    const bool below = element.path.starts_with(std::string(from) + '/');
    const auto found = below ? places.find(std::string(to) + element.path.substr(from.size())) : places.end();
    if (found == places.end()) {
      unplaced.push_back(element.path);
    } else {
      collect(true, found->second, element);
      touched[found->second] = true;
    }
  }
  for (size_t i = 0; i < touched.size(); ++i) {
    touched[i] = touched[i] || !schema.elements[i].records.empty();
    if (touched[i]) collect(false, i, schema.elements[i]);
  }

  Sampler sampler;
  std::set<Values> old;  // so that sending the same file again changes nothing
  for (auto& [number, values] : records) {
    std::ranges::stable_sort(values, {}, &Values::value_type::first);
    if (!number.first) old.insert(values);
    if (number.first && old.contains(values)) continue;
    for (const auto& [place, value] : values) sampler.add(place, value);
    sampler.end_record();
  }
  for (size_t i = 0; i < touched.size(); ++i) {
    if (!touched[i]) continue;
    schema.elements[i].values.clear();
    schema.elements[i].records.clear();
  }
  sampler.fill(schema.elements);
  infer_types(schema);
  return unplaced;
}

}  // namespace mkb
