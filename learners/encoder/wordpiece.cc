#include "learners/encoder/wordpiece.h"

#include <fmt/core.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "schema/error.h"

namespace mkb {
namespace {

constexpr int kMaxWordCharacters = 100;  // a longer word is unknown

bool is_dropped(UChar32 c) {
  if (c == '\t' || c == '\n' || c == '\r') return false;
  return c == 0xFFFD || (U_GET_GC_MASK(c) & (U_GC_CC_MASK | U_GC_CF_MASK | U_GC_CO_MASK)) != 0;
}

bool is_punctuation(UChar32 c) { return c < 0x80 ? !u_isalnum(c) : u_ispunct(c); }

// BERT's own list, which is not quite Unicode's.
bool is_ideograph(UChar32 c) {
  constexpr std::pair<UChar32, UChar32> kRanges[] = {{0x3400, 0x4DBF},   {0x4E00, 0x9FFF},   {0xF900, 0xFAFF},
                                                     {0x20000, 0x2A6DF}, {0x2A700, 0x2CEAF}, {0x2F800, 0x2FA1F}};
  return std::ranges::any_of(kRanges, [c](auto range) { return c >= range.first && c <= range.second; });
}

}  // namespace

WordPiece::WordPiece(std::string vocabulary, Options options) : vocabulary_(std::move(vocabulary)), options_(options) {
  starts_.reserve(std::ranges::count(vocabulary_, '\n'));
  for (std::string_view rest = vocabulary_; !rest.empty(); ++size_) {
    std::string_view piece = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(piece.size() + 1, rest.size()));
    if (piece.ends_with('\r')) piece.remove_suffix(1);
    (piece.starts_with("##") ? continuations_[piece.substr(2)] : starts_[piece]) = size_;
  }
  const auto special = [this](std::string_view piece) {
    if (!starts_.contains(piece)) throw Error(Fault::invalid, fmt::format("vocab.txt lacks {}", piece));
    return starts_.at(piece);
  };
  begin_ = special("[CLS]");
  end_ = special("[SEP]");
  unknown_ = special("[UNK]");
}

// Takes the longest piece each time. A word that cannot be spelt so is unknown as a whole.
void WordPiece::add_pieces(std::string_view word, std::vector<int>& tokens) const {
  const size_t before = tokens.size();
  bool known = std::ranges::count_if(word, [](char byte) { return !U8_IS_TRAIL(byte); }) <= kMaxWordCharacters;
  for (const auto* pieces = &starts_; known && !word.empty(); pieces = &continuations_) {
    std::string_view piece = word;
    while (!piece.empty() && !pieces->contains(piece)) piece.remove_suffix(1);
    known = !piece.empty();
    if (known) tokens.push_back(pieces->at(piece));
    word.remove_prefix(piece.size());
  }
  if (known) return;
  tokens.resize(before);
  tokens.push_back(unknown_);
}

std::vector<int> WordPiece::tokens(std::string_view text, size_t max_tokens) const {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2& nfd = *icu::Normalizer2::getNFDInstance(status);
  std::vector<int> tokens = {begin_};
  std::string word;
  const auto end_word = [&] {
    add_pieces(word, tokens);
    word.clear();
  };
  const auto add = [&](UChar32 c) {
    if (options_.strip_accents && u_charType(c) == U_NON_SPACING_MARK) return;
    if (u_isUWhiteSpace(c)) return end_word();
    const bool alone = is_punctuation(c) || (options_.split_ideographs && is_ideograph(c));
    if (alone) end_word();
    icu::UnicodeString(options_.lower_case ? u_tolower(c) : c).toUTF8String(word);
    if (alone) end_word();
  };

  icu::UnicodeString parts;
  for (size_t at = 0; at < text.size() && tokens.size() < max_tokens;) {
    UChar32 c = 0;
    U8_NEXT_OR_FFFD(text.data(), at, text.size(), c);
    if (is_dropped(c)) continue;
    if (options_.strip_accents && nfd.getDecomposition(c, parts)) {
      for (int i = 0; i < parts.length(); i = parts.moveIndex32(i, 1)) add(parts.char32At(i));
    } else {
      add(c);
    }
  }
  end_word();
  tokens.resize(std::min(tokens.size(), max_tokens - 1));
  tokens.push_back(end_);
  return tokens;
}

}  // namespace mkb
