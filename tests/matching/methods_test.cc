// What holds for every method, and what sets the corpus-based paper's three apart.
#include "tests/matching/known.h"

namespace mkb {
namespace {

using Kind = Constraint::Kind;

INSTANTIATE_TEST_SUITE_P(, EachMethod, testing::ValuesIn(kMethods));

TEST_P(EachMethod, MatchesASourceOfAKnownFamily) {
  known.learn_crm(8);
  const Source source = crm_source(20);
  EXPECT_THAT(misses(known.match(source.schema, "crm", options), source.truth),
              testing::SizeIs(testing::Le(GetParam() == Method::basic ? 4 : 0)));
}

TEST_P(EachMethod, ReadsNamesInAnyScriptAndStyle) {
  const std::vector<Correspondence> pairs = {{"/unitPrice", "/UNIT_PRICE"},
                                             {"/ДатаЗаказа", "/дата_заказа"},
                                             {"/顧客住所", "/顧客の住所"},
                                             {"/رقم الهاتف", "/رقم_الهاتف"},
                                             {"/Πόλη", "/ΠΟΛΗ"},
                                             {"/ग्राहक नाम", "/ग्राहक_नाम"},
                                             {"/#", "/#"},
                                             {"/%", "/%"},
                                             {"/★", "/★"}};
  std::vector<std::string> sources;
  std::vector<std::string> targets;
  Mapping itself{"earlier", "b"};
  for (const auto& [source, target] : pairs) {
    sources.push_back(source);
    targets.insert(targets.begin(), target);
    itself.correspondences.insert({target, target});
  }
  known.put(names("b", targets));
  known.set_domain("b");
  if (GetParam() == Method::mkb) known.learn({names("earlier", targets), itself});
  EXPECT_THAT(misses(known.match(names("a", sources), "b", options), {.correspondences = {pairs.begin(), pairs.end()}}),
              IsEmpty());
}

TEST_P(EachMethod, RanksCandidatesAsTheMatrixScoresThem) {
  known.learn_crm(3);
  options.matrix = true;
  options.top_k = 4;
  const Schema source = crm_source(21).schema;
  const MatchAnswer answer = known.match(source, "crm", options);
  const ScoreMatrix& matrix = answer.matrix.value();
  ASSERT_EQ(answer.matches.size(), source.elements.size());
  ASSERT_EQ(matrix.values.size(), source.elements.size() * crm_fields().size());
  EXPECT_THAT(matrix.values, Each(AllOf(testing::Ge(0), testing::Le(1))));
  for (size_t s = 0; s < answer.matches.size(); ++s) {
    const ElementMatch& match = answer.matches[s];
    EXPECT_EQ(match.source, source.elements[s].path);
    EXPECT_EQ(match.source, matrix.rows[s]);
    EXPECT_EQ(match.decision == Decision::none, match.targets.empty());
    ASSERT_EQ(match.candidates.size(), 4);
    for (size_t i = 0; i < match.candidates.size(); ++i) {
      const Candidate& candidate = match.candidates[i];
      const size_t t = std::ranges::find(matrix.columns, candidate.target) - matrix.columns.begin();
      EXPECT_FLOAT_EQ(candidate.score, matrix.values.at(s * matrix.columns.size() + t));
      EXPECT_TRUE(i >= match.targets.size() || candidate.target == match.targets[i]);
      EXPECT_TRUE(i <= match.targets.size() || candidate.score <= match.candidates[i - 1].score);
    }
  }
}

TEST_P(EachMethod, KeepsConstraintsOfTheRequestAndOfTheDomain) {
  known.learn_crm(5);
  const Schema source = table("a", {{"/phone", kPhones}, {"/email", kEmails}, {"/city", kTowns}, {"/name", kPeople}});
  ASSERT_THAT(proposed(known.match(source, "crm", options)),
              testing::IsSupersetOf({"/phone=/phone", "/email=/email", "/city=/city"}));

  const std::vector<Constraint> rules = {{.kind = Kind::exclusive, .labels = {"/phone", "/email"}},
                                         {.kind = Kind::key, .labels = {"/city"}},
                                         {.kind = Kind::frequency, .labels = {"/notes"}, .min = 1}};
  MatchOptions asking = options;
  asking.constraints = rules;
  const std::vector<std::string> asked = proposed(known.match(source, "crm", asking));
  EXPECT_THAT(asked, Not(testing::IsSupersetOf({"/phone=/phone", "/email=/email"})));
  EXPECT_THAT(asked, Not(Contains("/city=/city")));
  EXPECT_THAT(asked, Contains(testing::EndsWith("=/notes")));

  known.set_domain("crm", {rules});
  EXPECT_EQ(proposed(known.match(source, "crm", options)), asked);
}

TEST_P(EachMethod, ListsConstraintsThatNoRecordsCanCheck) {
  known.learn_crm(2);
  options.constraints = {{.kind = Kind::key, .labels = {"/email"}}};
  EXPECT_EQ(known.match(names("a", {"/email", "/phone"}), "crm", options).unchecked, options.constraints);
  EXPECT_THAT(known.match(table("a", {{"/email", kEmails}}), "crm", options).unchecked, IsEmpty());
}

TEST_P(EachMethod, NamesConstraintsThatContradictEachOther) {
  known.learn_crm(0);
  known.set_domain("crm", {{{.kind = Kind::numeric, .labels = {"/city"}}}});
  options.constraints = {{.kind = Kind::textual, .labels = {"/city"}}};
  EXPECT_THAT([&] { known.match(crm_source(1).schema, "crm", options); },
              AllOf(Refused("numeric(/city)"), Refused("textual(/city)")));
}

TEST_P(EachMethod, OneToOneTakesNoTargetTwice) {
  known.learn_crm(4);
  options.one_to_one = true;
  const Schema source = table("a", {{"/phone", kPhones}, {"/Phone", kPhones}, {"/tel", kPhones}, {"/city", kTowns}});
  const MatchAnswer answer = known.match(source, "crm", options);
  EXPECT_THAT(proposed(answer), Contains(testing::EndsWith("=/phone")).Times(1));
  EXPECT_THAT(answer.matches, Each(testing::Field(&ElementMatch::targets, testing::SizeIs(testing::Le(1)))));
}

TEST_P(EachMethod, StoredDecisionsStand) {
  known.learn_crm(4);
  known.put(table("a", {{"/phone", kPhones}, {"/email", kEmails}, {"/city", kTowns}}));
  known.decide({.source = "a",
                .target = "crm",
                .correspondences = {{"/phone", "/notes"}, {"/phone", "/street"}},
                .unmatched = {"/email"}});
  const MatchAnswer answer = known.match("a", "crm", options);
  EXPECT_THAT(proposed(answer, Decision::confirmed), UnorderedElementsAre("/phone=/notes", "/phone=/street"));
  EXPECT_EQ(row(answer, "/email").decision, Decision::confirmed);
  EXPECT_THAT(row(answer, "/email").targets, IsEmpty());
  EXPECT_THAT(answer.review, Each("/city"));
}

TEST_P(EachMethod, ARejectedPairStaysOutUntilItIsWithdrawn) {
  known.learn_crm(4);
  known.put(table("a", {{"/phone", kPhones}, {"/city", kTowns}}));
  options.top_k = 100;
  known.decide({.source = "a", .target = "crm", .rejected = {{"/phone", "/phone"}}});
  known.learn(crm_source(5));
  known.retrain();
  const ElementMatch rejected = row(known.match("a", "crm", options), "/phone");
  EXPECT_THAT(rejected.candidates, Not(Contains(testing::Field(&Candidate::target, "/phone"))));
  EXPECT_THAT(rejected.targets, Not(Contains("/phone")));

  known.decide({.source = "a", .target = "crm"});
  EXPECT_THAT(row(known.match("a", "crm", options), "/phone").targets, ElementsAre("/phone"));
}

TEST_P(EachMethod, ListsUnfilledTargetsRequiredFirst) {
  known.put(schema_of("b", {{.path = "/order/colour"},
                            {.path = "/order/phone", .required = true},
                            {.path = "/order/weight"},
                            {.path = "/order/currency", .required = true}}));
  known.set_domain("b");
  known.learn({table("earlier", {{"/phone", kPhones}}), {"earlier", "b", {{"/phone", "/order/phone"}}}});
  std::vector<std::pair<std::string, bool>> unfilled;
  for (const auto& [target, required] : known.match(table("a", {{"/phone", kPhones}}), "b", options).unfilled) {
    unfilled.emplace_back(target, required);
  }
  EXPECT_THAT(unfilled, ElementsAre(std::pair("/order/currency", true), std::pair("/order/colour", false),
                                    std::pair("/order/weight", false)));
}

TEST_P(EachMethod, AConstantRuleFillsItsTarget) {
  known.learn_crm(2);
  known.put(table("a", {{"/phone", kPhones}}));
  const auto has_city = Contains(testing::Field(&UnfilledTarget::target, "/city"));
  EXPECT_THAT(known.match("a", "crm", options).unfilled, has_city);
  known.decide({.source = "a", .target = "crm", .rules = {{"/city", {.kind = Rule::Kind::constant, .value = "Oslo"}}}});
  EXPECT_THAT(known.match("a", "crm", options).unfilled, Not(has_city));
  EXPECT_THAT(known.match(table("b", {{"/phone", kPhones}}), "crm", options).unfilled, has_city);
}

TEST_P(EachMethod, ReopenedElementsNeedReviewWhateverTheMatcherThinks) {
  known.learn_crm(8);
  known.put(table("a", {{"/checksum", "^^^^^^"}, {"/Email", kEmails}}));
  known.apply({.mappings = {{.decisions = {"a", "crm"}, .reopened = {"/Email", "/checksum"}}}});
  Known restored;
  restored.restore_from(known, "crm");
  for (const Known* each : {&known, &restored}) {
    const MatchAnswer answer = each->match("a", "crm", options);
    EXPECT_THAT(answer.matches, Each(testing::Field(&ElementMatch::decision, Decision::review)));
    EXPECT_THAT(answer.review, UnorderedElementsAre("/Email", "/checksum"));
    EXPECT_THAT(row(answer, "/Email").targets, ElementsAre("/email"));
  }
}

TEST_P(EachMethod, ExplainsEachCandidateWithoutChangingIt) {
  known.learn_crm(6);
  const Schema source = table("a", {{"/tel", kPhones}, {"/town", kTowns}});
  const MatchAnswer plain = known.match(source, "crm", options);
  options.explain = true;
  const MatchAnswer answer = known.match(source, "crm", options);
  for (const ElementMatch& match : answer.matches) {
    for (const Candidate& candidate : match.candidates) {
      EXPECT_EQ(candidate.score, score(plain, match.source, candidate.target));
      EXPECT_THAT(candidate.explanation.value().reason, Not(IsEmpty()));
      EXPECT_THAT(candidate.explanation->learners,
                  Each(testing::Pair(testing::_, AllOf(testing::Ge(0), testing::Le(1)))));
    }
  }
  const Explanation first = row(answer, "/tel").candidates.at(0).explanation.value();
  EXPECT_TRUE(first.learners.contains("name"));
  EXPECT_FALSE(first.learners.contains("description")) << "it has nothing to go on";
  ASSERT_THAT(first.support, Not(IsEmpty()));
  for (const Support& support : first.support) {
    EXPECT_THAT(support.schema, testing::StartsWith("source"));
    EXPECT_THAT(support.path, testing::AnyOf("/tel", "/Phone", "/ph"));
  }
}

// Large enough to be scored in several blocks.
TEST_P(EachMethod, FindsEachOfAThousandElements) {
  std::vector<std::string> paths;
  for (const std::string& name : invented("^^^^^^^^", 1, 1000))
    paths.push_back(fmt::format("/part{}/{}", paths.size() / 20, name));
  Mapping truth{"earlier", "b"};
  for (const std::string& path : paths) truth.correspondences.insert({path, path});
  known.put(names("b", paths));
  known.set_domain("b");
  if (GetParam() == Method::mkb) known.learn({names("earlier", paths), truth});
  std::ranges::reverse(paths);
  EXPECT_THAT(misses(known.match(names("a", paths), "b", options), truth), IsEmpty());
}

TEST_P(EachMethod, RefusesWhatItCannotAnswer) {
  known.learn_crm(0);
  EXPECT_THAT([&] { known.match("nobody", "crm", options); }, Refused("nobody"));
  EXPECT_THAT([&] { known.match(Schema(), "crm", options); }, Refused("no elements"));
}

TEST(Limits, AMatrixThatIsTooLargeIsRefused) {
  std::vector<std::string> paths;
  while (paths.size() * paths.size() <= kMaxMatrixCells) paths.push_back(fmt::format("/{}", paths.size()));
  const Schema large = names("a", paths);
  EXPECT_THAT([&] { Known().match(large, large, {.matrix = true}); }, Refused("Leave out the matrix"));
}

std::vector<float> scores_by(const Known& known, Method method, const Schema& source, const Schema& target) {
  return known.match(source, target, {.method = method, .matrix = true}).matrix.value().values;
}

TEST(Basic, IsTheSameInBothDirections) {
  const Schema a = crm_source(1).schema;
  const Schema b = crm_source(2).schema;
  const Known known;
  const std::vector<float> forth = scores_by(known, Method::basic, a, b);
  const std::vector<float> back = scores_by(known, Method::basic, b, a);
  for (size_t s = 0; s < a.elements.size(); ++s) {
    for (size_t t = 0; t < b.elements.size(); ++t) {
      EXPECT_NEAR(forth[s * b.elements.size() + t], back[t * a.elements.size() + s], 1e-5);
    }
  }
}

TEST(Combination, IsBasicWithAnEmptyStoreAndThenTheMeanOfBoth) {
  const Schema a = crm_source(11).schema;
  const Schema b = crm_source(12).schema;
  Known known;
  const std::vector<float> basic = scores_by(known, Method::basic, a, b);
  EXPECT_THAT(scores_by(known, Method::mkb, a, b), Each(0));
  EXPECT_EQ(scores_by(known, Method::combination, a, b), basic);

  known.learn_crm(4);
  EXPECT_EQ(scores_by(known, Method::basic, a, b), basic);
  std::vector<float> mean = scores_by(known, Method::mkb, a, b);
  for (size_t i = 0; i < mean.size(); ++i) mean[i] = (mean[i] + basic[i]) / 2;
  EXPECT_THAT(scores_by(known, Method::combination, a, b), testing::Pointwise(testing::FloatNear(1e-5F), mean));
}

// The paper's point: the two share no word and have no values, but others like them were mapped.
TEST(Corpus, BridgesSchemasThatItHasNeverSeen) {
  Known known;
  known.put(names("p", {"/tare", "/lading", "/demurrage", "/berth"}));
  known.put(names("q", {"/delay fee", "/empty weight", "/quay", "/cargo"}));
  known.decide({"p", "q", {{"/tare", "/empty weight"}, {"/lading", "/cargo"}, {"/demurrage", "/delay fee"}}});
  const Schema source = names("a", {"/Demurrage", "/Tare", "/Lading"});
  const Schema target = names("b", {"/cargo", "/delayFee", "/flag", "/emptyWeight"});
  const Mapping truth{
      .correspondences = {{"/Tare", "/emptyWeight"}, {"/Lading", "/cargo"}, {"/Demurrage", "/delayFee"}}};
  EXPECT_THAT(misses(known.match(source, target, {.method = Method::basic}), truth), Not(IsEmpty()));
  for (const Method method : {Method::mkb, Method::combination, Method::automatic}) {
    for (const Measure measure : {Measure::aswd, Measure::awd}) {
      EXPECT_THAT(misses(known.match(source, target, {.method = method, .measure = measure}), truth), IsEmpty())
          << static_cast<int>(method);
    }
  }
}

}  // namespace
}  // namespace mkb
