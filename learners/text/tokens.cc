#include "learners/text/tokens.h"

#include <libstemmer.h>
#include <unicode/brkiter.h>
#include <unicode/normalizer2.h>
#include <unicode/translit.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/utf8.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>

#include "schema/text.h"

namespace mkb {
namespace {

enum class Sort { space, symbol, digit, lower, upper, unspaced };

Sort sort_of(UChar32 c) {
  if (c < 0x80) {
    if (c >= 'a' && c <= 'z') return Sort::lower;
    if (c >= 'A' && c <= 'Z') return Sort::upper;
    if (c >= '0' && c <= '9') return Sort::digit;
    return c <= ' ' || c == '_' ? Sort::space : Sort::symbol;
  }
  const uint32_t category = U_GET_GC_MASK(c);
  if (category & U_GC_N_MASK) return Sort::digit;
  if (category & (U_GC_Z_MASK | U_GC_C_MASK)) return Sort::space;
  if (!(category & (U_GC_L_MASK | U_GC_M_MASK))) return Sort::symbol;
  if (category & U_GC_LU_MASK) return Sort::upper;
  UErrorCode status = U_ZERO_ERROR;
  const bool prolonged_kana = c == 0x30FC;
  return prolonged_kana || uscript_breaksBetweenLetters(uscript_getScript(c, &status)) ? Sort::unspaced : Sort::lower;
}

icu::UnicodeString folded(std::string_view token) {
  UErrorCode status = U_ZERO_ERROR;
  return icu::Normalizer2::getNFKCCasefoldInstance(status)->normalize(icu::UnicodeString::fromUTF8(token), status);
}

std::string utf8_of(const icu::UnicodeString& text) {
  std::string bytes;
  return text.toUTF8String(bytes);
}

std::string plain_letters(std::string_view token) {
  UErrorCode status = U_ZERO_ERROR;
  icu::UnicodeString text = folded(token);
  const UScriptCode script = uscript_getScript(text.char32At(0), &status);
  if (script == USCRIPT_CYRILLIC || script == USCRIPT_GREEK) {
    // Slow to make, so there is one, and it is not safe to share without the lock.
    static const std::unique_ptr<icu::Transliterator> kToLatin(
        icu::Transliterator::createInstance("Cyrillic-Latin; Greek-Latin", UTRANS_FORWARD, status));
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    kToLatin->transliterate(text);
  } else if (script != USCRIPT_LATIN) {
    return utf8_of(text);
  }
  text = icu::Normalizer2::getNFDInstance(status)->normalize(text, status);
  icu::UnicodeString plain;
  for (int32_t i = 0; i < text.length(); ++i) {
    if (!(U_GET_GC_MASK(text[i]) & (U_GC_MN_MASK | U_GC_LM_MASK))) plain += text[i];
  }
  return utf8_of(plain);
}

void add_unspaced(std::string_view run, std::vector<std::string>& tokens) {
  UErrorCode status = U_ZERO_ERROR;
  thread_local const std::unique_ptr<icu::BreakIterator> kBreaks(
      icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
  const icu::UnicodeString text = folded(run);
  kBreaks->setText(text);
  for (int32_t from = kBreaks->first(), to = kBreaks->next(); to != icu::BreakIterator::DONE;
       from = to, to = kBreaks->next()) {
    tokens.push_back(utf8_of(text.tempSubStringBetween(from, to)));
  }
}

void add_run(std::string_view run, Sort sort, Symbols symbols, std::vector<std::string>& tokens) {
  if (run.empty() || sort == Sort::space || (sort == Sort::symbol && symbols == Symbols::drop)) return;
  if (sort == Sort::unspaced) return add_unspaced(run, tokens);
  const bool ascii = std::ranges::all_of(run, [](char c) { return (c & 0x80) == 0; });
  std::string token = ascii || sort == Sort::symbol ? ascii_lower(run) : plain_letters(run);
  if (!token.empty()) tokens.push_back(std::move(token));
}

// "IDs" is one word, though "XMLFile" is two.
bool is_plural_ending(std::string_view rest) {
  return rest[0] == 's' && (rest.size() == 1 || rest[1] < 'a' || rest[1] > 'z');
}

}  // namespace

uint64_t hash_text(std::string_view text, uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

std::vector<std::string> tokens_of(std::string_view text, Symbols symbols) {
  std::vector<std::string> tokens;
  size_t start = 0;
  size_t previous = 0;
  Sort last = Sort::space;
  for (size_t next = 0; next < text.size();) {
    const size_t at = next;
    UChar32 c = 0;
    U8_NEXT_OR_FFFD(text, next, text.size(), c);  // NOLINT(bugprone-*): ICU's macro
    const Sort sort = sort_of(c);
    size_t cut = sort != last || sort == Sort::symbol ? at : start;
    if (last == Sort::upper && sort == Sort::lower) cut = is_plural_ending(text.substr(at)) ? start : previous;
    if (cut > start) add_run(text.substr(start, cut - start), last, symbols, tokens);
    start = cut;
    previous = at;
    last = sort;
  }
  add_run(text.substr(start), last, symbols, tokens);
  return tokens;
}

Term stem_of(std::string_view token) {
  const uint64_t hash = hash_text(token);
  if (token.size() < 4 || token.back() < 'a') return static_cast<Term>(hash);
  thread_local std::array<std::pair<uint64_t, Term>, 4096> recent{};
  auto& [known, stem] = recent[hash % recent.size()];
  if (known != hash) {
    thread_local const std::unique_ptr<sb_stemmer, decltype(&sb_stemmer_delete)> kStemmer(
        sb_stemmer_new("english", "UTF_8"), sb_stemmer_delete);
    const sb_symbol* letters = sb_stemmer_stem(kStemmer.get(), reinterpret_cast<const sb_symbol*>(token.data()),
                                               static_cast<int>(token.size()));
    if (letters == nullptr) throw std::bad_alloc();
    stem = term_of({reinterpret_cast<const char*>(letters), static_cast<size_t>(sb_stemmer_length(kStemmer.get()))});
    known = hash;
  }
  return stem;
}

bool is_digits(std::string_view token) {
  return !token.empty() && std::ranges::all_of(token, [](char c) { return c >= '0' && c <= '9'; });
}

std::vector<std::string_view> pieces_of(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    std::string_view piece = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(text.size(), piece.size() + 1));
    piece = trimmed(piece);
    if (!piece.empty()) pieces.push_back(piece);
  }
  return pieces;
}

}  // namespace mkb
