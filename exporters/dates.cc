#include "exporters/dates.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>
#include <map>
#include <utility>
#include <vector>

#include "exporters/sql.h"
#include "schema/text.h"

namespace mkb {
namespace {

constexpr std::string_view kDateFields = "YymbBdHIMSp";
constexpr std::array<std::string_view, 12> kMonthNames = {"January",   "February", "March",    "April",
                                                          "May",       "June",     "July",     "August",
                                                          "September", "October",  "November", "December"};

// A field's letter, or else literal text.
struct DatePart {
  char field = 0;
  std::string text;

  bool is_word() const { return field == 'b' || field == 'B' || field == 'p'; }
  int width() const { return field == 'Y' ? 4 : 2; }
};

void add_date_parts(std::string_view pattern, std::vector<DatePart>& parts) {
  for (size_t i = 0; i < pattern.size(); ++i) {
    const bool escaped = pattern[i] == '%';
    if (escaped) ++i;
    const char field = i < pattern.size() && pattern[i] != '\0' ? pattern[i] : '?';
    if (!escaped || field == '%') {
      if (parts.empty() || parts.back().field != 0) parts.emplace_back();
      parts.back().text += pattern[i];
    } else if (field == 'F' || field == 'T') {
      add_date_parts(field == 'F' ? "%Y-%m-%d" : "%H:%M:%S", parts);
    } else {
      parts.push_back({field});
    }
  }
}

std::vector<DatePart> date_parts(std::string_view pattern) {
  std::vector<DatePart> parts;
  add_date_parts(pattern, parts);
  return parts;
}

bool has_field(const std::vector<DatePart>& parts, std::string_view fields) {
  return std::ranges::any_of(parts, [&](const DatePart& part) { return fields.find(part.field) != std::string::npos; });
}

// Cuts the text into one piece for each field, and checks what lies between them.
struct DateCuts {
  std::map<char, std::string> pieces;
  std::vector<std::string> checks;
};

DateCuts cut_date(const std::string& value, const std::vector<DatePart>& parts) {
  DateCuts cuts;
  std::string rest = fmt::format("lower(trim({}))", value);
  for (size_t i = 0; i < parts.size(); ++i) {
    const DatePart& part = parts[i];
    if (part.field == 0) {
      // As for strptime, a space stands for any number of them.
      bool spaced = false;
      for (const std::string_view word : split(part.text, ' ')) {
        if (std::exchange(spaced, true)) rest = fmt::format("ltrim({})", rest);
        if (word.empty()) continue;
        const std::string text = sql_text(ascii_lower(word));
        cuts.checks.push_back(fmt::format("substr({0}, 1, length({1})) = {1}", rest, text));
        rest = fmt::format("substr({}, length({}) + 1)", rest, text);
      }
      continue;
    }
    const bool abuts = i + 1 < parts.size() && parts[i + 1].field != 0 && !part.is_word() && !parts[i + 1].is_word();
    const std::string after =
        abuts ? fmt::format("substr({}, {})", rest, part.width() + 1)
              : fmt::format("ltrim({}, '{}')", rest, part.is_word() ? "abcdefghijlmnoprstuvy" : "0123456789");
    cuts.pieces[part.field] = fmt::format("substr({0}, 1, length({0}) - length({1}))", rest, after);
    rest = after;
  }
  cuts.checks.push_back(rest + " = ''");
  return cuts;
}

// The number that each piece stands for, or NULL, under the names yr, mo, dy, hr, mi and se.
std::string date_numbers(const DateCuts& cuts) {
  const auto has = [&](char field) { return cuts.pieces.contains(field); };
  const auto number = [&](char field, std::string_view otherwise) {
    if (!has(field)) return std::string(otherwise);
    return fmt::format(
        "CASE WHEN length({0}) BETWEEN {1} AND {2} AND ltrim({0}, '0123456789') = '' THEN CAST({0} AS INTEGER) END",
        fmt::format("p{}", kDateFields.find(field)), field == 'Y' ? 4 : 1, field == 'Y' ? 4 : 2);
  };
  std::string month = number('m', "1");
  if (has('b') || has('B')) {
    const size_t piece = kDateFields.find(has('b') ? 'b' : 'B');
    month = "CASE";
    for (size_t i = 0; i < kMonthNames.size(); ++i) {
      const std::string name = ascii_lower(kMonthNames.at(i));
      month += fmt::format(" WHEN p{} IN ('{}', '{}') THEN {}", piece, name.substr(0, 3), name, i + 1);
    }
    month += " END";
  }
  const std::string hour =
      has('I')
          ? fmt::format(
                "CASE WHEN {0} BETWEEN 1 AND 12 THEN {0} % 12 END + CASE p{1} WHEN 'am' THEN 0 WHEN 'pm' THEN 12 END",
                number('I', ""), kDateFields.find('p'))
          : number('H', "0");
  // POSIX reads the years 69 to 99 as 1969 to 1999.
  const std::string year = has('y') ? fmt::format("({} + 31) % 100 + 1969", number('y', "")) : number('Y', "2000");
  return fmt::format(
      "{} AS yr,\n        {} AS mo,\n        {} AS dy,\n        {} AS hr,\n        {} AS mi,\n        {} AS se", year,
      month, number('d', "1"), hour, number('M', "0"), number('S', "0"));
}

std::string written_date_part(const DatePart& part) {
  static const std::map<char, std::string_view> kNumbers = {
      {'y', "yr % 100"}, {'m', "mo"}, {'d', "dy"}, {'H', "hr"}, {'I', "(hr + 11) % 12 + 1"}, {'M', "mi"}, {'S', "se"}};
  if (part.field == 0) return sql_text(part.text);
  if (part.field == 'Y') return "CAST(yr AS TEXT)";
  if (part.field == 'p') return "CASE WHEN hr < 12 THEN 'AM' ELSE 'PM' END";
  if (!part.is_word()) return fmt::format("substr(CAST(100 + {} AS TEXT), 2)", kNumbers.at(part.field));
  std::string name = "CASE mo";
  for (size_t i = 0; i < kMonthNames.size(); ++i) {
    name += fmt::format(" WHEN {} THEN '{}'", i + 1, kMonthNames.at(i).substr(0, part.field == 'b' ? 3 : SIZE_MAX));
  }
  return name + " END";
}

}  // namespace

std::string date_rule_fault(const Rule& rule) {
  constexpr size_t kLongestPattern = 64;
  for (const std::string& pattern : {rule.from, rule.to}) {
    if (pattern.empty() || pattern.size() > kLongestPattern) return "needs two patterns of 1 to 64 characters";
    for (const DatePart& part : date_parts(pattern)) {
      if (part.field != 0 && kDateFields.find(part.field) == std::string_view::npos) {
        return fmt::format("has the pattern \"{}\": use only %Y %y %m %b %B %d %H %I %M %S %p %F and %T", pattern);
      }
    }
  }
  const std::vector<DatePart> from = date_parts(rule.from);
  if (has_field(from, "I") != has_field(from, "p")) return "reads one of %I and %p: use both, or %H";
  for (const std::string_view fields : {"Yy", "mbB"}) {
    if (has_field(date_parts(rule.to), fields) && !has_field(from, fields)) {
      return "writes a year or a month that it does not read: correct its patterns";
    }
  }
  return "";
}

std::optional<std::string> reformat_date(const std::string& value, const Rule& rule) {
  namespace chrono = std::chrono;
  std::tm time{.tm_mday = 1, .tm_year = 100};
  const char* end = ::strptime(value.c_str(), rule.from.c_str(), &time);
  const chrono::year_month_day day = chrono::year(time.tm_year + 1900) / (time.tm_mon + 1) / time.tm_mday;
  // %Y would take the "24" of "1/2/24" for a year of the first century.
  if (end == nullptr || !trimmed(end).empty() || !day.ok() || day.year() < chrono::year(1000)) return std::nullopt;
  std::array<char, 512> buffer{};
  return std::string(buffer.data(), std::strftime(buffer.data(), buffer.size(), rule.to.c_str(), &time));
}

std::string reformat_date_sql(const std::string& value, const Rule& rule) {
  const DateCuts cuts = cut_date("v", date_parts(rule.from));
  std::string pieces;
  for (const auto& [field, piece] : cuts.pieces)
    pieces += fmt::format(",\n          {} AS p{}", piece, kDateFields.find(field));
  std::vector<std::string> written;
  for (const DatePart& part : date_parts(rule.to)) written.push_back(written_date_part(part));
  return fmt::format(R"((
    SELECT CASE WHEN fits AND yr >= 1000 AND mo BETWEEN 1 AND 12 AND hr < 24 AND mi < 60 AND se < 62 AND dy BETWEEN 1 AND
        CASE WHEN mo IN (4, 6, 9, 11) THEN 30 WHEN mo <> 2 THEN 31
          WHEN yr % 4 = 0 AND (yr % 100 <> 0 OR yr % 400 = 0) THEN 29 ELSE 28 END
      THEN {}
      ELSE v END
    FROM (
      SELECT v, fits,
        {}
      FROM (
        SELECT v,
          ({}) AS fits{}
        FROM (SELECT {} AS v) AS given
      ) AS pieces
    ) AS numbers
  ))",
                     fmt::join(written, " || "), date_numbers(cuts), fmt::join(cuts.checks, "\n            AND "),
                     pieces, value);
}

}  // namespace mkb
