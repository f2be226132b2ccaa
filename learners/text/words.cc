#include "learners/text/words.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "learners/text/tokens.h"
#include "schema/text.h"

namespace mkb {
namespace {

constexpr size_t kLongestName = 200;
constexpr size_t kMostNameWords = 24;
constexpr size_t kLongestCompound = 40;

// What it costs to take a piece of a run-together token as a word; about -ln(probability).
float piece_cost(std::string_view piece) {
  const Lexicon& known = lexicon();
  const size_t size = piece.size();
  if (size < 2) return piece == "s" ? 3 : 11;  // a plural, or the joint of a compound
  if (piece == "id" || piece == "to" || piece == "of") return 4;
  if (is_function_word(piece)) return 8;
  if (size > 2 && known.field_words.contains(piece)) return 7;
  if (size > 3 && piece.ends_with('s') && known.field_words.contains(piece.substr(0, size - 1))) return 7.5;
  if (piece == "no" || piece == "nr" || piece == "dt" || piece == "cd" || piece == "nm") return 8;
  if (known.abbreviations.contains(piece)) return size == 2 ? 12 : 8.5F;
  if (size > 3 && known.translations.contains(piece)) return 9;
  if (const DictionaryEntry* entry = look_up(piece); entry != nullptr && (entry->uses > 0 || size > 4)) {
    return std::max(8.0F, 12 - std::log1p(static_cast<float>(entry->uses)));
  }
  return 8 + 2.2F * static_cast<float>(size);
}

// Words that WordNet lacks are often one of its words with an ending: "customization", "inviter".
bool is_derived(std::string_view token) {
  for (const std::string_view ending :
       {"ization", "isation", "ation", "ment", "able", "ness", "ity", "er", "ly", "al"}) {
    if (token.size() < ending.size() + 4 || !token.ends_with(ending)) continue;
    const std::string root(token.substr(0, token.size() - ending.size()));
    if (look_up(root) != nullptr || look_up(root + "e") != nullptr) return true;
  }
  return false;
}

std::vector<std::string_view> split_compound(std::string_view token) {
  const Lexicon& known = lexicon();
  if (token.size() < 4 || token.size() > kLongestCompound || token[0] < 'a' || known.field_words.contains(token) ||
      known.abbreviations.contains(token) || known.translations.contains(token) || is_function_word(token) ||
      look_up(token) != nullptr || is_derived(token)) {
    return {token};
  }
  std::array<float, kLongestCompound + 1> cost{};
  std::array<size_t, kLongestCompound + 1> length{};
  for (size_t from = token.size(); from-- > 0;) {
    cost[from] = std::numeric_limits<float>::max();
    for (size_t size = token.size() - from; size > 0; --size) {
      const float total = piece_cost(token.substr(from, size)) + cost[from + size];
      if (total < cost[from]) std::tie(cost[from], length[from]) = std::pair(total, size);
    }
  }
  std::vector<std::string_view> pieces;
  for (size_t from = 0; from < token.size(); from += length[from]) {
    if (from == 0 || token.substr(from, length[from]) != "s") pieces.push_back(token.substr(from, length[from]));
  }
  return pieces;
}

Word make_word(std::string_view text) {
  while (text.size() > 1 && text[0] == '0') text.remove_prefix(1);
  Word word{.text = std::string(text), .stem = stem_of(text)};
  if (is_function_word(text)) {
    word.weight = 0.2F;
  } else if (text.size() == 1 || is_digits(text)) {
    word.weight = 0.5F;
  }
  word.add({word.stem, 1});
  if (const auto found = lexicon().contrasts.find(word.stem); found != lexicon().contrasts.end()) {
    word.contrasts = found->second;
  }
  return word;
}

void add_reading(std::string_view token, bool abbreviated, Phrase& phrase) {
  const Lexicon& known = lexicon();
  const std::vector<std::string_view>* readings = nullptr;
  if (const auto found = known.abbreviations.find(token); abbreviated && found != known.abbreviations.end()) {
    readings = &found->second;
  } else if (const auto foreign = known.translations.find(token);
             foreign != known.translations.end() && !known.field_words.contains(token)) {
    readings = &foreign->second;
  }
  const auto words = readings == nullptr ? std::vector<std::string_view>() : pieces_of(readings->front(), ' ');
  if (words.empty()) {
    phrase.push_back(make_word(token));
    if (readings != nullptr) phrase.back().weight = 0.2F;
  }
  for (const std::string_view text : words) {
    Word& word = phrase.emplace_back(make_word(text));
    if (token[0] >= 'a' && (token.size() == 2 || readings->size() > 1 || (token.size() == 3 && words.size() > 1)))
      word.doubtful = token;
    for (size_t other = 1; other < readings->size(); ++other) {
      for (const std::string_view part : pieces_of((*readings)[other], ' ')) {
        if (!is_function_word(part)) word.add({stem_of(part), 0.8F});
      }
    }
  }
}

// Gives each word the senses of the listed phrases that it is part of.
void add_listed_senses(Phrase& phrase) {
  for (size_t from = 0; from < phrase.size(); ++from) {
    uint64_t key = 0;
    for (size_t to = from; to < std::min(phrase.size(), from + 3); ++to) {
      key = extend_phrase(key, phrase[to].stem);
      const auto found = lexicon().senses.find(key);
      if (found == lexicon().senses.end()) continue;
      for (size_t i = from; i <= to; ++i) {
        for (const Sense sense : found->second) phrase[i].add(sense);
      }
    }
  }
}

// Whether `brief` could be `full` cut short or without some letters: "cust", "qty".
float shortening(std::string_view brief, std::string_view full) {
  if (brief.size() < 2) return 0.2F;
  const size_t common = std::ranges::mismatch(brief, full).in1 - brief.begin();
  if (common == brief.size()) return common > 3 ? 0.8F : common == 3 ? 0.65F : 0.35F;
  size_t found = 0;
  for (const char c : full) found += found < brief.size() && brief[found] == c ? 1 : 0;
  if (found == brief.size()) return brief.size() + 1 == full.size() && found > 3 ? 0.8F : found > 2 ? 0.5F : 0.3F;
  return common > 3 ? 0.8F * static_cast<float>(common) / static_cast<float>(full.size()) : 0;
}

}  // namespace

std::vector<std::string> name_tokens(std::string_view name) {
  if (name.size() > 1 && name[0] == '@') name.remove_prefix(1);
  auto all = tokens_of(clipped(name, kLongestName), Symbols::keep);
  auto tokens = all;
  std::erase_if(tokens, [](const std::string& token) {
    return token.size() < 4 && tokens_of(token).empty() && !lexicon().abbreviations.contains(token);
  });
  if (tokens.empty()) tokens = std::move(all);
  tokens.resize(std::min(tokens.size(), kMostNameWords));
  return tokens;
}

Phrase read_name(std::span<const std::string> tokens) {
  Phrase phrase;
  phrase.reserve(tokens.size() + 2);
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].size() == 1 && i + 1 < tokens.size() && tokens[i + 1].size() > 3 &&
        lexicon().field_words.contains(tokens[i] + tokens[i + 1])) {  // "e-mail"
      add_reading(tokens[i] + tokens[i + 1], true, phrase);
      ++i;
      continue;
    }
    for (const std::string_view piece : split_compound(tokens[i])) add_reading(piece, true, phrase);
  }
  add_listed_senses(phrase);
  for (Word& word : phrase) {
    const DictionaryEntry* entry = word.weight == 1 ? look_up(word.text) : nullptr;
    if (entry == nullptr) continue;
    for (const uint32_t sense : entry->senses) {
      if (sense != 0) word.add({mix_terms(1, sense), sense == entry->senses[0] ? 0.5F : 0.45F});
    }
    if (entry->broader != 0) word.add({mix_terms(1, entry->broader), 0.3F});
  }
  return phrase;
}

Phrase read_prose(std::string_view text, size_t limit) {
  Phrase phrase;
  for (const std::string& token : tokens_of(text)) {
    if (phrase.size() >= limit) break;
    if (!is_function_word(token)) add_reading(token, token == "id" || look_up(token) == nullptr, phrase);
  }
  add_listed_senses(phrase);
  return phrase;
}

float word_similarity(const Word& a, const Word& b) {
  if (a.stem == b.stem) return 1;
  float best = 0;
  uint64_t common = 0;
  for (size_t i = 0; i < a.sense_bits.size(); ++i) common |= a.sense_bits[i] & b.sense_bits[i];
  if (common != 0) {
    for (const Sense& one : a.senses) {
      for (const Sense& other : b.senses) {
        if (one.id == other.id) best = std::max(best, std::min(one.strength, other.strength));
      }
    }
  }
  if (a.text[0] >= 'a' && a.text[0] == b.text[0]) {
    best = std::max(best, a.text.size() < b.text.size() ? shortening(a.text, b.text) : shortening(b.text, a.text));
  }
  return best;
}

[[gnu::flatten]] float best_for(const Word& word, std::span<const Word> phrase) {
  float best = 0;
  for (auto other = phrase.begin(); other != phrase.end() && best < 1; ++other)
    best = std::max(best, word_similarity(word, *other));
  return best;
}

bool are_opposed(const Word& a, const Word& b) {
  if (is_digits(a.text) && is_digits(b.text)) return a.stem != b.stem;
  return std::ranges::any_of(a.contrasts, [&](Contrast mine) {
    return std::ranges::any_of(b.contrasts,
                               [&](Contrast theirs) { return mine.set == theirs.set && mine.side != theirs.side; });
  });
}

Sides compare_sides(std::span<const Phrase* const> a, std::span<const Phrase* const> b) {
  const auto contrasts_in = [](std::span<const Phrase* const> phrases) {
    boost::container::small_vector<Contrast, 32> found;
    for (const Phrase* phrase : phrases) {
      for (const Word& word : *phrase) found.insert(found.end(), word.contrasts.begin(), word.contrasts.end());
    }
    return found;
  };
  boost::container::small_vector<std::pair<uint16_t, bool>, 16> meetings;
  const auto others = contrasts_in(b);
  for (const Contrast& mine : contrasts_in(a)) {
    for (const Contrast& theirs : others) {
      if (mine.set == theirs.set) meetings.emplace_back(mine.set, mine.side == theirs.side);
    }
  }
  std::ranges::sort(meetings);
  Sides sides;
  for (size_t i = 0; i < meetings.size(); ++i) {
    if (i + 1 == meetings.size() || meetings[i + 1].first != meetings[i].first) {
      ++(meetings[i].second ? sides.shared : sides.opposed);
    }
  }
  return sides;
}

}  // namespace mkb
