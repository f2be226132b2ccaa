#include "learners/text/values.h"

#include <re2/set.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "learners/text/tokens.h"
#include "schema/text.h"

namespace mkb {
namespace {

struct KindOfValue {
  std::string_view plural;
  std::string_view words;    // in a name, they call for this kind
  std::string_view pattern;  // of the whole value, in lower case
  std::string_view list;     // in data/kinds.txt
  bool by_word = false;      // one listed word is enough
  bool strict = false;
};

#define MKB_MONTH "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
#define MKB_CLOCK "\\d{1,2}:\\d\\d(?::\\d\\d(?:\\.\\d+)?)? ?(?:[ap]\\.?m\\.?)?"
#define MKB_MONEY "(?:[$€£¥]|usd|eur|gbp|chf)"

constexpr std::array<KindOfValue, kKindCount> kKinds = {{
    {.plural = "e-mail addresses", .words = "email", .pattern = R"([^@ ]+@[^@ ]+\.[a-z]+)", .strict = true},
    {.plural = "web addresses",
     .words = "url link website homepage uri href",
     .pattern = R"((?:https?://|ftp://|www\.).+|\S+\.(?:com|org|net|html?|jpe?g|png|gif)(?:/\S*)?)",
     .strict = true},
    {.plural = "dates",
     .words = "date datetime timestamp birthday birthdate created updated modified",
     .pattern = R"((?:[a-z]{3,9},? )?(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d|\d{4})|)"
                R"((?:19|20)\d\d[01]\d[0-3]\d|(?:\d\d?(?:st|nd|rd|th|\.)?[- /]?)?)" MKB_MONTH
                R"([-, /]*(?:\d\d?(?:st|nd|rd|th)?,? )?\d{2,4})(?:[t, ].*)?)",
     .strict = true},
    {.plural = "phone numbers",
     .words = "phone telephone fax mobile",
     .pattern =
         R"((?:\+\d[\d ().-]{7,}|(?:1[- ])?\(?\d{3}[-)./ ]+\d{3}[-. ]\d{4}|\(?0\d{1,4}[-) /]+\d[\d -]{5,}).{0,12})",
     .strict = true},
    {.plural = "amounts of money",
     .words = "price cost amount fee salary balance revenue total debit credit",
     .pattern = "[-+(]?" MKB_MONEY R"( ?-?\d[\d., ]*[km)]?|-?\d[\d., ]*)" MKB_MONEY R"(|[-+]?\d[\d.,]*[.,]\d\d)"},
    {.plural = "times of day", .words = "time hour", .pattern = "(?:.*[t ])?" MKB_CLOCK "(?:z| ?[-+].*)?"},
    {.plural = "percentages", .words = "percent percentage rate", .pattern = R"([-+]?[\d.,]+ ?%)"},
    {.plural = "years", .words = "year founded", .pattern = R"((?:1[5-9]|20)\d\d(?:\.0)?)", .strict = true},
    {.plural = "postal codes",
     .words = "zip postcode postal zipcode",
     .pattern = R"(\d{5}(?:-\d{3,4})?|[a-z]{1,2}\d[a-z\d]? ?\d[a-z][a-z\d]|\d{4} ?[a-z]{2})"},
    {.plural = "countries", .words = "country nation nationality", .list = "country"},
    {.plural = "genders", .words = "gender sex", .list = "gender", .strict = true},
    {.plural = "yes and no", .words = "is has flag indicator enabled verified", .list = "boolean"},
    {.plural = "states", .words = "state province region", .list = "state"},
    {.plural = "cities", .words = "city town capital location place", .list = "city"},
    {.plural = "currencies", .words = "currency", .list = "currency", .strict = true},
    {.plural = "languages", .words = "language", .list = "language"},
    {.plural = "months", .words = "month", .list = "month"},
    {.plural = "days of the week", .words = "day weekday", .list = "weekday"},
    {.plural = "colours", .words = "color", .list = "color"},
    {.plural = "people's names",
     .words = "name person author artist contact agent director owner customer",
     .list = "first name",
     .by_word = true},
    {.plural = "street addresses", .words = "address street", .list = "street", .by_word = true},
    {.plural = "companies",
     .words = "company firm organization publisher vendor supplier",
     .list = "company",
     .by_word = true},
    {.plural = "codes",
     .words = "identifier code key reference number sku",
     .pattern = R"([a-z]{1,6}[-_./]?\d[\da-z._/-]*|\d+[-_/a-z][\da-z._/-]*\d|\d{5,}|[\da-f-]{32,36})"},
    {.plural = "free text",
     .words = "description comment note remark summary text biography memo",
     .pattern = R"((?s)(?:\S+\s+){8}.*)"},
}};

#undef MKB_MONTH
#undef MKB_CLOCK
#undef MKB_MONEY

struct KindTables {
  RE2::Set patterns{RE2::DefaultOptions, RE2::ANCHOR_BOTH};
  std::vector<Kinds> pattern_kinds;
  Lexicon::Map<std::string_view, Kinds> values, words;
  Lexicon::Map<Term, Kinds> names;
  Kinds strict = 0;

  KindTables() {
    for (size_t i = 0; i < kKinds.size(); ++i) {
      const KindOfValue& kind = kKinds[i];
      const Kinds bit = Kinds{1} << i;
      strict |= kind.strict ? bit : 0;
      for (const std::string_view word : pieces_of(kind.words, ' ')) names[stem_of(word)] |= bit;
      if (kind.list.empty()) {
        patterns.Add(kind.pattern, nullptr);
        pattern_kinds.push_back(bit);
        continue;
      }
      for (const std::string_view value : lexicon().kinds.at(kind.list)) {
        (kind.by_word ? words : values)[value] |= bit;
      }
    }
    patterns.Compile();
  }
};

const KindTables& kind_tables() {
  static const KindTables kTables;
  return kTables;
}

template <class Map, class Key>
Kinds kinds_at(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? 0 : found->second;
}

}  // namespace

std::string_view kind_name(size_t kind) { return kKinds.at(kind).plural; }

Kinds strict_kinds() { return kind_tables().strict; }

Kinds exclusive_kinds(Kinds kinds) {
  constexpr auto kind = [](std::string_view plural) {
    return Kinds{1} << (std::ranges::find(kKinds, plural, &KindOfValue::plural) - kKinds.begin());
  };
  constexpr Kinds kDates = kind("dates") | kind("years");
  constexpr Kinds kFlags = kind("yes and no");
  return (kinds | ((kinds & kDates) != 0 ? kDates : 0)) & (strict_kinds() | kFlags);
}

Kinds kinds_of_value(std::string_view value) {
  const KindTables& tables = kind_tables();
  const std::string text = ascii_lower(clipped(value, 120));
  Kinds kinds = 0;
  if (text.size() < 60 && !number_in(text)) {
    std::string plain;
    for (const std::string& word : tokens_of(text)) {
      (plain += plain.empty() ? "" : " ") += word;
      if (text.size() > 2) kinds |= kinds_at(tables.words, std::string_view(word));
    }
    kinds |= kinds_at(tables.values, std::string_view(plain));
  }
  thread_local std::vector<int> matched;
  tables.patterns.Match(text, &matched);
  for (const int pattern : matched) kinds |= tables.pattern_kinds[pattern];
  return kinds;
}

Kinds kinds_of_name(const Phrase& name) {
  Kinds kinds = 0;
  for (const Word& word : name) kinds |= kinds_at(kind_tables().names, word.stem);
  return kinds;
}

std::optional<double> number_in(std::string_view value) {
  if (value.size() > 32) return {};
  for (const std::string_view mark : {"+", "$", "€", "£", "%", " "}) {
    if (value.starts_with(mark)) value.remove_prefix(mark.size());
    if (value.ends_with(mark)) value.remove_suffix(mark.size());
  }
  std::string digits(value);
  if (const size_t comma = digits.rfind(','); comma != std::string::npos) {
    const size_t point = digits.rfind('.');
    const bool decimal_comma =
        point == std::string::npos ? digits.size() - comma != 4 || digits.starts_with("0,") : point < comma;
    std::erase(digits, decimal_comma ? '.' : ',');
    std::ranges::replace(digits, ',', '.');
  }
  double number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc() || end != digits.data() + digits.size() || !std::isfinite(number)) return {};
  return number;
}

bool is_blank(std::string_view value) {
  static constexpr std::array<std::string_view, 9> kBlanks = {"", "na", "n/a", "nan", "null", "-", "--", "?", "\\n"};
  return value.size() < 5 && std::ranges::find(kBlanks, ascii_lower(value)) != kBlanks.end();
}

std::string shape_of(std::string_view value, bool coarse) {
  std::string shape;
  for (const char c : value) {
    char mark = c;
    if (c >= '0' && c <= '9') mark = '9';
    if ((c >= 'a' && c <= 'z') || (c & 0x80) != 0) mark = 'a';
    if (c >= 'A' && c <= 'Z') mark = coarse ? 'a' : 'A';
    if (coarse && mark == 'a' && shape.ends_with("a ")) shape.pop_back();
    if (!shape.ends_with(mark) || (mark == '9' && !coarse)) shape += mark;
    if (shape.size() == (coarse ? 10 : 16)) break;
  }
  return shape;
}

}  // namespace mkb
