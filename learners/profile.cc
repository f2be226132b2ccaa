#include "learners/profile.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "learners/text/tokens.h"
#include "schema/path.h"
#include "schema/text.h"

namespace mkb {
namespace {

constexpr size_t kMostValues = 256;
constexpr size_t kMostTokens = 160;
constexpr size_t kMostStudied = 100;  // distinct values that are read closely
constexpr size_t kStudiedBytes = 3000;
constexpr size_t kSampleValues = 6;

struct Tally {
  std::string_view text;
  Term term;
  float count;
};

// The distinct values, commonest first, and then in an order that is the same in every column.
std::vector<Tally> tally_values(const Element& element) {
  std::vector<Tally> tallies;
  boost::unordered_flat_map<std::string_view, size_t> places(element.values.size());
  for (const auto* list : {&element.values, &element.enumeration}) {
    for (const std::string& typed : std::span(*list).first(std::min(list->size(), kMaxSamples))) {
      std::string_view value = trimmed(typed);
      if (value.ends_with(".0") && is_digits(value.substr(0, value.size() - 2))) value.remove_suffix(2);
      const auto [place, added] = places.try_emplace(value, tallies.size());
      if (added) tallies.push_back({value, term_of(ascii_lower(clipped(value, 100))), 0});
      ++tallies[place->second].count;
    }
  }
  std::erase_if(tallies, [](const Tally& tally) { return is_blank(tally.text); });
  std::ranges::sort(tallies, {}, [](const Tally& tally) { return std::tuple(-tally.count, tally.term, tally.text); });
  return tallies;
}

void fill_quantiles(std::span<const Tally> tallies, Profile& profile) {
  std::vector<std::pair<double, float>> points;
  float total = 0;
  for (const Tally& tally : tallies) {
    if (const auto number = number_in(tally.text)) {
      points.emplace_back(*number * 100, tally.count);
      total += tally.count;
    }
  }
  profile.numeric = total >= 0.7F * static_cast<float>(profile.count);
  if (!profile.numeric) {
    points.clear();
    for (const Tally& tally : tallies) points.emplace_back(tally.text.size(), tally.count);
    total = profile.count;
  }
  std::ranges::sort(points);
  float passed = 0;
  for (const auto& [value, count] : points) {
    passed += count;
    while ((static_cast<float>(profile.quantiles.size()) + 0.5F) * total / kQuantileCount < passed) {
      profile.quantiles.push_back(static_cast<float>(std::asinh(std::clamp(value, -1e30, 1e30))));
    }
  }
}

void add_traits(std::string_view value, Kinds kinds, float weight, std::vector<Feature>& traits) {
  const auto add = [&](int trait, uint64_t level) { traits.push_back({mix_terms(trait, level), weight}); };
  size_t digits = 0;
  size_t capitals = 0;
  size_t spaces = 0;
  uint64_t symbols = 0;
  for (const char c : value) {
    digits += c >= '0' && c <= '9' ? 1 : 0;
    capitals += c >= 'A' && c <= 'Z' ? 1 : 0;
    spaces += c == ' ' ? 1 : 0;
    if (c > ' ' && c <= '@' && (c < '0' || c > '9')) symbols |= uint64_t{1} << (c - '!');
  }
  add(1, std::bit_width(value.size() * value.size()));
  add(2, std::bit_width(spaces));
  add(3, (4 * digits + value.size() - 1) / value.size());
  add(4, (3 * capitals + value.size() - 1) / value.size());
  for (; symbols != 0; symbols &= symbols - 1) add(5, std::countr_zero(symbols));
  for (; kinds != 0; kinds &= kinds - 1) add(6, std::countr_zero(kinds));
  if (const auto number = number_in(value)) {
    add(7, *number == 0 ? 0 : mix(*number < 0 ? 1 : 0, (std::ilogb(*number) + 2000) / 2));
  }
}

void add_tokens(std::string_view value, float weight, std::vector<Feature>& features) {
  const std::vector<std::string> tokens = tokens_of(value, Symbols::keep);
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string& token = tokens[i];
    features.push_back({stem_of(token), token.size() == 1 || is_function_word(token) ? weight / 3 : weight});
    // The two halves of a short code, such as "A4", say more together than apart.
    if (i > 0 && tokens[i - 1].size() < 3 && tokens[i - 1][0] >= 'a' && token.size() < 3 && is_digits(token)) {
      features.push_back({term_of(tokens[i - 1].back() + token), weight});
    }
  }
}

void add_values(const Element& element, bool masked, Profile& profile) {
  const std::vector<Tally> tallies = tally_values(element);
  std::vector<Feature> values;
  for (const Tally& tally : tallies) {
    profile.count += static_cast<uint16_t>(tally.count);
    if (!masked) values.push_back({tally.term, tally.count});
  }
  profile.distinct = static_cast<uint16_t>(tallies.size());
  if (!tallies.empty()) fill_quantiles(tallies, profile);
  if (masked && profile.numeric) profile.quantiles.clear();

  std::vector<Feature> tokens;
  std::vector<Feature> shapes;
  std::vector<Feature> traits;
  std::array<float, kKindCount> looks{};
  float studied = 0;
  for (size_t i = 0, bytes = 0; i < std::min(tallies.size(), kMostStudied) && bytes < kStudiedBytes; ++i) {
    const std::string_view value = clipped(tallies[i].text, 200);
    const float weight = std::sqrt(tallies[i].count);
    bytes += value.size();
    studied += weight;
    const Kinds kinds = kinds_of_value(value);
    for (Kinds left = kinds; left != 0; left &= left - 1) looks[std::countr_zero(left)] += weight;
    add_traits(tallies[i].text, kinds, weight, traits);
    for (const bool coarse : {false, true}) shapes.push_back({term_of(shape_of(value, coarse)), weight});
    if (masked) continue;
    add_tokens(value, weight, tokens);
    if (i < kSampleValues && profile.sample.size() < 100) (profile.sample += i == 0 ? "" : ", ") += clipped(value, 50);
  }
  if (studied > 0) {
    std::ranges::transform(looks, profile.looks.begin(), [&](float n) { return std::lround(100 * n / studied); });
    if (profile.count > 4) traits.push_back({mix_terms(8, 4 * profile.distinct / profile.count), studied});
  }
  profile.bags.add(std::move(values), kMostValues);
  profile.bags.add(std::move(tokens), kMostTokens);
  profile.bags.add(std::move(shapes), 24);
  profile.bags.add(std::move(traits), 40);
}

std::vector<Feature> gram_features(std::string_view spelling) {
  const std::string framed = fmt::format(" {} ", spelling);
  std::vector<Feature> grams;
  for (size_t i = 0; i + 3 <= framed.size(); ++i) grams.push_back({term_of(std::string_view(framed).substr(i, 3)), 1});
  return grams;
}

std::vector<Feature> stem_features(const Phrase& phrase) {
  std::vector<Feature> stems;
  for (const Word& word : phrase) stems.push_back({word.stem, word.weight * word.weight});
  return stems;
}

uint64_t fingerprint_of(const Profile& profile) {
  uint64_t hash = mix(mix(profile.spelling, static_cast<uint64_t>(profile.type)), mix(profile.count, profile.expected));
  const auto bytes = [](const auto& list) {
    return std::string_view(reinterpret_cast<const char*>(list.data()), std::span(list).size_bytes());
  };
  for (const std::string_view part : {bytes(profile.name), bytes(profile.description), bytes(profile.sample),
                                      bytes(profile.bags.features), bytes(profile.quantiles), bytes(profile.looks)}) {
    hash = hash_text(part, hash);
  }
  return mix(hash, profile.distinct);
}

}  // namespace

std::vector<Feature> make_bag(std::vector<Feature> features, size_t limit) {
  std::ranges::sort(features, {}, [](Feature f) { return uint64_t{f.term} << 32 | std::bit_cast<uint32_t>(f.weight); });
  size_t kept = 0;
  for (const Feature feature : features) {
    if (kept > 0 && features[kept - 1].term == feature.term) {
      features[kept - 1].weight += feature.weight;
    } else {
      features[kept++] = feature;
    }
  }
  features.resize(kept);
  if (kept > limit) {
    std::ranges::nth_element(features, features.begin() + static_cast<ptrdiff_t>(limit), {},
                             [](Feature f) { return std::pair(-f.weight, f.term); });
    features.resize(limit);
    std::ranges::sort(features, {}, &Feature::term);
  }
  float total = 0;
  for (const Feature feature : features) total += feature.weight;
  for (Feature& feature : features) feature.weight /= total;
  return features;
}

void Bags::add(std::vector<Feature> terms, size_t limit) {
  const std::vector<Feature> bag = make_bag(std::move(terms), limit);
  features.insert(features.end(), bag.begin(), bag.end());
  ends.push_back(static_cast<uint32_t>(features.size()));
}

float affinity(Bag a, Bag b) {
  return sum_shared(a, b, [](float left, float right) { return std::sqrt(left * right); });
}

std::vector<Feature> word_features(const Phrase& name) {
  std::vector<Feature> features = stem_features(name);
  for (const Word& word : name) {
    const auto is_synonym = [&](const Sense& sense) { return sense.strength > 0.7F && sense.id != word.stem; };
    const auto synonyms = static_cast<float>(std::ranges::count_if(word.senses, is_synonym));
    for (const Sense& sense : word.senses) {
      if (is_synonym(sense)) features.push_back({sense.id, 0.7F * word.weight * word.weight / synonyms});
    }
  }
  return features;
}

Profile profile_element(const Element& element, bool masked) {
  Profile profile{.type = element.type, .description = std::string(clipped(trimmed(element.description), 200))};
  const std::vector<std::string> tokens = name_tokens(path_name(element.path));
  const std::string spelling = std::accumulate(tokens.begin(), tokens.end(), std::string());
  const Phrase name = read_name(tokens);
  const Phrase description = read_prose(profile.description, 24);
  profile.spelling = term_of(spelling);
  for (const Word& word : name) (profile.name += profile.name.empty() ? "" : " ") += word.text;
  profile.expected = kinds_of_name(name);
  if (element.declared_type.size() < 20)
    profile.expected |= kinds_of_name(read_prose(element.declared_type, 3)) & strict_kinds();
  if (description.size() < 4) profile.expected |= kinds_of_name(description);

  std::vector<Feature> text = stem_features(name);
  for (size_t i = 0; i < description.size(); ++i) {
    text.push_back({description[i].stem, description[i].weight * 4 / static_cast<float>(4 + i)});
  }
  profile.bags.ends.reserve(kPath);
  profile.bags.add(word_features(name), 32);
  profile.bags.add(gram_features(spelling), 48);
  profile.bags.add(stem_features(description), 24);
  profile.bags.add(std::move(text), 16);
  add_values(element, masked, profile);
  profile.bags.features.shrink_to_fit();
  profile.fingerprint = fingerprint_of(profile);
  return profile;
}

}  // namespace mkb
