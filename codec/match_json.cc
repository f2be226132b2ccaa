#include "codec/match_json.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "codec/domain_json.h"
#include "codec/names.h"
#include "schema/schema.h"

namespace mkb {
namespace {

constexpr int kScoreDigits = 6;
constexpr std::string_view kMethodNames[] = {"auto", "basic", "mkb", "combination", "lsd"};
constexpr std::string_view kMeasureNames[] = {"aswd", "awd"};
constexpr std::string_view kDecisionNames[] = {"confirmed", "accept", "review", "none"};

// Scores this near each other may round to the same digits.
bool has_near_tie(const std::vector<Candidate>& candidates) {
  std::vector<double> scores;
  scores.reserve(candidates.size());
  for (const Candidate& candidate : candidates) scores.push_back(candidate.score);
  std::ranges::sort(scores);
  const double step = std::pow(10.0, 1 - kScoreDigits);
  return std::ranges::adjacent_find(scores, [&](double a, double b) { return a != b && b - a <= step * b; }) !=
         scores.end();
}

// An answer can hold millions of numbers, so it is written with no document in between.
// Each method appends `before`, which is JSON text, and then a value.
class AnswerWriter {
 public:
  std::string answer(const MatchAnswer& answer) && {
    number(R"({"revision":)", answer.revision);
    list(R"(,"matches":)", answer.matches, [&](const ElementMatch& match) { element(match); });
    texts(R"(,"review":)", answer.review);
    list(R"(,"unfilled":)", answer.unfilled, [&](const UnfilledTarget& unfilled) {
      text(R"({"target":)", unfilled.target);
      out_ += unfilled.required ? R"(,"required":true})" : R"(,"required":false})";
    });
    out_ += answer.proven_best ? R"(,"proven_best":true)" : R"(,"proven_best":false)";
    out_.append(R"(,"unchecked":)").append(dump_json(constraints_json(answer.unchecked)));
    if (answer.matrix) matrix(*answer.matrix);
    out_ += '}';
    return std::move(out_);
  }

 private:
  void element(const ElementMatch& match) {
    text(R"({"source":)", match.source);
    text(R"(,"decision":)", name_of(match.decision, kDecisionNames));
    texts(R"(,"targets":)", match.targets);
    const bool exact = has_near_tie(match.candidates);
    list(R"(,"candidates":)", match.candidates, [&](const Candidate& candidate) {
      text(R"({"target":)", candidate.target);
      exact ? number(R"(,"score":)", candidate.score) : rounded(R"(,"score":)", candidate.score);
      if (candidate.explanation) explanation(*candidate.explanation);
      out_ += '}';
    });
    if (!match.general.empty()) text(R"(,"general":)", match.general);
    out_ += '}';
  }

  void explanation(const Explanation& explanation) {
    text(R"(,"explanation":{"reason":)", explanation.reason);
    scores(R"(,"learners":)", explanation.learners);
    scores(R"(,"evidence":)", explanation.evidence);
    list(R"(,"support":)", explanation.support, [&](const Support& support) {
      text(R"({"schema":)", support.schema);
      text(R"(,"path":)", support.path);
      rounded(R"(,"score":)", support.score);
      out_ += '}';
    });
    out_ += '}';
  }

  void matrix(const ScoreMatrix& matrix) {
    texts(R"(,"matrix":{"rows":)", matrix.rows);
    texts(R"(,"columns":)", matrix.columns);
    const float* next = matrix.values.data();
    list(R"(,"values":)", matrix.rows, [&](const std::string&) {
      list("", std::span(next, matrix.columns.size()), [&](float value) { number("", value); });
      next += matrix.columns.size();
    });
    out_ += '}';
  }

  void scores(std::string_view before, const std::map<std::string, double>& scores) {
    const auto member = [&](const auto& score) {
      text("", score.first);
      rounded(":", score.second);
    };
    list(before, scores, member, "{}");
  }

  void texts(std::string_view before, const std::vector<std::string>& texts) {
    list(before, texts, [&](const std::string& item) { text("", item); });
  }

  void list(std::string_view before, const auto& items, const auto& write, std::string_view brackets = "[]") {
    out_.append(before) += brackets[0];
    bool first = true;
    for (const auto& item : items) {
      if (!std::exchange(first, false)) out_ += ',';
      write(item);
    }
    out_ += brackets[1];
  }

  void text(std::string_view before, std::string_view text) {
    out_ += before;
    if (std::ranges::all_of(text, [](unsigned char c) { return c >= ' ' && c < 0x80 && c != '"' && c != '\\'; })) {
      out_.append(1, '"').append(text) += '"';
    } else {
      out_ += dump_json(text);
    }
  }

  // With no `format`, in the fewest digits that read back as the same number.
  void number(std::string_view before, auto value, auto... format) {
    if (!std::isfinite(value)) throw std::logic_error("a score is not a finite number");
    std::array<char, 32> digits;
    out_.append(before).append(digits.data(), std::to_chars(digits.begin(), digits.end(), value, format...).ptr);
  }

  void rounded(std::string_view before, double value) {
    number(before, value, std::chars_format::general, kScoreDigits);
  }

  std::string out_;
};

}  // namespace

MatchOptions read_match_options(const Field& request) {
  request.only({"source", "target", "method", "measure", "top_k", "matrix", "explain", "one_to_one", "precision",
                "constraints"});
  MatchOptions options;
  if (const Field method = request["method"]) options.method = read_name<Method>(method, kMethodNames);
  if (const Field measure = request["measure"]) options.measure = read_name<Measure>(measure, kMeasureNames);
  if (const Field top_k = request["top_k"]) options.top_k = top_k.integer(1, kMaxElements);
  if (const Field matrix = request["matrix"]) options.matrix = matrix.flag();
  if (const Field explain = request["explain"]) options.explain = explain.flag();
  if (const Field one_to_one = request["one_to_one"]) options.one_to_one = one_to_one.flag();
  if (const Field precision = request["precision"]) options.precision = precision.number(0.5, 1);
  options.constraints = read_constraints(request["constraints"]);
  return options;
}

std::string write_match_answer(const MatchAnswer& answer) { return AnswerWriter().answer(answer); }

}  // namespace mkb
