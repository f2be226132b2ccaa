// What the default method knows with an empty store.
#include "tests/matching/known.h"

namespace mkb {
namespace {

class DayOne : public EitherWay {
 protected:
  // Each pair is a source's name and the target's name for it. Order is no clue, and the target has `others` too.
  void expect_pairs(const std::vector<Correspondence>& pairs, std::vector<std::string> others = {}) {
    std::vector<std::string> sources;
    std::vector<std::string> expected;
    for (const auto& [source, target] : pairs) {
      sources.push_back(source);
      others.insert(others.begin(), target);
      expected.push_back(fmt::format("{}={}", source, target));
    }
    EXPECT_EQ(proposed(known.match(names("a", sources), names("b", others))), expected);
  }
};
INSTANTIATE_TEST_SUITE_P(, DayOne, testing::Bool(), way_name);

TEST_P(DayOne, SaysWhichEncoderItUses) { EXPECT_EQ(known.memory.encoder_name().empty(), !GetParam()); }

TEST_P(DayOne, ReadsAbbreviations) {
  expect_pairs({{"/qty", "/quantity"}, {"/dob", "/date of birth"}, {"/cust_no", "/customer number"}},
               {"/quality", "/date of order", "/customer name"});
}

TEST_P(DayOne, ReadsRunTogetherWords) {
  expect_pairs(
      {{"/shiptoaddr", "/shipping address"}, {"/ORDERDATE", "/date_of_order"}, {"/unitprice", "/PricePerUnit"}},
      {"/billing address", "/shipping cost"});
}

TEST_P(DayOne, KnowsSynonyms) {
  expect_pairs({{"/surname", "/last name"}, {"/zip", "/postal code"}, {"/vendor", "/supplier"}, {"/sex", "/gender"}},
               {"/first name", "/country code"});
}

TEST_P(DayOne, TellsOppositesApart) {
  expect_pairs({{"/start_dt", "/BeginDate"}, {"/end_dt", "/FinishDate"}});
  expect_pairs({{"/bill_city", "/BillingTown"}, {"/ship_city", "/DeliveryTown"}});
  expect_pairs({{"/min_temp", "/TemperatureMinimum"}, {"/max_temp", "/TemperatureMaximum"}});
  expect_pairs({{"/address1", "/AddressLine1"}, {"/address2", "/AddressLine2"}});
}

TEST_P(DayOne, DoesNotTakeAnOppositeForWantOfBetter) {
  for (const auto& [source, target] : std::vector<Correspondence>{{"/start date", "/end date"},
                                                                  {"/bill to city", "/ship to city"},
                                                                  {"/min price", "/max price"},
                                                                  {"/address1", "/address2"}}) {
    const MatchAnswer answer = known.match(names("a", {"/id", source, "/colour"}), names("b", {target, "/id", "/url"}));
    EXPECT_LT(score(answer, source, target), 0.5) << source;
    EXPECT_NE(row(answer, source).decision, Decision::accept) << source;
  }
}

TEST_P(DayOne, KnowsWhatValuesLookLike) {
  const Schema target = names("b", {"/price", "/email", "/phone", "/date", "/product code"});
  for (const std::string_view dates :
       {kDates, std::string_view("{1|2}%/0%/202#"), std::string_view("% {March|June} 202#"),
        std::string_view("{Jan|Oct} %, 202#")}) {
    const MatchAnswer answer = known.match(
        table("a", {{"/c1", kPhones}, {"/c2", dates}, {"/c3", "^^-####"}, {"/c4", kPrices}, {"/c5", kEmails}}), target);
    const Mapping truth{
        .correspondences = {
            {"/c1", "/phone"}, {"/c2", "/date"}, {"/c3", "/product code"}, {"/c4", "/price"}, {"/c5", "/email"}}};
    EXPECT_THAT(misses(answer, truth), IsEmpty()) << dates;
  }
}

TEST_P(DayOne, YesAndNoAreNotEmailAddresses) {
  const Schema source = table("a", {{"/Name", kPeople}, {"/Email verified", kYesNo}});
  for (const std::string_view values : {kEmails, std::string_view()}) {
    const Schema target = table("b", {{"/email", values}, {"/name", values.empty() ? "" : kPeople}});
    EXPECT_THAT(proposed(known.match(source, target)), ElementsAre("/Name=/name")) << values;
  }
}

TEST_P(DayOne, ThreeDatesDoNotAllLandOnOneField) {
  const Schema source =
      table("a", {{"/order date", kDates}, {"/ship date", kDates}, {"/due date", kDates}, {"/total", kPrices}});
  const MatchAnswer named = known.match(source, table("b", {{"/amount", kPrices}, {"/ordered on", kDates}}));
  EXPECT_THAT(proposed(named), ElementsAre("/order date=/ordered on", "/total=/amount"));

  const MatchAnswer vague = known.match(source, table("b", {{"/amount", kPrices}, {"/date", kDates}}));
  EXPECT_THAT(proposed(vague), Contains(testing::EndsWith("=/date")).Times(testing::Lt(3)));
  EXPECT_THAT(proposed(vague, Decision::accept), Not(Contains(testing::EndsWith("=/date"))));
}

TEST_P(DayOne, AcceptsWhatIsBeyondDoubt) {
  const Columns columns = {{"/email", kEmails}, {"/phone", kPhones}, {"/birth date", kBirthdays}, {"/city", kTowns}};
  EXPECT_THAT(proposed(known.match(table("a", columns), table("b", columns)), Decision::accept), testing::SizeIs(4));
}

TEST_P(DayOne, ProposesNothingBetweenUnrelatedSchemas) {
  const Schema source = table("a", {{"/wind speed", "%.#"}, {"/humidity", "%#"}, {"/cloud cover", "{clear|overcast}"}});
  const Schema target = table("b", {{"/email", kEmails}, {"/full name", kPeople}, {"/street", kStreets}});
  const MatchAnswer answer = known.match(source, target);
  EXPECT_THAT(proposed(answer), IsEmpty());
  EXPECT_THAT(answer.matches, Each(testing::Field(&ElementMatch::decision, Decision::none)));
  EXPECT_THAT(answer.matches, Each(testing::Field(&ElementMatch::candidates, Not(IsEmpty()))));
}

TEST_P(DayOne, OffersTheTwoThatAreLeftOverForReview) {
  const MatchAnswer answer =
      known.match(table("a", {{"/email", kEmails}, {"/phone", kPhones}, {"/city", kTowns}, {"/since", kDates}}),
                  table("b", {{"/enrolled", kBirthdays}, {"/city", kTowns}, {"/email", kEmails}, {"/phone", kPhones}}));
  EXPECT_THAT(proposed(answer, Decision::review), Contains("/since=/enrolled"));
}

TEST_P(DayOne, ReadsDescriptions) {
  const Schema source = schema_of("a", {{.path = "/ZZ01", .description = "Number of the customer"},
                                        {.path = "/ZZ02", .description = "Currency of the invoice"},
                                        {.path = "/ZZ03", .description = "Gross weight of the goods"}});
  EXPECT_THAT(proposed(known.match(source, names("b", {"/currency", "/gross weight", "/customer number", "/carrier"}))),
              ElementsAre("/ZZ01=/customer number", "/ZZ02=/currency", "/ZZ03=/gross weight"));
}

TEST_P(DayOne, TellsNamesakesApartByTheirParents) {
  const MatchAnswer answer = known.match(
      names("a", {"/po/buyer/name", "/po/buyer/city", "/po/vendor/name", "/po/vendor/city"}),
      names("b", {"/order/supplier/city", "/order/supplier/name", "/order/buyer/city", "/order/buyer/name"}));
  EXPECT_EQ(best(answer, "/po/buyer/name"), "/order/buyer/name");
  EXPECT_EQ(best(answer, "/po/vendor/city"), "/order/supplier/city");
  EXPECT_EQ(best(answer, "/po/vendor"), "/order/supplier");
}

TEST(Meaning, FindsWhatSharesNoWordWithItsTarget) {
  const Known known({.encoder = MKB_ENCODER_DIR});
  const MatchAnswer answer = known.match(
      table("a", {{"/c1", "{violin|cello|trumpet|oboe|flute}"}, {"/c2", "{spaniel|poodle|terrier|beagle|collie}"}}),
      names("b", {"/dog breed", "/vehicle", "/musical instrument"}));
  EXPECT_EQ(best(answer, "/c1"), "/musical instrument");
  EXPECT_EQ(best(answer, "/c2"), "/dog breed");
}

TEST(Models, ThatCannotBeReadAreRefused) {
  EXPECT_THAT([] { Known({.fusion = "no-such-model"}); }, Refused("no-such-model"));
  EXPECT_THAT([] { Known({.fusion = MKB_SOURCE_DIR "/LICENSE"}); }, Refused("not a fusion model"));
}

}  // namespace
}  // namespace mkb
