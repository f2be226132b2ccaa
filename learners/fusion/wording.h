// Evidence from aligning the words of two elements' names, paths and descriptions.
#pragma once

#include "learners/domain_words.h"
#include "learners/fusion/sheet.h"

namespace mkb {

// An element's wording. A word that many of its schema's elements share weighs little.
struct Text {
  Phrase name;          // with its parent's words if it says little by itself: "company name" for /Company/Name
  size_t borrowed = 0;  // the words at its start that are the parent's
  Phrase description;
  std::vector<int> ancestors;  // nearest first, without a root that all elements share
  std::string letters;         // of the name as it was typed

  std::span<const Word> own_name() const { return std::span(name).subspan(borrowed); }
};

struct Wording {
  Wording(const MatchInput& input, const DomainSynonyms& synonyms);
  void add_signals(Sheet& sheet) const;

  std::vector<Text> sources, targets;
};

}  // namespace mkb
