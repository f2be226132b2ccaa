// LSD, and what a domain's settings and a person's feedback do.
#include "tests/matching/known.h"

namespace mkb {
namespace {

const MatchOptions kLsd{.method = Method::lsd};

// A domain's settings serve the default method as well.
class Settings : public EachMethod {};
INSTANTIATE_TEST_SUITE_P(, Settings, testing::Values(Method::lsd, Method::automatic));

TEST(Lsd, NeedsADomain) {
  Known known;
  known.learn_crm(1);
  known.apply({.removed_domains = {"crm"}});
  EXPECT_THAT([&] { known.match("source0", "crm", kLsd); }, Refused("domain"));
}

TEST(Lsd, RefusesAnUnknownLearner) {
  Known known;
  known.learn_crm(1);
  EXPECT_THAT([&] { known.match("source0", "crm", {.method = Method::lsd, .learners = {"oracle"}}); },
              Refused("oracle"));
}

TEST(Lsd, StartsFromTheMediatedSchemasOwnNames) {
  Known known;
  known.learn_crm(0);
  EXPECT_THAT(proposed(known.match(names("a", {"/Email", "/town", "/CreditLimit"}), "crm", kLsd)),
              ElementsAre("/Email=/email", "/town=/city", "/CreditLimit=/credit_limit"));
}

TEST(Lsd, LearnsOtherAsALabel) {
  Known known;
  known.learn_crm(3);
  const Schema source = table("a", {{"/phone", kPhones}, {"/clerk email", kEmails}});
  ASSERT_THAT(row(known.match(source, "crm", kLsd), "/clerk email").targets, ElementsAre("/email"));
  for (const std::string id : {"one", "two"}) {
    known.learn({table(id, {{"/clerk email", kEmails}, {"/email", kEmails}}),
                 {id, "crm", {{"/email", "/email"}}, {}, {"/clerk email"}}});
  }
  const MatchAnswer answer = known.match(source, "crm", kLsd);
  EXPECT_THAT(proposed(answer), ElementsAre("/phone=/phone"));
  EXPECT_EQ(row(answer, "/clerk email").decision, Decision::none);
}

// In each source the names are shuffled anew, so they agree within a source and mislead across sources.
TEST(Lsd, LearnsToDistrustNamesThatOnlyVouchForThemselves) {
  const std::vector<std::string> words = {"/alder", "/birch", "/cedar", "/hazel", "/larch", "/maple"};
  const std::vector<std::string_view> patterns = {kPhones, kTowns, kPrices, kEmails, kDates, kTiers};
  const auto source_of = [&](size_t turn) {
    Columns columns;
    Mapping truth{fmt::format("source{}", turn), "b"};
    for (size_t i = 0; i < words.size(); ++i) {
      const size_t label = (i + turn) % words.size();
      columns.emplace_back(words[i], patterns[label]);
      truth.correspondences.insert({words[i], fmt::format("/label{}", label)});
    }
    return Source{table(truth.source, columns), truth};
  };
  Known known;
  known.put(names("b", {"/label0", "/label1", "/label2", "/label3", "/label4", "/label5"}));
  known.set_domain("b");
  for (size_t turn = 0; turn < 3; ++turn) known.learn(source_of(turn));
  const Source source = source_of(4);
  const MatchAnswer answer = known.match(source.schema, "b", kLsd);
  for (const auto& [path, label] : source.truth.correspondences) EXPECT_GT(score(answer, path, label), 0.5) << path;
}

TEST(Lsd, TheXmlLearnerTellsElementsApartByWhatIsBelowThem) {
  Known known;
  known.put(names("b", {"/ad/agent/name", "/ad/agent/phone", "/ad/site/street", "/ad/site/city"}));
  known.set_domain("b");
  known.learn(
      {table("one", {{"/r/p/name", kPeople}, {"/r/p/tel", kPhones}, {"/r/q/road", kStreets}, {"/r/q/town", kTowns}}),
       {"one",
        "b",
        {{"/r", "/ad"},
         {"/r/p", "/ad/agent"},
         {"/r/p/name", "/ad/agent/name"},
         {"/r/p/tel", "/ad/agent/phone"},
         {"/r/q", "/ad/site"},
         {"/r/q/road", "/ad/site/street"},
         {"/r/q/town", "/ad/site/city"}}}});
  const Schema source =
      table("a", {{"/x/y/f1", kTowns}, {"/x/y/f2", kStreets}, {"/x/z/f3", kPhones}, {"/x/z/f4", kPeople}});
  const Mapping truth{.correspondences = {{"/x", "/ad"}, {"/x/y", "/ad/site"}, {"/x/z", "/ad/agent"}}};
  MatchOptions options{.method = Method::lsd, .learners = {"content"}, .constrained = false};
  EXPECT_THAT(misses(known.match(source, "b", options), truth), Not(IsEmpty()));
  options.learners.emplace_back("xml");
  EXPECT_THAT(misses(known.match(source, "b", options), truth), IsEmpty());
}

TEST(Lsd, TheFormatLearnerKnowsCodesThatItHasNeverSeen) {
  Known known;
  known.put(names("b", {"/course", "/room"}));
  known.set_domain("b");
  known.learn({table("one", {{"/p", "^^^###"}, {"/q", "#-^/##"}}), {"one", "b", {{"/p", "/course"}, {"/q", "/room"}}}});
  EXPECT_THAT(proposed(known.match(table("a", {{"/x", "#-^/##"}, {"/y", "^^^###"}}), "b",
                                   {.method = Method::lsd, .learners = {"format"}})),
              ElementsAre("/x=/room", "/y=/course"));
}

TEST(Lsd, LetsTwoColumnsShareAFieldUnlessAHardConstraintForbidsIt) {
  Known known;
  known.learn_crm(6);
  const Schema source = table("a", {{"/tel", kPhones}, {"/Phone", kPhones}});
  EXPECT_THAT(proposed(known.match(source, "crm", kLsd)), ElementsAre("/tel=/phone", "/Phone=/phone"));
  known.set_domain("crm", {{{.labels = {"/phone"}, .max = 1}}});
  EXPECT_THAT(proposed(known.match(source, "crm", kLsd)), Contains(testing::EndsWith("=/phone")).Times(1));
}

TEST_P(Settings, SynonymsJoinWordsThatNoDictionaryDoes) {
  known.put(names("b", {"/berths", "/draught", "/harbour"}));
  const Schema source = names("a", {"/keel_clearance", "/Kojen", "/lying"});
  const Mapping truth{
      .correspondences = {{"/keel_clearance", "/draught"}, {"/Kojen", "/berths"}, {"/lying", "/harbour"}}};
  known.set_domain("b");
  ASSERT_THAT(misses(known.match(source, "b", options), truth), Not(IsEmpty()));
  known.set_domain("b", {.synonyms = {{"draught", "keel clearance"}, {"berth", "kojen"}, {"Harbour", "lying"}}});
  EXPECT_THAT(proposed(known.match(source, "b", options)),
              ElementsAre("/keel_clearance=/draught", "/Kojen=/berths", "/lying=/harbour"));
}

TEST_P(Settings, RecognisersKnowWordsAndPatterns) {
  known.put(names("b", {"/hull", "/maker", "/harbour"}));
  const Schema source =
      table("a", {{"/c1", "{SKERRY  BAY|st. orrin's|Port Ansel}"}, {"/c2", "^^-####"}, {"/c3", "^^-####x"}});
  known.set_domain("b", {.recognisers = {{.label = "/harbour", .words = {"Skerry Bay", "St Orrins", "Port Ansel"}},
                                         {.label = "/hull", .pattern = R"([A-Z]{2}-\d{4})"}}});
  const MatchAnswer answer = known.match(source, "b", options);
  EXPECT_THAT(proposed(answer), testing::IsSupersetOf({"/c1=/harbour", "/c2=/hull"}));
  EXPECT_THAT(proposed(answer), Not(Contains("/c3=/hull"))) << "a pattern must match the whole value";
}

TEST_P(Settings, ARecogniserSkipsMarksForMissingValues) {
  known.put(names("b", {"/maker", "/harbour"}));
  known.set_domain("b", {.recognisers = {{.label = "/harbour", .words = {"Skerry Bay", "Port Ansel"}}}});
  const auto score_of = [&](std::string_view values) {
    return score(known.match(table("a", {{"/c1", values}}), "b", options), "/c1", "/harbour");
  };
  EXPECT_GT(score_of("{Skerry Bay|Port Ansel|N/A|N/A|-|null}"), score_of("{Skerry Bay|Port Ansel}") - 0.05);
}

TEST_P(Settings, TheRecognisersOfOneLabelAddUp) {
  known.put(names("b", {"/maker", "/harbour"}));
  const auto score_with = [&](std::vector<Recogniser> recognisers) {
    known.set_domain("b", {.recognisers = std::move(recognisers)});
    return score(known.match(table("a", {{"/c1", "{Skerry Bay|Pier 7}"}}), "b", options), "/c1", "/harbour");
  };
  EXPECT_EQ(score_with({{"/harbour", {"Skerry Bay"}}, {"/harbour", {}, R"(Pier \d)"}}),
            score_with({{"/harbour", {"Skerry Bay", "Pier 7"}}}));
}

TEST_P(Settings, AnswersWithTheMostSpecificLabelThatIsCertain) {
  known.put(names("b", {"/course credit", "/section credit", "/fee", "/title", "/room"}));
  known.set_domain("b",
                   {.hierarchy = {{"credit", {"/course credit", "/section credit"}}, {"figure", {"credit", "/fee"}}}});
  const MatchAnswer vague = known.match(names("a", {"/title", "/credits"}), "b", options);
  EXPECT_EQ(row(vague, "/credits").general, "credit");
  EXPECT_NE(row(vague, "/credits").decision, Decision::accept);
  EXPECT_EQ(row(vague, "/title").general, "");

  const MatchAnswer plain = known.match(names("a", {"/title", "/section_credits"}), "b", options);
  EXPECT_THAT(row(plain, "/section_credits").targets, ElementsAre("/section credit"));
  EXPECT_EQ(row(plain, "/section_credits").general, "");
}

TEST(Domains, ThatAreNotSoundAreRefused) {
  Known known;
  known.learn_crm(0);
  const auto setting = [&](const Domain& domain) { return [&known, domain] { known.set_domain("crm", domain); }; };
  EXPECT_THAT(setting({.recognisers = {{.label = "/county", .words = {"Kent"}}}}), Refused("/county"));
  EXPECT_THAT(setting({.recognisers = {{.label = "/city", .pattern = "(open"}}}), Refused("pattern"));
  EXPECT_THAT(setting({.hierarchy = {{"place", {"/city", "/county"}}}}), Refused("/county"));
  EXPECT_THAT(setting({.hierarchy = {{"a", {"b"}}, {"b", {"a"}}}}), Refused("below itself"));
  EXPECT_THAT(setting({.hierarchy = {{"a", {"/city"}}, {"b", {"/city"}}}}), Refused("/city"));
}

class Feedback : public Settings {};
INSTANTIATE_TEST_SUITE_P(, Feedback, testing::Values(Method::lsd, Method::automatic));

TEST_P(Feedback, ConfirmingOneOfTwoLookAlikesSettlesTheOther) {
  known.put(table("b", {{"/home phone", kPhones}, {"/work phone", kPhones}}));
  known.set_domain("b");
  known.put(table("a", {{"/phone a", kPhones}, {"/phone b", kPhones}}));
  for (const auto& [confirmed, left] : {std::pair("/home phone", "/work phone"), {"/work phone", "/home phone"}}) {
    known.decide({"a", "b", {{"/phone a", confirmed}}});
    EXPECT_THAT(row(known.match("a", "b", options), "/phone b").targets, ElementsAre(left));
  }
}

TEST_P(Feedback, ConfirmingAParentPlacesItsChildren) {
  known.put(names("b", {"/ad/owner/name", "/ad/owner/phone", "/ad/agent/name", "/ad/agent/phone"}));
  known.set_domain("b");
  known.put(names("a", {"/ad/p/name", "/ad/p/phone", "/ad/q/name", "/ad/q/phone"}));
  for (const std::string parent : {"/ad/owner", "/ad/agent"}) {
    known.decide({"a", "b", {{"/ad/p", parent}}});
    const MatchAnswer answer = known.match("a", "b", options);
    EXPECT_EQ(best(answer, "/ad/p/name"), parent + "/name");
    EXPECT_EQ(best(answer, "/ad/p/phone"), parent + "/phone");
    EXPECT_NE(best(answer, "/ad/q/phone"), parent + "/phone");
  }
}

TEST_P(Feedback, TheDoubtfulAreReviewedFirstAndTheDecidedNoMore) {
  known.put(table("b", {{"/email", kEmails}, {"/home phone", kPhones}, {"/work phone", kPhones}}));
  known.set_domain("b");
  known.put(table("a", {{"/email", kEmails}, {"/phone", kPhones}}));
  const MatchAnswer answer = known.match("a", "b", options);
  ASSERT_THAT(answer.review, Not(IsEmpty()));
  EXPECT_EQ(answer.review[0], "/phone");
  for (const ElementMatch& match : answer.matches) {
    EXPECT_EQ(std::ranges::count(answer.review, match.source), match.decision == Decision::review ? 1 : 0);
  }
  known.decide({"a", "b", {{"/phone", "/work phone"}}});
  EXPECT_THAT(known.match("a", "b", options).review, Each("/email"));
}

}  // namespace
}  // namespace mkb
