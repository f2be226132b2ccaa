#include "learners/fusion/wording.h"

#include <algorithm>
#include <cmath>

#include "learners/text/tokens.h"
#include "schema/parallel.h"
#include "schema/path.h"

namespace mkb {
namespace {

constexpr size_t kMostAncestors = 4;
constexpr size_t kMostBorrowed = 4;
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
  for (int element = 0; element < schema.size(); ++element) {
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
  }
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

float best_for(const Word& word, std::span<const Word> phrase) {
  float best = 0;
  for (const Word& other : phrase) best = std::max(best, word_similarity(word, other));
  return best;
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

std::vector<const Phrase*> path_phrases(const Text& text, const std::vector<Text>& schema) {
  std::vector<const Phrase*> phrases = {&text.name};
  for (const int above : text.ancestors) phrases.push_back(&schema[above].name);
  if (text.description.size() < 6) phrases.push_back(&text.description);
  return phrases;
}

}  // namespace

Wording::Wording(const MatchInput& input, const DomainSynonyms& synonyms)
    : sources(read_texts(*input.source, synonyms)), targets(read_texts(*input.target, synonyms)) {}

void Wording::add_signals(Sheet& sheet) const {
  std::vector<std::pair<Cover, Cover>> covers;
  std::vector<std::pair<Sides, Sides>> sides;
  covers.reserve(sheet.pairs.size());
  for (const auto [s, t] : sheet.pairs) {
    covers.emplace_back(Cover(sources[s], sources, targets[t], targets),
                        Cover(targets[t], targets, sources[s], sources));
    const auto source = path_phrases(sources[s], sources);
    const auto target = path_phrases(targets[t], targets);
    sides.emplace_back(compare_sides(std::span(source).first(1), std::span(target).first(1)),
                       compare_sides(source, target));
  }
  const auto add = [&](std::string name, Evidence evidence, Trend trend, const auto& list, auto measure) {
    auto next = list.begin();
    sheet.add(std::move(name), evidence, trend, [&](int, int) { return std::apply(measure, *next++); });
  };
  const auto add_cover = [&](const std::string& name, Evidence evidence, Share Cover::*share) {
    add("source " + name, evidence, kRises, covers, [&](const Cover& a, const Cover&) { return (a.*share).value(); });
    add("target " + name, evidence, kRises, covers, [&](const Cover&, const Cover& b) { return (b.*share).value(); });
  };
  const auto add_mean = [&](const std::string& name, Evidence evidence, Share Cover::*share) {
    add(name, evidence, kRises, covers, [&](const Cover& a, const Cover& b) {
      const float left = (a.*share).value();
      const float right = (b.*share).value();
      return (std::fmax(left, right) + std::fmin(left, right)) / 2;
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
  add("source word missing", Evidence::name, kFalls, covers, [](const Cover& a, const Cover&) { return a.missing; });
  add("target word missing", Evidence::name, kFalls, covers, [](const Cover&, const Cover& b) { return b.missing; });

  add("names opposed", Evidence::name, kFalls, sides, [](Sides names, Sides) { return names.opposed; });
  add("paths opposed", Evidence::path, kFalls, sides, [](Sides, Sides paths) { return paths.opposed; });
  add("paths on one side", Evidence::path, kRises, sides, [](Sides, Sides paths) { return paths.shared; });
  sheet.add("numbers", Evidence::name, kRises,
            [&](int s, int t) { return number_agreement(sources[s].name, targets[t].name); });
  sheet.add("same letters", Evidence::name, kRises,
            [&](int s, int t) { return sources[s].letters == targets[t].letters; });
}

}  // namespace mkb
