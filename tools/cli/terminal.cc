#include "tools/cli/terminal.h"

#include <fmt/format.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "tools/cli/command.h"

namespace mkb::cli {
namespace {

// Calls visit(code point, its bytes). The code point of malformed bytes is negative.
void for_each_character(std::string_view text, const auto& visit) {
  for (size_t end = 0; end < text.size();) {
    const size_t start = end;
    UChar32 code = 0;
    U8_NEXT(text.data(), end, text.size(), code);
    visit(code, text.substr(start, end - start));
  }
}

// The escapes are JSON's, so JSON keeps its meaning.
std::string printable(std::string_view text, bool keep_layout = false) {
  std::string shown;
  for_each_character(text, [&](UChar32 code, std::string_view bytes) {
    const bool layout =
        code == '\n' || code == '\t' || (code == '\r' && bytes.end() != text.end() && *bytes.end() == '\n');
    if (code < 0) {
      shown += "\uFFFD";
    } else if ((u_charType(code) == U_CONTROL_CHAR && !(keep_layout && layout)) ||
               u_hasBinaryProperty(code, UCHAR_BIDI_CONTROL)) {
      shown += fmt::format("\\u{:04x}", code);
    } else {
      shown += bytes;
    }
  });
  return shown;
}

size_t character_width(UChar32 code) {
  if ((U_GET_GC_MASK(code) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0) return 0;
  const int width = u_getIntPropertyValue(code, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

size_t screen_width(std::string_view text) {
  size_t width = 0;
  for_each_character(text, [&](UChar32 code, std::string_view) { width += character_width(code); });
  return width;
}

bool is_screen(int descriptor) { return isatty(descriptor) != 0 && environment("TERM") != "dumb"; }

}  // namespace

void say(std::string_view line) { std::cout << printable(line) << '\n'; }

void tell(std::string_view line) { std::cerr << printable(line) + '\n'; }

void emit(std::string_view text) { std::cout << (isatty(STDOUT_FILENO) != 0 ? printable(text, true) : text); }

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void print_table(const Row& heading, std::vector<Row> rows) {
  std::vector<size_t> widths(heading.size());
  for (Row& row : rows) {
    row.resize(heading.size());
    for (size_t i = 0; i < row.size(); ++i) {
      row[i].text = printable(row[i].text);
      if (!row[i].text.empty())
        widths[i] = std::max({widths[i], screen_width(row[i].text), screen_width(heading[i].text)});
    }
  }
  if (rows.empty()) return;
  Row& top = *rows.emplace(rows.begin());
  for (const Cell& cell : heading) top.emplace_back(cell.text, Colour::bold);

  const bool coloured = is_screen(STDOUT_FILENO) && environment("NO_COLOR").empty();
  for (const Row& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0) continue;
      const auto& [text, colour] = row[i];
      const bool styled = coloured && colour != Colour::plain && !text.empty();
      line += styled ? fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text) : text;
      line.append(widths[i] - screen_width(text) + 2, ' ');
    }
    std::cout << line.erase(line.find_last_not_of(' ') + 1) << '\n';
  }
}

std::string shortened(std::string_view text, size_t width) {
  std::string whole = printable(text);
  if (screen_width(whole) <= width) return whole;
  std::string start;
  size_t used = 0;
  for_each_character(whole, [&](UChar32 code, std::string_view bytes) {
    used += character_width(code);
    if (used < width) start += bytes;
  });
  return start + "…";
}

ProgressBar::~ProgressBar() {
  if (percent_ >= 0) std::cerr << "\r\x1b[K";
}

void ProgressBar::show(double share) {
  constexpr int kLength = 30;
  static const bool on_screen = is_screen(STDERR_FILENO);
  const int percent = std::clamp(static_cast<int>(100 * share), 0, 100);
  if (percent == percent_ || !on_screen) return;
  percent_ = percent;
  std::cerr << fmt::format("\r{} [{:<{}}] {:3}%", label_, std::string(percent * kLength / 100, '#'), kLength, percent);
}

}  // namespace mkb::cli
