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

// The same for "St. Mary's" and "ST MARY S".
std::string letters_of(std::string_view text) {
  const auto tokens = tokens_of(text);
  return std::accumulate(tokens.begin(), tokens.end(), std::string());
}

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
  std::vector<Recognition> found;
  for (const Recogniser& recogniser : domain.recognisers) {
    const auto label = static_cast<int>(std::ranges::find(target.paths, recogniser.label) - target.paths.begin());
    if (label == target.size()) continue;
    const RE2 pattern(recogniser.pattern, RE2::Quiet);
    boost::unordered_flat_set<std::string> words;
    for (const std::string& word : recogniser.words) words.insert(letters_of(word));
    const auto knows = [&](const std::string& value) {
      return (!recogniser.pattern.empty() && RE2::FullMatch(trimmed(value), pattern)) ||
             (!words.empty() && words.contains(letters_of(clipped(value, 200))));
    };
    for (int element = 0; element < std::ssize(source.elements); ++element) {
      const auto& all = source.elements[element].values;
      const auto values = std::span(all).first(std::min<size_t>(all.size(), 100));
      if (values.empty()) continue;
      const auto known = static_cast<float>(std::ranges::count_if(values, knows));
      found.push_back({{element, label}, known / static_cast<float>(values.size())});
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
