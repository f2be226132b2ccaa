#include "codec/match_json.h"

#include <gmock/gmock.h>

#include "schema/error.h"

namespace mkb {
namespace {

Json written(const MatchAnswer& answer) { return parse_json(write_match_answer(answer)); }

Json written_scores(const std::vector<double>& scores) {
  MatchAnswer answer{.matches = {{}}};
  for (const double score : scores) answer.matches[0].candidates.push_back({"/t", score});
  const Json json = written(answer);
  Json numbers;
  for (const Json& candidate : json["matches"][0]["candidates"]) numbers.push_back(candidate["score"]);
  return numbers;
}

TEST(MatchJson, WritesEveryPart) {
  const Explanation why{"It is \"so\".", {{"name", 0.5}, {"type", 1}}, {}, {{"acme", "/tel", 0.25}}};
  const MatchAnswer answer{.revision = 7,
                           .matches = {{"/é\n\\", Decision::review, {"/b"}, {{"/b", 0.5, why}}, "credit"}},
                           .review = {"/a"},
                           .unfilled = {{"/c", true}},
                           .proven_best = false,
                           .matrix = ScoreMatrix{{"/a", "/z"}, {"/b", "/c"}, {0.1F, 0, 1, 0.25F}}};
  EXPECT_EQ(written(answer), parse_json(R"({"revision": 7,
    "matches": [{"source": "/é\n\\", "decision": "review", "targets": ["/b"],
                 "candidates": [{"target": "/b", "score": 0.5, "explanation": {
                   "reason": "It is \"so\".", "learners": {"name": 0.5, "type": 1}, "evidence": {},
                   "support": [{"schema": "acme", "path": "/tel", "score": 0.25}]}}], "general": "credit"}],
    "review": ["/a"], "unfilled": [{"target": "/c", "required": true}], "proven_best": false, "unchecked": [],
    "matrix": {"rows": ["/a", "/z"], "columns": ["/b", "/c"], "values": [[0.1, 0], [1, 0.25]]}})"));
}

TEST(MatchJson, RoundsScoresWithoutMakingTies) {
  EXPECT_EQ(written_scores({2.0 / 3, 2.0 / 3, 1.23456789e-9}), Json({0.666667, 0.666667, 1.23457e-9}));
  EXPECT_EQ(written_scores({0.99999991, 0.2, 0.99999992}), Json({0.99999991, 0.2, 0.99999992}));
}

TEST(MatchJson, ReadsOptionsStrictly) {
  const Json good = parse_json(R"({"method": "lsd", "measure": "awd", "top_k": 2, "one_to_one": true})");
  const MatchOptions options = read_match_options(Field(good));
  EXPECT_EQ(options.method, Method::lsd);
  EXPECT_EQ(options.measure, Measure::awd);
  EXPECT_EQ(options.top_k, 2);
  EXPECT_TRUE(options.one_to_one);
  for (const char* bad : {R"({"topk": 1})", R"({"top_k": 0})", R"({"method": "best"})", R"({"precision": 97})", "[]"}) {
    const Json json = parse_json(bad);
    EXPECT_THROW(read_match_options(Field(json)), Error) << bad;
  }
}

}  // namespace
}  // namespace mkb
