// Evidence from aligning the words of two elements' names, paths and descriptions.
#pragma once

#include "learners/domain_words.h"
#include "learners/fusion/sheet.h"

namespace mkb {

class Wording {
 public:
  Wording(const MatchInput& input, const DomainSynonyms& synonyms);
  void add_signals(Sheet& sheet) const;

  struct Text {
    Phrase name, description;
    std::vector<int> ancestors;  // nearest first, without a root that all elements share
    std::string letters;         // of the name as it was typed
    std::string initials;
  };

 private:
  std::vector<Text> sources_, targets_;
};

}  // namespace mkb
