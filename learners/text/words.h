// Reads names as English words, and compares words by meaning and by spelling.
#pragma once

#include <boost/container/small_vector.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "learners/text/lexicon.h"

namespace mkb {

struct Word {  // NOLINT(bugprone-exception-escape): a small_vector that is moved allocates nothing
  std::string text;
  Term stem = 0;
  std::string doubtful;  // the token that it was read from, if that may well mean something else
  float weight = 1;      // less for function words and stray letters
  boost::container::small_vector<Sense, 8> senses;
  std::array<uint64_t, 8> sense_bits{};  // two words with no bit in common share no sense
  std::span<const Contrast> contrasts;

  void add(Sense sense) {
    senses.push_back(sense);
    sense_bits[sense.id / 64 % sense_bits.size()] |= uint64_t{1} << sense.id % 64;
  }
};

using Phrase = std::vector<Word>;

// A name's tokens. Its symbols count only where they stand for a word, or where it has nothing else.
std::vector<std::string> name_tokens(std::string_view name);

// Splits run-together tokens, spells out abbreviations and translates foreign words.
Phrase read_name(std::span<const std::string> tokens);

// The first `limit` words of a sentence, without its function words.
Phrase read_prose(std::string_view text, size_t limit);

// From 0 to 1.
float word_similarity(const Word& a, const Word& b);

// The similarity of the likest word in the phrase.
float best_for(const Word& word, std::span<const Word> phrase);

// Whether they take different sides of a set of qualifiers, or are different numbers.
bool are_opposed(const Word& a, const Word& b);

// How many sets of opposed qualifiers the two take different sides of ("ship date", "bill date"), and how many the
// same.
struct Sides {
  int opposed = 0;
  int shared = 0;
};
Sides compare_sides(std::span<const Phrase* const> a, std::span<const Phrase* const> b);

}  // namespace mkb
