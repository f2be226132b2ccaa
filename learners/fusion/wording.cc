#include "learners/fusion/wording.h"

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <cmath>

#include "learners/blocks.h"
#include "learners/text/tokens.h"
#include "schema/path.h"

namespace mkb {
namespace {

constexpr size_t kMostAncestors = 4;
constexpr size_t kMostBorrowed = 4;
constexpr size_t kTextsForAThread = 64;
constexpr size_t kPairsForAThread = 200;
constexpr size_t kMostDescriptionWords = 16;

// A word that many of a schema's elements share, such as a prefix, says little about any of them.
void weigh_by_rarity(std::vector<Text>& texts, Phrase Text::*part) {
  boost::unordered_flat_map<Term, float> counts;
  for (const Text& text : texts) {
    for (const Word& word : text.*part) ++counts[word.stem];
  }
  const auto size = static_cast<float>(texts.size() + 10);
  for (Text& text : texts) {
    for (Word& word : text.*part) word.weight *= std::log(1 + size / counts[word.stem]) / std::log(1 + size);
  }
}

bool says_little(const Word& word) {
  static const boost::unordered_flat_set<std::string_view> kWords = {
      "name", "label", "title", "identifier", "key",    "code", "number", "value", "text",      "string",     "content",
      "uri",  "url",   "link",  "type",       "amount", "date", "time",   "class", "preferred", "description"};
  return word.weight < 0.3F || kWords.contains(word.text);
}

std::vector<Text> read_texts(const SchemaProfile& schema, const DomainSynonyms& synonyms) {
  const bool one_root = std::ranges::count(schema.parents, -1) == 1;
  std::vector<Text> texts(schema.size());
  const auto read = [&](int element) {
    Text& text = texts[element];
    const auto tokens = name_tokens(path_name(schema.paths[element]));
    text.name = read_name(tokens);
    synonyms.expand(text.name);
    text.description = read_prose(schema.profiles[element]->description, kMostDescriptionWords);
    for (const std::string& token : tokens) text.letters += token;

    for (int above = schema.parents[element]; above >= (one_root ? 1 : 0) && text.ancestors.size() < kMostAncestors;
         above = schema.parents[above]) {
      text.ancestors.push_back(above);
    }
  };
  parallel_in_runs(texts.size(), kTextsForAThread, read);
  weigh_by_rarity(texts, &Text::name);
  weigh_by_rarity(texts, &Text::description);
  for (Text& text : texts) {
    if (text.ancestors.empty() || !std::ranges::all_of(text.name, says_little)) continue;
    const Phrase& parent = texts[text.ancestors[0]].name;
    const std::span<const Word> nearest = std::span(parent).last(std::min(parent.size(), kMostBorrowed));
    text.name.insert(text.name.begin(), nearest.begin(), nearest.end());
    text.borrowed = nearest.size();
  }
  return texts;
}

// A weighted mean that is NaN until something is added.
struct Share {
  float sum = 0, total = 0;

  void add(float weight, float value) {
    sum += weight * value;
    total += weight;
  }
  float value() const { return total > 0 ? sum / total : kAbstain; }
};

// How much of one element's wording is found in the other's.
struct Cover {
  Share name_in_name, name_in_description, name_anywhere, path_in_path, ancestors, description, label;
  float missing = 0;  // the weight of the weightiest word of the name that is found nowhere

  Cover() = default;
  Cover(const Text& own, const std::vector<Text>& own_schema, const Text& other,
        const std::vector<Text>& other_schema) {
    const auto in_ancestors = [&](const Word& word) {
      float best = 0;
      for (const int above : other.ancestors) best = std::max(best, best_for(word, other_schema[above].own_name()));
      return best;
    };
    for (const Word& word : own.name) {
      const float in_name = best_for(word, other.name);
      const float in_path = std::max(in_name, in_ancestors(word));
      const float in_description = best_for(word, other.description);
      name_in_name.add(word.weight, in_name);

      path_in_path.add(word.weight, in_path);
      if (!other.description.empty()) name_in_description.add(word.weight, in_description);
      name_anywhere.add(word.weight, std::max(in_path, in_description));
      missing = std::max(missing, word.weight * (1 - std::max(in_path, in_description)));
    }
    float nearness = 1;
    for (const int above : own.ancestors) {
      nearness *= 0.75F;
      for (const Word& word : own_schema[above].own_name()) {
        const float found =
            std::max({in_ancestors(word), best_for(word, other.name), 0.7F * best_for(word, other.description)});
        path_in_path.add(nearness * word.weight, found);
        ancestors.add(nearness * word.weight, found);
      }
    }
    float earliness = 1;
    for (const Word& word : own.description) {
      const float in_description = best_for(word, other.description);
      if (!other.description.empty()) description.add(earliness * word.weight, in_description);
      label.add(earliness * word.weight, std::max(in_description, best_for(word, other.name)));
      earliness *= 0.85F;
    }
  }
};

// 1 if both names hold the same numbers, -1 if they hold different ones: "address 1" is not "address 2".
float number_agreement(const Phrase& a, const Phrase& b) {
  const auto numbers = [](const Phrase& phrase) {
    std::string found;
    for (const Word& word : phrase) found += is_digits(word.text) ? word.text + ' ' : "";
    return found;
  };
  const std::string left = numbers(a);
  const std::string right = numbers(b);
  if (left.empty() && right.empty()) return kAbstain;
  if (left.empty() || right.empty()) return left + right == "1 " ? 0.5F : 0;
  return left == right ? 1 : -1;
}

using Phrases = boost::container::static_vector<const Phrase*, kMostAncestors + 2>;

Phrases path_phrases(const Text& text, const std::vector<Text>& schema) {
  Phrases phrases = {&text.name};
  for (const int above : text.ancestors) phrases.push_back(&schema[above].name);
  if (text.description.size() < 6) phrases.push_back(&text.description);
  return phrases;
}

// Whether two names are the same but for opposed words or other numbers: "bill to city" and "ship to city".
bool differ_only_in_side(std::span<const Phrase* const> a, std::span<const Phrase* const> b) {
  using Words = boost::container::small_vector<const Word*, 8>;
  const auto missing = [](std::span<const Phrase* const> own, std::span<const Phrase* const> other) {
    Words words;
    for (const Phrase* phrase : own) {
      for (const Word& word : *phrase) {
        const auto found_in = [&](const Phrase* theirs) { return best_for(word, *theirs) >= 0.8F; };
        if (!is_function_word(word.text) && std::ranges::none_of(other, found_in)) words.push_back(&word);
      }
    }
    return words;
  };
  const auto all_opposed = [](const Words& own, const Words& other) {
    return std::ranges::all_of(own, [&](const Word* word) {
      return std::ranges::any_of(other, [&](const Word* theirs) { return are_opposed(*word, *theirs); });
    });
  };
  const Words left = missing(a, b);
  const Words right = missing(b, a);
  return !left.empty() && all_opposed(left, right) && all_opposed(right, left);
}

// Either name may take in its parent's, so that /BillTo/City meets both /ShipTo/City and /ship_city.
bool are_opposites(const Text& a, const Phrases& a_path, const Text& b, const Phrases& b_path) {
  for (size_t left = 1; left <= (a.ancestors.empty() ? 1U : 2U); ++left) {
    for (size_t right = 1; right <= (b.ancestors.empty() ? 1U : 2U); ++right) {
      if (differ_only_in_side({a_path.data(), left}, {b_path.data(), right})) return true;
    }
  }
  return false;
}

// All that the wording says of one pair.
struct Alignment {
  Cover forth, back;
  Sides names, paths;
  float numbers = 0;
  bool opposites = false;

  Alignment() = default;
  Alignment(const Wording& wording, Pair pair) {
    const Text& source = wording.sources[pair.source];
    const Text& target = wording.targets[pair.target];
    forth = {source, wording.sources, target, wording.targets};
    back = {target, wording.targets, source, wording.sources};
    const Phrases left = path_phrases(source, wording.sources);
    const Phrases right = path_phrases(target, wording.targets);
    names = compare_sides({left.data(), 1}, {right.data(), 1});
    paths = compare_sides({left.data(), left.size()}, {right.data(), right.size()});
    numbers = number_agreement(source.name, target.name);
    opposites = (names.opposed + paths.opposed > 0 || numbers < 0) && are_opposites(source, left, target, right);
  }
};

}  // namespace

Wording::Wording(const MatchInput& input, const DomainSynonyms& synonyms)
    : sources(read_texts(*input.source, synonyms)), targets(read_texts(*input.target, synonyms)) {}

void Wording::add_signals(Sheet& sheet) const {
  std::vector<Alignment> alignments(sheet.pairs.size());
  parallel_in_runs(alignments.size(), kPairsForAThread, [&](size_t i) { alignments[i] = {*this, sheet.pairs[i]}; });
  using A = const Alignment&;
  const auto add = [&](std::string name, Evidence evidence, Trend trend, auto measure) {
    auto next = alignments.begin();
    sheet.add(std::move(name), evidence, trend, [&](int, int) { return measure(*next++); });
  };
  const auto add_cover = [&](const std::string& name, Evidence evidence, Share Cover::*share) {
    add("source " + name, evidence, kRises, [&](A a) { return (a.forth.*share).value(); });
    add("target " + name, evidence, kRises, [&](A a) { return (a.back.*share).value(); });
  };
  const auto add_mean = [&](const std::string& name, Evidence evidence, Share Cover::*share) {
    add(name, evidence, kRises, [&](A a) {
      const float left = (a.forth.*share).value();
      const float right = (a.back.*share).value();
      return std::isnan(left) ? right : std::isnan(right) ? left : (left + right) / 2;
    });
  };
  add_cover("name in name", Evidence::name, &Cover::name_in_name);
  add_cover("name anywhere", Evidence::name, &Cover::name_anywhere);
  add_cover("name in description", Evidence::description, &Cover::name_in_description);

  add_mean("aligned names", Evidence::name, &Cover::name_in_name);
  add_mean("aligned anywhere", Evidence::name, &Cover::name_anywhere);

  add_mean("aligned paths", Evidence::path, &Cover::path_in_path);
  add_mean("aligned ancestors", Evidence::path, &Cover::ancestors);
  add_mean("aligned descriptions", Evidence::description, &Cover::description);
  add_mean("aligned labels", Evidence::description, &Cover::label);
  add("source word missing", Evidence::name, kFalls, [](A a) { return a.forth.missing; });
  add("target word missing", Evidence::name, kFalls, [](A a) { return a.back.missing; });

  add("opposites", Evidence::name, kFalls, [](A a) { return a.opposites; });
  add("names opposed", Evidence::name, kFalls, [](A a) { return a.names.opposed; });
  add("paths opposed", Evidence::path, kFalls, [](A a) { return a.paths.opposed; });
  add("paths on one side", Evidence::path, kRises, [](A a) { return a.paths.shared; });
  add("numbers", Evidence::name, kRises, [](A a) { return a.numbers; });
  sheet.add("same letters", Evidence::name, kRises,
            [&](int s, int t) { return sources[s].letters == targets[t].letters; });
}

}  // namespace mkb
