#include "importers/languages/sql_tokens.h"

#include <algorithm>

#include "schema/schema.h"
#include "schema/text.h"

namespace mkb {
namespace {

std::string_view take_word(std::string_view& words) {
  const std::string_view word = words.substr(0, words.find(' '));
  words.remove_prefix(std::min(words.size(), word.size() + 1));
  return word;
}

}  // namespace

bool SqlToken::is(std::string_view words) const {
  if (kind != Kind::word && kind != Kind::symbol) return false;
  if (words.size() == 1) return text.size() == 1 && (kind == Kind::symbol ? text[0] : text[0] | 0x20) == words[0];
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c; };
  while (!words.empty()) {
    if (std::ranges::equal(text, take_word(words), {}, lower)) return true;
  }
  return false;
}

std::string unescaped(std::string_view text, char quote) {
  std::string value;
  value.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    const bool escape = text[i] == '\\' && i + 1 < text.size();
    if (escape || (text[i] == quote && i + 1 < text.size() && text[i + 1] == quote)) ++i;
    const size_t control = escape ? std::string_view("nrtbfv0Z").find(text[i]) : std::string::npos;
    // A character by its number stays as it was written.
    if (escape && std::string_view("uUx1234567").find(text[i]) != std::string::npos) value += '\\';
    value += control == std::string::npos ? text[i] : "\n\r\t     "[control];
  }
  return value;
}

std::string SqlToken::value() const {
  const bool doubles = content.data() + content.size() + 1 == text.data() + text.size();  // closed by one character
  const char quote = doubles ? text.back() : '\0';
  if (content.find(quote) == std::string::npos && (!escapes || content.find('\\') == std::string::npos))
    return std::string(content);
  if (escapes) return unescaped(content, quote);
  std::string plain;
  for (size_t i = 0; i < content.size(); i += doubles && content[i] == quote ? 2 : 1) plain += content[i];
  return plain;
}

void pair_brackets(std::span<SqlToken> tokens) {
  std::vector<size_t> open;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].kind != SqlToken::Kind::symbol) continue;
    const char symbol = tokens[i].text[0];
    const bool type_parameters = symbol == '<' && i > 0 && tokens[i - 1].is("array struct map range");
    if (symbol == '(' || symbol == '[' || type_parameters) open.push_back(i);
    const size_t pair = std::string_view(")]>").find(symbol);
    if (pair == std::string::npos) continue;
    while (symbol != '>' && !open.empty() && tokens[open.back()].is("<")) open.pop_back();  // it meant "less than"
    if (open.empty() || tokens[open.back()].text[0] != "([<"[pair]) continue;
    tokens[open.back()].extent = i + 1 - open.back();
    open.pop_back();
  }
}

bool starts_with(Tokens tokens, std::string_view words) { return !tokens.empty() && tokens[0].is(words); }

bool take(Tokens& tokens, std::string_view phrase) {
  Tokens rest = tokens;
  while (!phrase.empty()) {
    if (!take_any(rest, take_word(phrase))) return false;
  }
  tokens = rest;
  return true;
}

bool take_any(Tokens& tokens, std::string_view words) {
  if (!starts_with(tokens, words)) return false;
  tokens = tokens.subspan(1);
  return true;
}

Tokens take_piece(Tokens& tokens) {
  const Tokens piece = tokens.first(tokens.empty() ? 0 : std::min<size_t>(tokens[0].extent, tokens.size()));
  tokens = tokens.subspan(piece.size());
  return piece;
}

std::optional<Tokens> take_group(Tokens& tokens) {
  if (!starts_with(tokens, "(") || tokens[0].extent < 2 || tokens[0].extent > tokens.size()) return std::nullopt;
  const Tokens piece = take_piece(tokens);
  return piece.subspan(1, piece.size() - 2);
}

std::vector<std::string> take_name(Tokens& tokens) {
  std::vector<std::string> parts;
  while (!tokens.empty() && tokens[0].is_name()) {
    const SqlToken& first = take_piece(tokens)[0];
    parts.push_back(first.value());
    // BigQuery quotes a whole path at once, and a project's name may have hyphens.
    if (first.text.starts_with('`') && parts.size() == 1 && !starts_with(tokens, ".")) {
      const std::string whole = parts.back();
      const auto pieces = split(whole, '.');
      if (std::ranges::none_of(pieces, &std::string_view::empty)) parts.assign(pieces.begin(), pieces.end());
    }
    for (const SqlToken* last = &first; tokens.size() > 1 && tokens[0].is("-") && last->touches(tokens[0]);
         tokens = tokens.subspan(2)) {
      last = &tokens[1];
      parts.back() += "-" + last->value();
      if (last->text.ends_with('.') && tokens.size() > 2) parts.back() = "";  // the number took the dot
    }
    if (!starts_with(tokens, ".") && !parts.back().empty()) break;
    while (take(tokens, ".")) {
    }
  }
  return parts;
}

std::optional<Tokens> after(Tokens tokens, std::string_view phrase) {
  for (; !tokens.empty(); take_piece(tokens)) {
    if (take(tokens, phrase)) return tokens;
  }
  return std::nullopt;
}

std::vector<Tokens> comma_separated(Tokens tokens) {
  std::vector<Tokens> items;
  items.reserve(tokens.size() / 2);
  for (Tokens rest = tokens; !rest.empty();) {
    const bool comma = take_piece(rest)[0].is(",");
    if (!comma && !rest.empty()) continue;
    items.push_back(tokens.first(tokens.size() - rest.size() - (comma ? 1 : 0)));
    tokens = rest;
  }
  return items;
}

std::optional<std::string> literal_value(Tokens tokens) {
  using Kind = SqlToken::Kind;
  for (size_t depth = 0; tokens.size() > 1 && depth < kMaxDepth; ++depth) {
    Tokens rest = tokens;
    const bool converts = take_any(rest,
                                   "cast try_cast convert date datetime timestamp to_date to_timestamp to_timestamp_tz "
                                   "to_number to_char to_clob str_to_date unistr replace parse_json");
    const auto inside = take_group(rest);
    if (!inside || inside->empty()) break;
    const auto arguments = comma_separated(*inside);
    // SQL Server's CONVERT has the type first.
    tokens = converts && tokens[0].is("convert") && arguments.size() > 1 && (*inside)[0].kind == Kind::word
                 ? arguments[1]
                 : arguments[0];
  }
  if (tokens.size() > 1 && tokens[0].kind == Kind::word && tokens[1].kind == Kind::string)
    tokens = tokens.subspan(1);  // DATE '…'
  const std::string sign = take(tokens, "-") ? "-" : "";
  take(tokens, "+");
  if (tokens.empty()) return std::nullopt;
  const SqlToken& first = take_piece(tokens)[0];
  if (first.kind != Kind::string && first.kind != Kind::quoted && first.kind != Kind::number && !first.is("true false"))
    return std::nullopt;
  if (first.text.starts_with('[') || first.text.starts_with('`')) return std::nullopt;
  std::string value = sign + first.value();
  // A long text is written in parts.
  while (first.kind == Kind::string) {
    if (!take(tokens, "| |")) take(tokens, "+");
    if (tokens.empty() || tokens[0].kind != Kind::string) break;
    value += take_piece(tokens)[0].value();
  }
  return tokens.empty() || starts_with(tokens, ": as") || first.kind != Kind::number ? std::optional(value)
                                                                                     : std::nullopt;
}

}  // namespace mkb
