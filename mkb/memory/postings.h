// An inverted index whose look-ups cost the same however much it holds, and do not depend on the order of insertion.
#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <span>
#include <vector>

#include "learners/profile.h"

namespace mkb {

class Postings {
 public:
  struct Posting {
    uint32_t rank;  // from the document's content; it orders the lists and breaks ties
    uint32_t id;

    auto operator<=>(const Posting&) const = default;
  };

  // Changes show after settle().
  void add(Posting document, std::span<const Feature> terms);
  void remove(Posting document, std::span<const Feature> terms);
  void settle();

  // The documents that share the most weight with the query, rare terms counting more, best first. It reads the
  // shortest lists first, and at most `budget` postings in all.
  std::vector<uint32_t> find(std::span<const Feature> query, size_t limit, size_t budget) const;

 private:
  using List = boost::container::small_vector<Posting, 1>;

  boost::unordered_flat_map<Term, List> lists_;
  boost::unordered_flat_map<Term, size_t> sorted_sizes_;  // of the lists that have an unsorted tail
  std::vector<float> scales_;                             // by id: long documents count less for each term
  size_t size_ = 0;
};

}  // namespace mkb
