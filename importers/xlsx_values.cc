#include "importers/xlsx_values.h"

#include <fmt/core.h>

#include <charconv>
#include <chrono>
#include <cmath>

#include "schema/text.h"

namespace mkb {
namespace {

std::string date_as_typed(double serial, NumberFormat format, bool from_1904) {
  namespace chrono = std::chrono;
  constexpr int64_t kDay = 86'400;
  const int64_t seconds = std::llround(serial * kDay);
  const int64_t of_day = format.elapsed ? seconds : seconds % kDay;
  std::string time = fmt::format("{:02}:{:02}:{:02}", of_day / 3600, of_day / 60 % 60, of_day % 60);
  if (format.elapsed || (!format.date && seconds < kDay)) return time;
  // The 1900 system counts a 29 February 1900, which there never was.
  const chrono::sys_days epoch =
      from_1904 ? chrono::year(1904) / 1 / 1 : chrono::year(1899) / 12 / (serial < 60 ? 31 : 30);
  const chrono::year_month_day day(epoch + chrono::days(seconds / kDay));
  const std::string date = fmt::format("{:04}-{:02}-{:02}", static_cast<int>(day.year()),
                                       static_cast<unsigned>(day.month()), static_cast<unsigned>(day.day()));
  return of_day == 0 ? date : date + 'T' + time;
}

}  // namespace

NumberFormat built_in_number_format(size_t id) {
  const auto within = [id](size_t first, size_t last) { return id >= first && id <= last; };
  return {.date = within(14, 17) || id == 22 || within(27, 31) || id == 36 || within(50, 58),
          .time = within(18, 22) || within(32, 35) || within(45, 47),
          .elapsed = id == 46};
}

NumberFormat number_format(std::string_view code) {
  NumberFormat format;
  std::string tokens;  // of the first section, without literal text, colours and locales
  for (size_t i = 0; i < code.size() && code[i] != ';'; ++i) {
    if (code[i] == '"' || code[i] == '[') {
      const size_t end = std::min(code.find(code[i] == '"' ? '"' : ']', i + 1), code.size());
      const std::string inside = ascii_lower(code.substr(i + 1, end - i - 1));
      if (code[i] == '[' && !inside.empty() && inside.find_first_not_of("hms") == std::string::npos)
        format.elapsed = true;
      i = end;
    } else if (code[i] == '\\' || code[i] == '_' || code[i] == '*') {
      ++i;
    } else {
      tokens += code[i];
    }
  }
  tokens = ascii_lower(tokens);
  const auto has = [&](const char* letters) { return tokens.find_first_of(letters) != std::string::npos; };
  format.time = format.elapsed || has("hs");
  format.date = has("yd") || (has("m") && !format.time);
  std::erase(tokens, '-');  // as in 00000-0000
  if (tokens.find_first_not_of('0') == std::string::npos && tokens.size() <= 32) format.digits = tokens.size();
  return format;
}

std::string number_as_typed(std::string_view stored, NumberFormat format, bool from_1904) {
  constexpr double kYear10000 = 2'958'466;
  constexpr size_t kShownDigits = 15;
  if (stored.ends_with(".0")) stored.remove_suffix(2);
  const bool whole = stored.find_first_not_of("0123456789") == std::string_view::npos;
  double number = 0;
  if (stored.empty() || std::from_chars(stored.begin(), stored.end(), number).ptr != stored.end()) {
    return std::string(stored);
  }
  if ((format.date || format.time) && number >= 0 && number < kYear10000)
    return date_as_typed(number, format, from_1904);
  if (whole) return std::string(format.digits - std::min(format.digits, stored.size()), '0').append(stored);
  // 0.1 is stored as 0.10000000000000001, and 0.05 as 5.0000000000000003E-2.
  if (stored.size() <= kShownDigits && stored.find_first_of("eE") == std::string_view::npos) return std::string(stored);
  return fmt::format("{:.15g}", number);
}

std::string without_workbook_escapes(std::string text) {
  for (size_t at = text.find("_x00"); at != std::string::npos && at + 7 <= text.size();
       at = text.find("_x00", at + 1)) {
    unsigned code = 0;
    const char* end = std::from_chars(&text[at + 4], &text[at + 6], code, 16).ptr;
    if (end == &text[at + 6] && *end == '_' && code < 0x80) text.replace(at, 7, 1, static_cast<char>(code));
  }
  return text;
}

}  // namespace mkb
