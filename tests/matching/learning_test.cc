// The default method with a history: learning only helps, and the gate is safe.
#include "tests/matching/known.h"

namespace mkb {
namespace {

class Learning : public EitherWay {};
INSTANTIATE_TEST_SUITE_P(, Learning, testing::Bool(), way_name);

Schema cryptic(const std::string& id) {
  return table(id, {{"/k7", "%#"}, {"/zq", "%#"}, {"/vx", "%#"}, {"/mm", "%#"}, {"/j2", "%#"}, {"/name", kPeople}});
}

Schema ledger() { return names("ledger", {"/owner", "/shelf", "/aisle", "/crate", "/pallet", "/depot"}); }

Mapping cryptic_truth(const std::string& id) {
  return {id,
          "ledger",
          {{"/k7", "/pallet"}, {"/zq", "/shelf"}, {"/vx", "/depot"}, {"/mm", "/aisle"}, {"/name", "/owner"}},
          {},
          {"/j2"}};
}

TEST_P(Learning, OneConfirmationTeachesANameThatSaysNothing) {
  known.put(ledger());
  const Schema source = table("a", {{"/zq", "%#"}, {"/remark", kRemarks}, {"/k7", "%#"}});
  const double before = score(known.match(source, "ledger"), "/k7", "/pallet");
  known.learn({cryptic("earlier"), cryptic_truth("earlier")});
  const MatchAnswer answer = known.match(source, "ledger");
  EXPECT_THAT(row(answer, "/zq").targets, ElementsAre("/shelf"));
  EXPECT_THAT(row(answer, "/k7").targets, ElementsAre("/pallet"));
  EXPECT_LT(row(answer, "/remark").candidates[0].score, 0.5);
  EXPECT_GT(score(answer, "/k7", "/pallet"), before);
}

TEST_P(Learning, ValuesAloneAreEnoughOnceTheyWereSeen) {
  known.learn_crm(3);
  const MatchAnswer answer = known.match(table("a", {{"/c1", kTiers}, {"/c2", "C-#####"}, {"/c3", kTowns}}), "crm");
  EXPECT_THAT(proposed(answer), ElementsAre("/c1=/loyalty_tier", "/c2=/customer_id", "/c3=/city"));
}

TEST_P(Learning, FollowsAChainOfMappings) {
  known.put(ledger());
  known.put(cryptic("a"));
  known.put(names("middle", {"/p", "/q", "/r"}));
  known.decide({"a", "middle", {{"/k7", "/q"}, {"/zq", "/r"}}});
  known.decide({"middle", "ledger", {{"/q", "/pallet"}, {"/r", "/shelf"}}});
  EXPECT_THAT(proposed(known.match("a", "ledger")), testing::IsSupersetOf({"/k7=/pallet", "/zq=/shelf"}));
}

TEST_P(Learning, ATargetThatWasNeverUsedLosesNothing) {
  Schema target = crm();
  for (const char* path : {"/fax", "/signup_date", "/birth_city"}) target.elements.push_back({.path = path});
  known.put(target);
  const Schema source = table("a", {{"/fax number", kPhones}, {"/signed up on", kDates}, {"/city of birth", kTowns}});
  const auto expected = ElementsAre("/fax number=/fax", "/signed up on=/signup_date", "/city of birth=/birth_city");
  ASSERT_THAT(proposed(known.match(source, "crm")), expected);
  for (unsigned number = 0; number < 12; ++number) known.learn(crm_source(number));
  EXPECT_THAT(proposed(known.match(source, "crm")), expected);
  known.retrain();
  EXPECT_THAT(proposed(known.match(source, "crm")), expected);
}

TEST_P(Learning, UnrelatedSchemasDoNoHarm) {
  known.learn_crm(0);
  const Source source = crm_source(22);
  const MatchAnswer before = known.match(source.schema, "crm");
  known.put(names("stations", {"/station", "/altitude", "/wind", "/moisture", "/barometer", "/day"}));
  for (int i = 0; i < 10; ++i) {
    const std::string id = fmt::format("weather{}", i);
    known.learn(
        {weather(id), {id, "stations", {{"/name", "/station"}, {"/level", "/altitude"}, {"/observed", "/day"}}}});
  }
  known.retrain();
  const MatchAnswer after = known.match(source.schema, "crm");
  EXPECT_EQ(proposed(after), proposed(before));
  EXPECT_EQ(proposed(after, Decision::accept), proposed(before, Decision::accept));
}

TEST_P(Learning, WhatWasDecidedForThisSourceBeatsWhatOthersDid) {
  known.learn_crm(6);
  const Columns columns = {{"/tel", kPhones}, {"/who", kPeople}, {"/town", kTowns}, {"/ref", "^^##"}, {"/x", "#"}};
  known.learn({table("march", columns), {"march", "crm", {{"/tel", "/notes"}, {"/who", "/full_name"}}, {}, {"/town"}}});
  const MatchAnswer answer = known.match(table("april", columns), "crm");
  EXPECT_THAT(row(answer, "/tel").targets, ElementsAre("/notes"));
  EXPECT_THAT(row(answer, "/town").targets, IsEmpty());
}

TEST_P(Learning, KnownColumnsNeedNoNewReview) {
  known.put(ledger());
  known.learn({cryptic("march"), cryptic_truth("march")});
  Schema april = cryptic("april");
  const auto expect_settled = [&](size_t pairs) {
    const MatchAnswer answer = known.match(april, "ledger");
    EXPECT_THAT(proposed(answer, Decision::accept), testing::SizeIs(pairs));
    EXPECT_THAT(proposed(answer, Decision::accept),
                testing::IsSubsetOf({"/k7=/pallet", "/zq=/shelf", "/vx=/depot", "/mm=/aisle", "/name=/owner"}));
    EXPECT_THAT(answer.review, Each("/comment"));
  };
  std::ranges::reverse(april.elements);
  expect_settled(5);
  april.elements.push_back(table("", {{"/comment", kRemarks}}).elements[0]);
  expect_settled(5);
  std::erase_if(april.elements, [](const Element& element) { return element.path == "/vx"; });
  expect_settled(4);
}

TEST_P(Learning, AKnownNameOverOtherValuesIsNotAccepted) {
  known.learn_crm(0);
  Columns columns = {{"/f1", kPhones}, {"/f2", kPeople}, {"/f3", kTowns}, {"/f4", kEmails}, {"/f5", kBirthdays}};
  known.learn({table("march", columns),
               {"march", "crm", {{"/f1", "/phone"}, {"/f2", "/full_name"}, {"/f3", "/city"}, {"/f4", "/email"}}}});
  columns[0].second = kRemarks;
  EXPECT_THAT(proposed(known.match(table("april", columns), "crm"), Decision::accept), Not(Contains("/f1=/phone")));
}

TEST_P(Learning, ProposesSeveralTargetsAndSeveralSourcesWhereOthersHadThem) {
  known.put(names("b", {"/first name", "/last name", "/address", "/phone"}));
  const Columns columns = {{"/name", kPeople}, {"/street", kStreets}, {"/town", kTowns}};
  for (const std::string id : {"one", "two", "three"}) {
    Columns more = columns;
    for (const std::string extra : {"a", "b"}) more.emplace_back(fmt::format("/{} {}", id, extra), "^^^");
    known.learn(
        {table(id, more),
         {id,
          "b",
          {{"/name", "/first name"}, {"/name", "/last name"}, {"/street", "/address"}, {"/town", "/address"}}}});
  }
  EXPECT_THAT(proposed(known.match(table("a", columns), "b")),
              UnorderedElementsAre("/name=/first name", "/name=/last name", "/street=/address", "/town=/address"));
  EXPECT_THAT(proposed(known.match(table("a", columns), "b", {.one_to_one = true})), testing::SizeIs(2));
}

TEST_P(Learning, ReasonsShareTheScoreAndNameThePrecedent) {
  known.learn_crm(0);
  known.learn({table("acme", {{"/tel", kPhones}}), {"acme", "crm", {{"/tel", "/phone"}}}});
  const MatchAnswer answer =
      known.match(table("a", {{"/tel", kPhones}, {"/dob", kBirthdays}}), "crm", {.explain = true});
  for (const ElementMatch& match : answer.matches) {
    double sum = 0;
    for (const auto& [kind, share] : match.candidates.at(0).explanation.value().evidence) {
      EXPECT_GT(share, 0) << kind;
      sum += share;
    }
    EXPECT_NEAR(sum, 1, 1e-4);
  }
  const Explanation phone = row(answer, "/tel").candidates[0].explanation.value();
  EXPECT_THAT(phone.reason,
              AllOf(HasSubstr("`tel` in `acme`"), HasSubstr("100% of the values look like phone numbers")));
  EXPECT_TRUE(phone.evidence.contains("memory"));
}

struct Accepted {
  double all = 0, right = 0;

  void add(const MatchAnswer& answer, const Mapping& truth) {
    for (const ElementMatch& match : answer.matches) {
      if (match.decision != Decision::accept) continue;
      for (const std::string& target : match.targets) {
        ++all;
        right += truth.correspondences.contains({match.source, target}) ? 1 : 0;
      }
    }
  }
};

Accepted accepted_of(const Known& known, Source (*source_of)(unsigned), double precision = MatchOptions().precision) {
  Accepted accepted;
  for (unsigned number = 100; number < 112; ++number) {
    const Source source = source_of(number);
    accepted.add(known.match(source.schema, "crm", {.precision = precision}), source.truth);
  }
  return accepted;
}

TEST_P(Learning, TheGateIsSafeAsShippedAndOpensWithHistory) {
  known.learn_crm(0);
  const Accepted cold = accepted_of(known, crm_source);
  EXPECT_GE(cold.right, 0.97 * cold.all);
  known.learn_crm(10);
  known.retrain();
  const Accepted warm = accepted_of(known, crm_source);
  EXPECT_GT(warm.all, cold.all);
  EXPECT_GE(warm.right, 0.97 * warm.all);
}

TEST(Gate, AcceptsLessAsMoreIsAskedAndProposesTheSame) {
  Known known;
  known.learn_crm(0);
  EXPECT_GT(accepted_of(known, crm_source, 0.6).all, accepted_of(known, crm_source, 0.995).all);
  const Schema source = crm_source(3).schema;
  MatchAnswer looser = known.match(source, "crm", {.precision = 0.5});
  for (const double precision : {0.8, 0.9, 0.97, 0.995, 1.0}) {
    const MatchAnswer answer = known.match(source, "crm", {.precision = precision});
    EXPECT_THAT(proposed(answer, Decision::accept), testing::IsSubsetOf(proposed(looser, Decision::accept)));
    for (const ElementMatch& match : answer.matches) EXPECT_EQ(match.candidates[0].target, best(looser, match.source));
    looser = answer;
  }
}

// For no reason that shows in the data, a quarter of this team's plain matches are not wanted.
Source fickle_source(unsigned number) {
  Source source = crm_source(number);
  std::mt19937 random(number + 1);
  std::erase_if(source.truth.correspondences, [&](const Correspondence& pair) {
    return random() % 4 == 0 && source.truth.unmatched.insert(pair.source).second;
  });
  return source;
}

TEST(Gate, ClosesWhenRetrainingFindsThatSureMatchesWereWrong) {
  Known known;
  known.learn_crm(0);
  for (unsigned number = 0; number < 30; ++number) known.learn(fickle_source(number));
  known.retrain();
  const Accepted strict = accepted_of(known, fickle_source);
  EXPECT_LE(strict.all - strict.right, 1) << "of " << strict.all;
  EXPECT_GT(accepted_of(known, fickle_source, 0.6).all, strict.all);
}

TEST(Retraining, MakesScoresTheShareThatIsRight) {
  Known known;
  known.learn_crm(0);
  for (unsigned number = 0; number < 30; ++number) known.learn(fickle_source(number));
  known.retrain();
  double expected = 0;
  double right = 0;
  for (unsigned number = 100; number < 120; ++number) {
    const Source source = fickle_source(number);
    for (const ElementMatch& match : known.match(source.schema, "crm").matches) {
      expected += match.candidates[0].score;
      right += source.truth.correspondences.contains({match.source, match.candidates[0].target}) ? 1 : 0;
    }
  }
  EXPECT_NEAR(expected / right, 1, 0.15);
}

// Its headers have slipped: each stands over the values of some other field.
Source mislabelled_source(unsigned number) {
  const std::string id = fmt::format("source{}", number);
  std::vector<CrmField> headers = crm_fields();
  std::ranges::shuffle(headers, std::mt19937(number));
  Columns columns;
  Mapping truth{id, "crm"};
  for (size_t i = 0; i < headers.size(); ++i) {
    columns.emplace_back(headers[i].target, crm_fields()[i].pattern);
    truth.correspondences.insert({headers[i].target, crm_fields()[i].target});
  }
  std::ranges::shuffle(columns, std::mt19937(number + 1));
  return {table(id, columns), truth};
}

TEST(Retraining, LearnsWhichEvidenceCountsInOneSubjectAndLeavesOthersAlone) {
  Known known;
  known.learn_crm(0);
  for (unsigned number = 0; number < 16; ++number) known.learn(mislabelled_source(number));
  const auto mean_true_score = [&] {
    double sum = 0;
    for (unsigned number = 100; number < 105; ++number) {
      const Source source = mislabelled_source(number);
      const MatchAnswer answer = known.match(source.schema, "crm");
      for (const auto& [path, target] : source.truth.correspondences) sum += score(answer, path, target);
    }
    return sum / static_cast<double>(5 * crm_fields().size());
  };
  const auto other_subject = [&] { return known.match(weather("a"), weather("b"), {.matrix = true}).matrix->values; };
  const double before = mean_true_score();
  const std::vector<float> other_before = other_subject();
  known.retrain();
  EXPECT_LT(1 - mean_true_score(), (1 - before) / 2);
  EXPECT_EQ(other_subject(), other_before);
}

TEST(Retraining, CopesWithMappingsThatDecideNothingOrOnlyReject) {
  for (const bool rejects : {false, true}) {
    Known known;
    known.learn_crm(0);
    for (unsigned number = 0; number < 4; ++number) {
      const Source source = crm_source(number);
      Mapping mapping{source.schema.id, "crm"};
      if (rejects) mapping.rejected = {{*source.truth.unmatched.begin(), "/notes"}};
      known.learn({source.schema, mapping});
    }
    known.retrain();
    EXPECT_THAT(proposed(known.match(table("a", {{"/email", kEmails}}), "crm")), ElementsAre("/email=/email"));
  }
}

TEST(Retraining, ReportsProgressCanBeCancelledAndMeasuresAccuracy) {
  Known known;
  known.learn_crm(8);
  EXPECT_FALSE(known.memory.train([](double share) { return share < 0.3; }));
  std::vector<double> shares;
  const auto training = known.memory.train([&](double share) { return shares.emplace_back(share) >= 0; });
  EXPECT_GT(shares.size(), 2);
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_LE(shares.back(), 1);
  EXPECT_THAT(known.memory.accuracy(), IsEmpty());

  known.apply({.training = training});
  const std::vector<AccuracyPoint> curve = known.memory.accuracy();
  ASSERT_GE(curve.size(), 2);
  EXPECT_EQ(curve.front().mappings, 0);
  EXPECT_EQ(curve.back().mappings, 7) << "each source is left out of its own trial";
  EXPECT_GT(curve.back().top1, curve.front().top1);
}

TEST(OneToOne, IsTheBestOfAllAssignments) {
  const Known known;
  const Schema source = names("a", {"/date", "/order date", "/order number", "/number"});
  const Schema target = names("b", {"/date ordered", "/order no", "/date shipped", "/line number"});
  MatchOptions options{.method = Method::basic, .matrix = true, .one_to_one = true};
  for (const Element& element : target.elements) options.constraints.push_back({.labels = {element.path}, .min = 1});
  for (const Method method : {Method::basic, Method::automatic}) {
    options.method = method;
    const MatchAnswer answer = known.match(source, target, options);
    double found = 1;
    for (const ElementMatch& match : answer.matches) found *= score(answer, match.source, match.targets.at(0));
    std::array<size_t, 4> assignment = {0, 1, 2, 3};
    do {
      double product = 1;
      for (size_t s = 0; s < 4; ++s) product *= answer.matrix->values[4 * s + assignment[s]];
      EXPECT_LE(product, found * 1.0001);
    } while (std::ranges::next_permutation(assignment).found);
  }
}

}  // namespace
}  // namespace mkb
