// Cuts a SQL script of any dialect into tokens. PostgreSQL's own scanner cannot: the dialects differ in their quotes,
// escapes, comments and terminators.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mkb {

inline constexpr size_t kMaxStatementTokens = 1'000'000;  // of a definition, or of one inserted row

// What a script's dialect changes about its tokens.
struct SqlHabits {
  bool backslashes = false;      // 'it\'s', and # starts a comment anywhere
  bool triple_quotes = false;    // """text""" and r"text"
  bool nested_comments = false;  // /* /* */ */
  bool go_batches = false;       // a routine lasts until GO
  bool slash_batches = false;    // a routine lasts until a line with only /
};

SqlHabits guess_habits(std::string_view script);

struct SqlToken {
  enum class Kind : uint8_t { word, quoted, string, number, binary, symbol, semicolon, batch_end, script_end };

  Kind kind = Kind::script_end;
  bool starts_line = false;
  bool escapes = false;      // a backslash in it escapes
  uint32_t extent = 1;       // from an opening bracket through its closing one, once `pair_brackets` has run
  std::string_view text;     // as written, with any quotes
  std::string_view content;  // without them
  std::string_view remark;   // the -- comment that follows it on its line

  // `words` are in lower case, between spaces. A symbol is a word here.
  bool is(std::string_view words) const;
  bool is_name() const { return kind == Kind::word || kind == Kind::quoted || kind == Kind::string; }
  bool ends() const { return kind >= Kind::semicolon; }
  bool touches(const SqlToken& next) const { return text.data() + text.size() == next.text.data(); }
  std::string value() const;  // the content, unescaped
};

// Cheap to copy, in order to look ahead. Throws Error for a quote or a comment that never closes.
class SqlScanner {
 public:
  SqlScanner(std::string_view script, SqlHabits habits) : script_(script), habits_(habits) {}

  const SqlToken& peek();
  SqlToken next();

  // The rest of the line, from the token that was peeked if there is one. Nothing at the end of the script.
  std::optional<std::string_view> line();

  void set_delimiter(std::string_view delimiter) { delimiter_ = delimiter == ";" ? "" : delimiter; }
  const SqlHabits& habits() const { return habits_; }
  bool has_batches() const { return habits_.go_batches || habits_.slash_batches || !delimiter_.empty(); }

  // "Line 12: <complaint>". `place` is a part of the script.
  std::string at_line(std::string_view place, std::string_view complaint) const;
  [[noreturn]] void fail(std::string_view place, std::string_view complaint) const;

 private:
  char at(size_t offset) const { return offset < script_.size() ? script_[offset] : '\0'; }
  bool has(size_t offset, std::string_view text) const {
    return at(offset) == text[0] && script_.substr(offset).starts_with(text);
  }
  bool at_delimiter(size_t offset) const { return !delimiter_.empty() && has(offset, delimiter_); }
  bool ends_line(size_t offset) const;
  void skip_blanks();
  void skip_block_comment();
  size_t word_end(size_t offset) const;
  bool is_bracketed_name() const;
  SqlToken cut(SqlToken::Kind kind, size_t end) const;
  SqlToken quoted(SqlToken::Kind kind, size_t content, std::string_view closer, bool escapes) const;
  SqlToken prefixed(size_t quote) const;
  SqlToken scan();

  std::string_view script_;
  SqlHabits habits_;
  std::string_view delimiter_;
  size_t at_ = 0;
  bool at_line_start_ = true;
  bool after_array_ = false;
  std::optional<SqlToken> peeked_;
};

// Each `take` consumes what it names from the front, if that is there.
using Tokens = std::span<const SqlToken>;

void pair_brackets(std::span<SqlToken> tokens);
bool starts_with(Tokens tokens, std::string_view words);              // any one of them
bool take(Tokens& tokens, std::string_view phrase);                   // all of its words, in order
bool take_any(Tokens& tokens, std::string_view words);                // any one of them
Tokens take_piece(Tokens& tokens);                                    // a token, or a pair of brackets with its inside
std::optional<Tokens> take_group(Tokens& tokens);                     // the inside of ( )
std::vector<std::string> take_name(Tokens& tokens);                   // the parts between dots
std::optional<Tokens> after(Tokens tokens, std::string_view phrase);  // what follows it, outside any brackets
std::vector<Tokens> comma_separated(Tokens tokens);

// The value of a literal, also inside a cast or a conversion. Nothing for NULL, bytes and other expressions.
std::optional<std::string> literal_value(Tokens tokens);

// Reads backslash escapes, as in a string of MySQL or in the data of COPY.
std::string unescaped(std::string_view text, char quote = '\0');

}  // namespace mkb
