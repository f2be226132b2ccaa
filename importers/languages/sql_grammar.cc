#include "importers/languages/sql_grammar.h"

#include <fmt/format.h>
#include <pg_query.h>

#include <algorithm>

#include "importers/languages/document.h"
#include "schema/error.h"
#include "schema/text.h"

namespace mkb {
namespace {

// libpg_query recurses once for each operator of an expression.
constexpr size_t kMaxGrammarTokens = 4'000;
constexpr int kMaxForeignClauses = 100;

// One attempt to parse `prefix` and then some pieces. An empty piece stands for any expression.
class Parsed {
 public:
  Parsed(std::string_view prefix, const std::vector<Tokens>& pieces) : sql_(prefix) {
    for (const Tokens piece : pieces) {
      piece_starts_.push_back(sql_.size());
      if (piece.empty()) sql_ += " (0)";
      for (const SqlToken& token : piece) write(token);
    }
    const PgQueryParseResult result = pg_query_parse(sql_.c_str());
    const size_t cursor =
        result.error != nullptr && result.error->cursorpos > 0 ? result.error->cursorpos - 1 : sql_.size();
    rejected_ = std::max<ptrdiff_t>(1, std::ranges::upper_bound(piece_starts_, cursor) - piece_starts_.begin()) - 1;
    rejected_inside_ = !pieces.empty() && cursor > piece_starts_[rejected_] + 1 && cursor < sql_.size();
    const std::string tree = result.error == nullptr ? result.parse_tree : "";
    pg_query_free_parse_result(result);
    try {
      if (!tree.empty()) tree_ = parse_json(tree);
    } catch (const Error&) {  // It is nested too deep, which only a long piece can be.
      rejected_ = std::ranges::max_element(pieces, {}, &Tokens::size) - pieces.begin();
      rejected_inside_ = true;
    }
  }

  explicit operator bool() const { return tree_.is_object(); }
  size_t rejected() const { return rejected_; }
  bool rejected_inside() const { return rejected_inside_; }
  const Json& statement(std::string_view kind) const { return at(at(tree_["stmts"][0], "stmt"), kind); }

  // The tokens from where a node starts.
  Tokens source(const Json& node) const {
    const size_t place =
        std::ranges::lower_bound(token_starts_, node.value("location", size_t{0})) - token_starts_.begin();
    return Tokens(tokens_).subspan(place);
  }

  // A name or a string in the tree, as the file spelt it. `node` starts at or before it.
  std::string spelling(const Json& name, const Json& node) const {
    std::string text = text_of(name);
    if (text.starts_with('#')) return tokens_.at(std::stoul(text.substr(1))).value();
    const Tokens rest = source(node);
    const auto found = std::ranges::find_if(rest, [&](const SqlToken& token) { return token.is(text); });
    return found == rest.end() ? text : found->value();
  }

 private:
  void write(const SqlToken& token) {
    using Kind = SqlToken::Kind;
    constexpr size_t kLongestPostgresName = 63;
    const bool joined = token.kind == Kind::symbol && !tokens_.empty() && tokens_.back().kind == Kind::symbol &&
                        tokens_.back().touches(token) && !tokens_.back().is(", ( )");
    if (!joined) sql_ += ' ';
    token_starts_.push_back(sql_.size());
    const bool plain =
        token.text.size() <= kLongestPostgresName && !std::isdigit(static_cast<unsigned char>(token.text[0])) &&
        std::ranges::all_of(token.text, [](unsigned char c) { return c == '_' || (c < 0x80 && std::isalnum(c)); });
    if (token.kind == Kind::string || token.kind == Kind::binary) {
      sql_ += fmt::format("'#{}'", tokens_.size());
    } else if (token.kind == Kind::quoted || (token.kind == Kind::word && !plain)) {
      sql_ += fmt::format("\"#{}\"", tokens_.size());
    } else {
      sql_ += token.text;
    }
    tokens_.push_back(token);
  }

  std::string sql_;
  std::vector<SqlToken> tokens_;
  std::vector<size_t> token_starts_, piece_starts_;
  Json tree_;
  size_t rejected_ = 0;
  bool rejected_inside_ = false;
};

const Json& without_casts(const Json& expression) {
  const Json* inner = &expression;
  while (inner->contains("TypeCast")) inner = &at(at(*inner, "TypeCast"), "arg");
  return *inner;
}

// Empty if the expression is not a column.
std::string column_of(const Json& expression, const Parsed& parsed) {
  const Json& column = at(without_casts(expression), "ColumnRef");
  const auto fields = items_of(at(column, "fields"));
  if (fields.empty()) return "";
  return fields.back().contains("A_Star") ? "*" : parsed.spelling(at(at(fields.back(), "String"), "sval"), column);
}

// Adds the values that a comparison lists, if it is one of IN, = and = ANY, and all that it lists are constants.
bool add_listed(const Json& comparison, const Parsed& parsed, std::vector<std::string>& values) {
  const auto names = items_of(at(comparison, "name"));
  const std::string kind = text_of(at(comparison, "kind"));
  if (names.empty() || at(at(names[0], "String"), "sval") != "=") return false;
  const Json& right = without_casts(at(comparison, "rexpr"));
  const auto listed = kind == "AEXPR_IN"       ? items_of(at(at(right, "List"), "items"))
                      : kind == "AEXPR_OP_ANY" ? items_of(at(at(right, "A_ArrayExpr"), "elements"))
                                               : std::span(&right, kind == "AEXPR_OP" ? 1 : 0);
  for (const Json& item : listed) {
    const Json& constant = at(without_casts(item), "A_Const");
    if (constant.is_null()) return false;
    // From the source, because libpg_query 15 leaves a negative integer out of its JSON.
    const Tokens rest = parsed.source(constant);
    const auto value = literal_value(rest.first(std::min<size_t>(rest.size(), starts_with(rest, "-") ? 2 : 1)));
    if (value) values.push_back(*value);
  }
  return !listed.empty();
}

// The operands of a tree of ANDs or of ORs. Any other expression is its own one operand.
std::vector<const Json*> operands(const Json& expression, std::string_view operation) {
  std::vector<const Json*> found;
  for (std::vector<const Json*> stack = {&expression}; !stack.empty();) {
    const Json* next = stack.back();
    stack.pop_back();
    const Json& boolean = at(*next, "BoolExpr");
    const auto inner = items_of(at(boolean, "args"));
    if (text_of(at(boolean, "boolop")) != operation) {
      found.push_back(next);
    } else {
      std::transform(inner.rbegin(), inner.rend(), std::back_inserter(stack), [](const Json& one) { return &one; });
    }
  }
  return found;
}

void read_condition(const Json& condition, const Parsed& parsed, SqlConstraints& constraints) {
  if (const Json& test = at(condition, "NullTest"); at(test, "nulltesttype") == "IS_NOT_NULL") {
    constraints.not_null_columns.push_back(column_of(at(test, "arg"), parsed));
  }
  std::string column;
  std::vector<std::string> values;
  for (const Json* option : operands(condition, "OR_EXPR")) {
    const Json& test = at(*option, "NullTest");
    const Json& comparison = at(*option, "A_Expr");
    const std::string name = column_of(test.is_null() ? at(comparison, "lexpr") : at(test, "arg"), parsed);
    if (name.empty() || (!column.empty() && ascii_lower(name) != ascii_lower(column))) return;
    if (at(test, "nulltesttype") != "IS_NULL" && !add_listed(comparison, parsed, values)) return;
    column = name;
  }
  if (!values.empty()) constraints.allowed.emplace_back(column, std::move(values));
}

// Leaves out the piece that the grammar rejected. An expression that it cannot read is first made a plain one.
void leave_out(const Parsed& parsed, std::vector<Tokens>& pieces, const SqlToken*& run_end,
               SqlConstraints& constraints) {
  const auto piece = pieces.begin() + static_cast<ptrdiff_t>(parsed.rejected());
  if (piece->size() > 1 && parsed.rejected_inside()) {
    *piece = {};
    return;
  }
  if (!piece->empty() && piece->data() != run_end) constraints.foreign.push_back(piece->data());
  run_end = piece->data() + piece->size();
  // Or else NOT FOR REPLICATION NULL would become NOT NULL.
  const bool negated = piece != pieces.begin() && starts_with(*(piece - 1), "not");
  pieces.erase(negated ? piece - 1 : piece, piece + 1);
}

}  // namespace

SqlConstraints parse_constraints(Tokens tokens) {
  std::vector<Tokens> pieces;
  for (size_t size = 0; !tokens.empty();) {
    // After GENERATED, PostgreSQL would wait in vain for its own kind of it.
    if (take(tokens, "generated")) continue;
    if (take(tokens, "constraint") && !starts_with(tokens, "primary check")) take_piece(tokens);
    // These are on most columns of some dumps, and finding them out would take four more attempts.
    if (take(tokens, "character set") ||
        (tokens.size() > 1 && tokens[1].kind == SqlToken::Kind::string && take(tokens, "comment"))) {
      take_piece(tokens);
      continue;
    }
    const Tokens piece = take_piece(tokens);
    if (piece.empty() || pieces.size() == kMaxGrammarTokens) break;
    size += pieces.emplace_back(size + piece.size() > kMaxGrammarTokens && piece.size() > 1 ? Tokens() : piece).size();
  }
  SqlConstraints constraints;
  const SqlToken* run_end = nullptr;
  for (int attempt = 0; !pieces.empty(); ++attempt) {
    const Parsed parsed("CREATE DOMAIN d t NULL", pieces);
    if (!parsed) {
      if (attempt >= kMaxForeignClauses) pieces.resize(parsed.rejected() + 1);
      leave_out(parsed, pieces, run_end, constraints);
      continue;
    }
    for (const Json& item : items_of(at(parsed.statement("CreateDomainStmt"), "constraints")).subspan(1)) {
      const Json& constraint = at(item, "Constraint");
      const std::string kind = text_of(at(constraint, "contype"));
      constraints.not_null |= kind == "CONSTR_NOTNULL";
      constraints.nullable |= kind == "CONSTR_NULL";
      constraints.primary_key |= kind == "CONSTR_PRIMARY";
      if (kind != "CONSTR_CHECK") continue;
      for (const Json* condition : operands(at(constraint, "raw_expr"), "AND_EXPR"))
        read_condition(*condition, parsed, constraints);
    }
    break;
  }
  return constraints;
}

std::optional<std::vector<std::string>> parse_query_columns(Tokens query) {
  // The columns are all before FROM, and what follows it is more likely to be in another dialect.
  if (const auto rest = after(query, "from")) query = query.first(query.size() - rest->size() - 1);
  if (query.empty() || query.size() > kMaxGrammarTokens) return std::nullopt;
  const Parsed parsed("", {query});
  if (!parsed) return std::nullopt;
  const Json* select = &parsed.statement("SelectStmt");
  while (select->contains("larg")) select = &at(*select, "larg");
  std::vector<std::string> names;
  for (const Json& item : items_of(at(*select, "targetList"))) {
    const Json& target = at(item, "ResTarget");
    names.push_back(target.contains("name") ? parsed.spelling(at(target, "name"), target)
                                            : column_of(at(target, "val"), parsed));
    if (names.back().empty()) return std::nullopt;
  }
  return names.empty() ? std::nullopt : std::optional(names);
}

std::optional<std::map<std::string, std::string>> parse_copy_options(Tokens options) {
  if (options.empty()) return std::map<std::string, std::string>();
  if (options.size() > kMaxGrammarTokens) return std::nullopt;
  const Parsed parsed("COPY t FROM STDIN", {options});
  if (!parsed) return std::nullopt;
  std::map<std::string, std::string> values;
  for (const Json& item : items_of(at(parsed.statement("CopyStmt"), "options"))) {
    const Json& option = at(item, "DefElem");
    values[text_of(at(option, "defname"))] = parsed.spelling(at(at(at(option, "arg"), "String"), "sval"), option);
  }
  return values;
}

}  // namespace mkb
