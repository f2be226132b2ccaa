#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "importers/languages/sql_tokens.h"
#include "importers/text.h"
#include "schema/error.h"

namespace mkb {
namespace {

bool is_sql_digit(char c) { return c >= '0' && c <= '9'; }
bool is_sql_letter(char c) { return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || (c & 0x80) != 0; }
bool is_sql_blank(char c) { return static_cast<unsigned char>(c) <= ' '; }

constexpr size_t kLongestName = 300;

}  // namespace

SqlHabits guess_habits(std::string_view script) {
  // The first sign decides, because later ones may be in the data.
  static const RE2 kEscaping(R"((?im)(`|/\*!|\bengine\s*=|auto_increment|mysql|mariadb|snowflake|\bint64\b|struct\s*<|)"
                             R"(options\s*\(\s*description|_ntz\b|\bvariant\b|or\s+replace\s+(?:transient\s+)?table\b|)"
                             R"(standard_conforming_strings = off)|\bpragma\b|standard_conforming_strings|varchar2|)"
                             R"(begin transaction|\[dbo\])",
                             RE2::Latin1);
  static const RE2 kBigQuery(R"((?i)\bint64\b|struct\s*<|options\s*\(\s*description)", RE2::Latin1);
  static const RE2 kGo(R"((?im)^[ \t]*go[ \t;\r]*$)", RE2::Latin1);
  static const RE2 kSlash(R"((?m);\s*^[ \t]*/[ \t\r]*$)", RE2::Latin1);
  constexpr size_t kStartBytes = size_t{1} << 20;
  const std::string_view start = script.substr(0, kStartBytes);
  std::string sign;
  RE2::PartialMatch(start, kEscaping, &sign);
  const bool postgres = start.substr(0, kLongestName).find("PostgreSQL database") != std::string::npos;
  const bool go = !postgres && RE2::PartialMatch(start, kGo);
  const bool slash = !postgres && RE2::PartialMatch(start, kSlash);
  const bool backslashes = !sign.empty() && !go && !slash;
  return {.backslashes = backslashes,
          .triple_quotes = backslashes && RE2::PartialMatch(start, kBigQuery),
          .nested_comments = go || postgres,
          .go_batches = go,
          .slash_batches = slash};
}

const SqlToken& SqlScanner::peek() {
  if (peeked_) return *peeked_;
  skip_blanks();
  SqlToken token = scan();
  token.starts_line = std::exchange(at_line_start_, false);
  at_ += token.text.size();
  after_array_ = token.is("array");
  size_t remark = at_;
  while (at(remark) == ' ' || at(remark) == '\t' || (at(remark) == ',' && remark == at_)) ++remark;
  if (has(remark, "--")) token.remark = script_.substr(remark + 2, script_.find_first_of("\r\n", remark) - remark - 2);
  return *(peeked_ = token);
}

SqlToken SqlScanner::next() {
  peek();
  return *std::exchange(peeked_, std::nullopt);
}

std::optional<std::string_view> SqlScanner::line() {
  if (peeked_) at_ = std::exchange(peeked_, std::nullopt)->text.data() - script_.data();
  if (at_ == script_.size()) return std::nullopt;
  std::string_view text = script_.substr(at_, script_.find('\n', at_) - at_);
  at_ = std::min(script_.size(), at_ + text.size() + 1);
  at_line_start_ = true;
  if (text.ends_with('\r')) text.remove_suffix(1);
  return text;
}

std::string SqlScanner::at_line(std::string_view place, std::string_view complaint) const {
  return fmt::format("Line {}: {}", line_at(script_, place.data() - script_.data()), complaint);
}

void SqlScanner::fail(std::string_view place, std::string_view complaint) const {
  throw Error(Fault::invalid, at_line(place, complaint));
}

bool SqlScanner::ends_line(size_t offset) const {
  offset = std::min(script_.size(), script_.find_first_not_of(" \t\r;0123456789", offset));
  return offset == script_.size() || at(offset) == '\n' || has(offset, "--");
}

void SqlScanner::skip_blanks() {
  while (at_ < script_.size() && !at_delimiter(at_)) {
    const char c = script_[at_];
    // Elsewhere # starts the name of a temporary table, or is an operator.
    const bool hash =
        c == '#' && at(at_ + 1) != '>' && (habits_.backslashes || at_line_start_ || is_sql_blank(at(at_ + 1)));
    if (is_sql_blank(c)) {
      at_line_start_ |= c == '\n' || c == '\r';
      ++at_;
    } else if (has(at_, "\u00A0") || has(at_, "\uFEFF")) {
      at_ += c == '\xC2' ? 2 : 3;
    } else if (hash || has(at_, "--") || has(at_, "//")) {
      at_ = std::min(script_.size(), script_.find_first_of("\r\n", at_));
    } else if (has(at_, "/*")) {
      skip_block_comment();
    } else {
      return;
    }
  }
}

void SqlScanner::skip_block_comment() {
  const size_t start = at_;
  at_ += 2;
  for (size_t depth = 1; depth > 0;) {
    if (at_ >= script_.size())
      fail(script_.substr(start),
           "this comment never closes. End it with */, or upload the file again if it was cut short.");
    const bool opens = habits_.nested_comments && has(at_, "/*");
    const bool closes = has(at_, "*/");
    depth = depth + (opens ? 1 : 0) - (closes ? 1 : 0);
    at_ += opens || closes ? 2 : 1;
  }
}

// A word may hold the placeholders of templates: ${schema}, $(schema), {{ schema }}, @schema and &schema.
size_t SqlScanner::word_end(size_t offset) const {
  while (offset < script_.size() && !at_delimiter(offset) && !has(offset, "\u00A0")) {
    const char c = script_[offset];
    const std::string_view closer = has(offset, "${") ? "}" : has(offset, "$(") ? ")" : has(offset, "{{") ? "}}" : "";
    const size_t close = closer.empty() ? std::string::npos : script_.substr(offset, kLongestName).find(closer);
    if (close != std::string::npos) {
      offset += close + closer.size();
    } else if (is_sql_letter(c) || is_sql_digit(c) || c == '$' || c == '@' || (c == '#' && !habits_.backslashes) ||
               (c == '&' && offset == at_ && is_sql_letter(at(offset + 1)))) {
      ++offset;
    } else {
      break;
    }
  }
  return offset;
}

// [Order Details] is a name. The brackets of text[], int[3] and ARRAY['a'] are not.
bool SqlScanner::is_bracketed_name() const {
  const std::string_view ahead = script_.substr(at_ + 1, kLongestName);
  const size_t close = ahead.find_first_of("]\n");
  if (after_array_ || habits_.triple_quotes || close == 0 || close == std::string::npos || ahead[close] != ']')
    return false;
  const bool attached =
      at_ > 0 && (is_sql_letter(at(at_ - 1)) || is_sql_digit(at(at_ - 1)) || at(at_ - 1) == ')' || at(at_ - 1) == ']');
  const bool subscript = attached && ahead.find_first_not_of("0123456789") == close;
  return ahead[0] != '\'' && ahead[0] != '[' && !subscript;
}

SqlToken SqlScanner::cut(SqlToken::Kind kind, size_t end) const {
  const std::string_view text = script_.substr(at_, end - at_);
  return {.kind = kind, .text = text, .content = text};
}

SqlToken SqlScanner::quoted(SqlToken::Kind kind, size_t content, std::string_view closer, bool escapes) const {
  size_t end = content;
  for (;;) {
    end = script_.find(closer, end);
    if (end == std::string::npos) {
      fail(script_.substr(at_),
           fmt::format(
               "the quote that opens here never closes. End it with {}, or upload the file again if it was cut short.",
               closer));
    }
    const bool escaped = escapes && (end - 1 - script_.find_last_not_of('\\', end - 1)) % 2 == 1;
    const bool doubled = !escaped && closer.size() == 1 && at(end + 1) == closer[0];
    if (!escaped && !doubled) break;
    end += doubled ? 2 : 1;
  }
  SqlToken token = cut(kind, end + closer.size());
  token.content = script_.substr(content, end - content);
  token.escapes = escapes;
  return token;
}

// A string whose quote is at `quote`, with any prefix before it: N'', E'', X'', q'[]', r"", _utf8''.
SqlToken SqlScanner::prefixed(size_t quote) const {
  const SqlToken prefix = cut(SqlToken::Kind::word, quote);
  if (prefix.is("q nq") && quote + 1 < script_.size()) {
    const size_t pair = std::string_view("[({<").find(at(quote + 1));
    const std::string closer = {pair == std::string::npos ? at(quote + 1) : "])}>"[pair], '\''};
    return quoted(SqlToken::Kind::string, quote + 2, closer, false);
  }
  const bool triple = habits_.triple_quotes && (has(quote, "'''") || has(quote, R"(""")"));
  const std::string_view closer = script_.substr(quote, triple ? 3 : 1);
  const bool name = closer == "\"" && !habits_.triple_quotes;
  const auto kind = prefix.is("x b _binary") ? SqlToken::Kind::binary
                    : name                   ? SqlToken::Kind::quoted
                                             : SqlToken::Kind::string;
  return quoted(kind, quote + closer.size(), closer, prefix.is("e") || (habits_.backslashes && !prefix.is("r")));
}

SqlToken SqlScanner::scan() {
  using Kind = SqlToken::Kind;
  if (at_ == script_.size()) return cut(Kind::script_end, at_);
  if (at_delimiter(at_)) return cut(Kind::batch_end, at_ + delimiter_.size());
  const char c = script_[at_];
  if (c == ',' || c == '(' || c == ')') return cut(Kind::symbol, at_ + 1);
  if (c == ';') return cut(Kind::semicolon, at_ + 1);
  if (c == '\'' || c == '"') return prefixed(at_);
  if (c == '`') return quoted(Kind::quoted, at_ + 1, "`", false);
  if (c == '[' && is_bracketed_name()) return quoted(Kind::quoted, at_ + 1, "]", false);
  if (c == '/' && at_line_start_ && habits_.slash_batches && ends_line(at_ + 1)) return cut(Kind::batch_end, at_ + 1);
  if (c == '$' && is_sql_digit(at(at_ + 1))) {  // money, in SQL Server
    SqlToken money = cut(Kind::number, std::min(script_.size(), script_.find_first_not_of("0123456789.", at_ + 1)));
    money.content.remove_prefix(1);
    return money;
  }
  if (c == '$') {
    size_t tag = at_ + 1;
    while (is_sql_letter(at(tag)) || (tag > at_ + 1 && is_sql_digit(at(tag)))) ++tag;
    if (at(tag) == '$') return quoted(Kind::string, tag + 1, script_.substr(at_, tag + 1 - at_), false);
  }
  const bool after_name =
      at_ > 0 && (is_sql_letter(at(at_ - 1)) || std::string_view("`\"]").find(at(at_ - 1)) != std::string::npos);
  if (is_sql_digit(c) || (c == '.' && is_sql_digit(at(at_ + 1)) && !after_name)) {
    size_t end = at_;
    while (is_sql_digit(at(end)) || at(end) == '.') ++end;
    const size_t exponent = end + (at(end + 1) == '+' || at(end + 1) == '-' ? 2 : 1);
    if ((at(end) | 0x20) == 'e' && is_sql_digit(at(exponent))) {
      for (end = exponent; is_sql_digit(at(end));) ++end;
    }
    if (!is_sql_letter(at(end)) || c == '.') return cut(Kind::number, end);
    if (has(at_, "0x")) return cut(Kind::binary, word_end(at_));
  }
  const size_t end = word_end(at_);
  if (end == at_) return cut(Kind::symbol, at_ + 1);
  const SqlToken word = cut(Kind::word, end);
  if (at(end) == '\'' && (word.is("n e x b r q nq") || c == '_')) return prefixed(end);
  if (at(end) == '"' && habits_.triple_quotes && word.is("r b")) return prefixed(end);
  return at_line_start_ && word.is("go") && ends_line(end) ? cut(Kind::batch_end, end) : word;
}

}  // namespace mkb
