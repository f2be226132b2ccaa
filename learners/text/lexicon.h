// What mkb knows of words before it has seen any schema: the lists in data/, and WordNet. It never changes.
#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "learners/text/term.h"

namespace mkb {

// A word of WordNet, as dictionary.py packs it.
struct DictionaryEntry {
  uint32_t key;
  uint32_t uses;                   // in WordNet's tagged texts
  std::array<uint32_t, 3> senses;  // its commonest synsets; 0 for none
  uint32_t broader;                // the hypernym of the first
};

// Also finds the plural and the participles of a word. Null for a word that WordNet lacks.
const DictionaryEntry* look_up(std::string_view word);

// Something that several words can mean, and how surely this one does.
struct Sense {
  Term id;
  float strength;
};

// One side of a set of qualifiers that exclude each other, such as "start" and "end".
struct Contrast {
  uint16_t set;
  uint16_t side;
};

// The key of a phrase in Lexicon::senses, built up word by word from 0.
constexpr uint64_t extend_phrase(uint64_t phrase, Term stem) { return mix(phrase, stem); }

struct Lexicon {
  template <class Key, class Value>
  using Map = boost::unordered_flat_map<Key, Value>;

  // The readings of an abbreviation, likeliest first, or of a foreign word; an empty one for a foreign function word.
  Map<std::string_view, std::vector<std::string_view>> abbreviations, translations;
  boost::unordered_flat_set<std::string_view> field_words;  // the English words in any of the lists
  Map<uint64_t, std::vector<Sense>> senses;
  Map<Term, std::vector<Contrast>> contrasts;                  // by stem
  Map<std::string_view, std::vector<std::string_view>> kinds;  // closed lists of values, such as the countries
};

const Lexicon& lexicon();

bool is_function_word(std::string_view word);

}  // namespace mkb
