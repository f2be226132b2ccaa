#include "learners/domain_words.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "learners/text/tokens.h"
#include "schema/error.h"
#include "schema/text.h"

namespace mkb {
namespace {

constexpr float kRecognisedValues = 100;  // of each element

// The same for "St. Mary's" and "ST MARY S". Symbols count only where there is nothing else.
std::string letters_of(std::string_view text) {
  const auto tokens = tokens_of(clipped(text, 200));
  return tokens.empty() ? std::string(text) : std::accumulate(tokens.begin(), tokens.end(), std::string());
}

// What all the recognisers of one label know.
class KnownValues {
 public:
  void add(const Recogniser& recogniser) {
    for (const std::string& word : recogniser.words) words_.insert(letters_of(trimmed(word)));
    if (!recogniser.pattern.empty()) patterns_.emplace_back(recogniser.pattern, RE2::Quiet);
  }

  bool contains(std::string_view value) const {
    return std::ranges::any_of(patterns_, [&](const RE2& pattern) { return RE2::FullMatch(value, pattern); }) ||
           (!words_.empty() && words_.contains(letters_of(value)));
  }

 private:
  boost::unordered_flat_set<std::string> words_;
  std::deque<RE2> patterns_;
};

}  // namespace

DomainSynonyms::DomainSynonyms(const Domain* domain) {
  for (size_t group = 0; domain != nullptr && group < domain->synonyms.size(); ++group) {
    for (const std::string& phrase : domain->synonyms[group]) {
      Member member{mix_terms(2, group), {}};
      for (const Word& word : read_name(name_tokens(phrase))) member.stems.push_back(word.stem);
      if (!member.stems.empty()) members_.push_back(std::move(member));
    }
  }
}

void DomainSynonyms::expand(std::span<Item> items) {
  for (Item& item : items) {
    const auto in_name = [&](Term stem) {
      return std::ranges::binary_search(item.bags[kWords], stem, {}, &Feature::term);
    };
    for (const Member& member : members_) {
      if (!std::ranges::all_of(member.stems, in_name)) continue;
      for (const Channel channel : {kWords, kText, kPath}) {
        std::vector<Feature> features(item.bags[channel].begin(), item.bags[channel].end());
        features.push_back({member.group, 2});
        item.bags[channel] = bags_.emplace_back(make_bag(std::move(features), 64));
      }
    }
  }
}

void DomainSynonyms::expand(Phrase& name) const {
  for (const Member& member : members_) {
    const auto found = std::ranges::search(name, member.stems, {}, &Word::stem);
    for (Word& word : found) word.add({member.group, 1});
  }
}

std::vector<Recognition> recognise(const Domain& domain, const SchemaProfile& target, const Schema& source) {
  std::map<int, KnownValues> labels;
  for (const Recogniser& recogniser : domain.recognisers) {
    const auto label = static_cast<int>(std::ranges::find(target.paths, recogniser.label) - target.paths.begin());
    if (label < target.size()) labels[label].add(recogniser);
  }
  std::vector<Recognition> found;
  for (int element = 0; element < std::ssize(source.elements); ++element) {
    const Element& column = source.elements[element];
    for (const auto& [label, known] : labels) {
      float recognised = 0;
      float judged = 0;
      for (const std::string& value : column.values.empty() ? column.enumeration : column.values) {
        const bool knows = known.contains(trimmed(value));
        recognised += knows ? 1 : 0;
        judged += knows || !is_blank(trimmed(value)) ? 1 : 0;
        if (judged == kRecognisedValues) break;
      }
      if (judged > 0) found.push_back({{element, label}, recognised / judged});
    }
  }
  return found;
}

void check_domain_words(const Domain& domain, const SchemaProfile& target) {
  const std::set<std::string_view> labels(target.paths.begin(), target.paths.end());
  const auto check_label = [&](const std::string& label) {
    if (labels.contains(label)) return;
    throw Error(Fault::invalid, fmt::format("\"{}\" is not an element of {}. Name a label by its path, such as \"{}\".",
                                            label, target.id, target.paths.empty() ? "/name" : target.paths.back()));
  };
  for (const Recogniser& recogniser : domain.recognisers) {
    check_label(recogniser.label);
    if (const RE2 pattern(recogniser.pattern, RE2::Quiet); !pattern.ok()) {
      throw Error(Fault::invalid, fmt::format("The pattern for \"{}\" is not valid: {}. Write it in RE2's syntax.",
                                              recogniser.label, pattern.error()));
    }
  }
  std::map<std::string_view, std::string_view> above;
  for (const auto& [general, specifics] : domain.hierarchy) {
    for (const std::string& specific : specifics) {
      if (!domain.hierarchy.contains(specific)) check_label(specific);
      std::string_view top = general;
      for (size_t depth = 0; above.contains(top) && depth < kMaxDepth; ++depth) top = above[top];
      if (top == specific || above.contains(top) || !above.emplace(specific, general).second) {
        throw Error(Fault::invalid, fmt::format("The hierarchy puts \"{}\" below itself, below two labels or more than "
                                                "{} deep. Give each label one place.",
                                                specific, kMaxDepth));
      }
    }
  }
}

}  // namespace mkb
