// What a domain's settings tell the learners: its synonyms, and its recognisers of values.
#pragma once

#include <deque>
#include <functional>

#include "learners/history.h"

namespace mkb {

class DomainSynonyms {
 public:
  explicit DomainSynonyms(const Domain* domain);

  // Adds a term for each group that a name draws on. The items then point into this object.
  void expand(std::span<Item> items);
  void expand(Phrase& name) const;

 private:
  struct Member {
    Term group;
    std::vector<Term> stems;
  };

  std::vector<Member> members_;
  std::deque<std::vector<Feature>> bags_;
};

struct Recognition {
  Pair pair;
  float share;  // of the source element's values, missing ones aside, that the target's recognisers know
};

// One for each label that has a recogniser and each source element that has values or an enumeration.
// Sorted by pair.
std::vector<Recognition> recognise(const Domain& domain, const SchemaProfile& target, const Schema& source);

// Throws Error for a recogniser with an unknown label or a bad pattern, and for a hierarchy that is not a forest.
void check_domain_words(const Domain& domain, const SchemaProfile& target);

}  // namespace mkb
