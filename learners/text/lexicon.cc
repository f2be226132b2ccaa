#include "learners/text/lexicon.h"

#include <algorithm>
#include <boost/crc.hpp>

#include "learners/text/tokens.h"

extern "C" const mkb::DictionaryEntry mkb_dictionary_begin[], mkb_dictionary_end[];
extern "C" const char mkb_abbreviations_begin[], mkb_abbreviations_end[], mkb_synonyms_begin[], mkb_synonyms_end[],
    mkb_related_begin[], mkb_related_end[], mkb_contrasts_begin[], mkb_contrasts_end[], mkb_translations_begin[],
    mkb_translations_end[], mkb_kinds_begin[], mkb_kinds_end[];

namespace mkb {
namespace {

const DictionaryEntry* find_entry(std::string_view root, std::string_view ending) {
  boost::crc_32_type checksum;
  checksum.process_bytes(root.data(), root.size());
  checksum.process_bytes(ending.data(), ending.size());
  const size_t last = mkb_dictionary_end - mkb_dictionary_begin - 1;
  for (size_t slot = checksum(); mkb_dictionary_begin[slot & last].key != 0; ++slot) {
    if (mkb_dictionary_begin[slot & last].key == checksum()) return &mkb_dictionary_begin[slot & last];
  }
  return nullptr;
}

std::vector<std::string_view> list_lines(const char* begin, const char* end) {
  auto lines = pieces_of({begin, end}, '\n');
  std::erase_if(lines, [](std::string_view line) { return line.starts_with('#'); });
  return lines;
}

std::pair<std::string_view, std::string_view> halves(std::string_view line, char separator) {
  const size_t at = line.find(separator);
  return {line.substr(0, at), line.substr(at + 1)};
}

uint64_t note_phrase(Lexicon& lexicon, std::string_view phrase) {
  uint64_t key = 0;
  for (const std::string_view word : pieces_of(phrase, ' ')) {
    lexicon.field_words.insert(word);
    key = extend_phrase(key, stem_of(word));
  }
  return key;
}

void read_groups(Lexicon& lexicon, const char* begin, const char* end, float strength) {
  for (const std::string_view line : list_lines(begin, end)) {
    for (const std::string_view phrase : pieces_of(line, ',')) {
      auto& senses = lexicon.senses[note_phrase(lexicon, phrase)];
      if (senses.empty() || senses.back().id != term_of(line)) senses.push_back({term_of(line), strength});
    }
  }
}

Lexicon read_lexicon() {
  Lexicon lexicon;
  for (const std::string_view line : list_lines(mkb_abbreviations_begin, mkb_abbreviations_end)) {
    const auto [forms, meanings] = halves(line, '=');
    const auto readings = pieces_of(meanings, '|');
    for (const std::string_view form : pieces_of(forms, ' ')) lexicon.abbreviations.emplace(form, readings);
    note_phrase(lexicon, readings.front());
  }
  for (const std::string_view line : list_lines(mkb_translations_begin, mkb_translations_end)) {
    const auto [english, forms] = halves(line, '=');
    for (const std::string_view form : pieces_of(forms, ' ')) lexicon.translations[form] = {english};
    note_phrase(lexicon, english);
  }
  read_groups(lexicon, mkb_synonyms_begin, mkb_synonyms_end, 0.85F);
  read_groups(lexicon, mkb_related_begin, mkb_related_end, 0.55F);
  Contrast contrast{};
  for (const std::string_view line : list_lines(mkb_contrasts_begin, mkb_contrasts_end)) {
    contrast = {static_cast<uint16_t>(contrast.set + 1), 0};
    for (const std::string_view side : pieces_of(line, '|')) {
      for (const std::string_view word : pieces_of(side, ',')) {
        lexicon.field_words.insert(word);
        lexicon.contrasts[stem_of(word)].push_back(contrast);
      }
      ++contrast.side;
    }
  }
  for (const std::string_view line : list_lines(mkb_kinds_begin, mkb_kinds_end)) {
    const auto [kind, values] = halves(line, ':');
    std::ranges::copy(pieces_of(values, ','), std::back_inserter(lexicon.kinds[kind]));
  }
  return lexicon;
}

}  // namespace

const DictionaryEntry* look_up(std::string_view word) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kEndings = {
      {{"", ""}, {"s", ""}, {"es", ""}, {"ies", "y"}, {"ed", ""}, {"ed", "e"}, {"ing", ""}, {"ing", "e"}}};
  for (const auto& [inflected, plain] : kEndings) {
    if (word.size() < inflected.size() + 3 || !word.ends_with(inflected)) continue;
    if (const auto* entry = find_entry(word.substr(0, word.size() - inflected.size()), plain)) return entry;
  }
  return nullptr;
}

const Lexicon& lexicon() {
  static const Lexicon kLexicon = read_lexicon();
  return kLexicon;
}

bool is_function_word(std::string_view word) {
  static const boost::unordered_flat_set<std::string_view> kWords = {
      "a",    "an",   "and", "are", "as",   "at",   "be",    "by",   "can",  "for", "from", "has",
      "have", "if",   "in",  "is",  "it",   "its",  "may",   "of",   "on",   "or",  "per",  "that",
      "the",  "this", "to",  "was", "were", "when", "which", "will", "with", "your"};
  return kWords.contains(word);
}

}  // namespace mkb
