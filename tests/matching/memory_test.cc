// An answer is a function of the facts and of the last training.
#include <future>

#include "tests/matching/known.h"

namespace mkb {
namespace {

// Every method's score for every pair, onto a stored target and onto one that is not.
std::vector<float> all_scores(const Known& known) {
  std::vector<float> all;
  const auto add = [&](const MatchAnswer& answer) {
    std::ranges::copy(answer.matrix->values, std::back_inserter(all));
  };
  for (const Method method : kMethods) {
    const MatchOptions options{.method = method, .matrix = true};
    add(known.match(crm_source(30).schema, "crm", options));
    if (method != Method::lsd) add(known.match(crm_source(31).schema, crm_source(32).schema, options));
  }
  return all;
}

TEST(Forgetting, AMappingLeavesNoTrace) {
  Known known;
  known.learn_crm(3);
  const Source extra = crm_source(3);
  known.put(extra.schema);
  const auto records = known.records;
  const std::vector<float> before = all_scores(known);
  known.decide(extra.truth);
  EXPECT_NE(all_scores(known), before);
  known.apply({.removed_mappings = {{extra.schema.id, "crm"}}});
  EXPECT_EQ(all_scores(known), before);
  EXPECT_TRUE(known.records == records);
}

TEST(Forgetting, ASchemaLeavesNoTraceOnceRetrained) {
  Known known;
  known.learn_crm(3);
  known.retrain();
  const auto records = known.records;
  const std::vector<float> before = all_scores(known);
  known.learn(crm_source(3));
  known.decide({"source0", "source3", {{"/batch", "/checksum"}}});
  known.retrain();
  known.apply({.removed_schemas = {"source3"}});
  known.retrain();
  EXPECT_EQ(all_scores(known), before);
  EXPECT_TRUE(known.records == records);
  EXPECT_THAT(known.memory.find_elements("checksum", 10), Each(testing::Field(&SearchHit::schema, Not("source3"))));
}

// Facts come in a random order, after wrong ones that are replaced, and among others that are taken back.
TEST(Arrival, OrderAndDetoursDoNotMatter) {
  Known straight;
  straight.learn_crm(5);
  straight.retrain();
  const std::vector<float> expected = all_scores(straight);
  for (unsigned seed = 0; seed < 4; ++seed) {
    std::mt19937 random(seed);
    std::vector<unsigned> order = {0, 1, 2, 3, 4, 5, 6};
    std::ranges::shuffle(order, random);
    Known known;
    for (const unsigned number : order) known.put(crm_source(number).schema);
    known.learn_crm(0);
    std::ranges::shuffle(order, random);
    for (const unsigned number : order) {
      const Mapping truth = crm_source(number).truth;
      known.decide({truth.source, "crm", {{*truth.unmatched.begin(), "/notes"}}, {*truth.correspondences.begin()}});
      known.match(truth.source, "crm");
      known.decide(truth);
    }
    known.apply({.removed_schemas = {"source5", "source6"}});
    known.retrain();
    EXPECT_EQ(all_scores(known), expected) << seed;
    EXPECT_TRUE(known.records == straight.records) << seed;
  }
}

TEST(Restoring, GivesTheSameAnswersAndGoesOnLearningAlike) {
  Known known;
  known.learn_crm(5);
  known.retrain();
  Known restored;
  restored.restore_from(known, "crm");
  EXPECT_EQ(all_scores(restored), all_scores(known));
  EXPECT_EQ(restored.memory.accuracy().size(), known.memory.accuracy().size());
  for (Known* each : {&known, &restored}) {
    each->apply({.removed_schemas = {"source1"}});
    each->learn(crm_source(7));
  }
  EXPECT_EQ(all_scores(restored), all_scores(known));
  EXPECT_TRUE(restored.records == known.records);
}

TEST(Updates, ChangeNothingUntilTheyAreCommitted) {
  Known known;
  known.learn_crm(2);
  known.put(crm_source(2).schema);
  const std::vector<float> before = all_scores(known);
  Memory::Update update = known.memory.prepare({.revision = 7, .mappings = {{crm_source(2).truth}}});
  EXPECT_EQ(all_scores(known), before);
  known.memory.commit(std::move(update));
  EXPECT_NE(all_scores(known), before);
  EXPECT_EQ(known.match("source2", "crm").revision, 7);
}

TEST(Updates, OfAMappingWriteNoMoreAsTheStoreGrows) {
  const auto written = [](unsigned sources) {
    Known known;
    known.learn_crm(sources);
    known.put(crm_source(100).schema);
    size_t bytes = 0;
    for (const auto& record : known.memory.prepare({.mappings = {{crm_source(100).truth}}}).records) {
      bytes += record.key.size() + record.value.value_or("").size();
    }
    return bytes;
  };
  EXPECT_LE(written(60), written(2) * 5 / 4);
}

TEST(Updates, MadeWhileTrainingRunsAreKept) {
  Known known;
  known.learn_crm(4);
  Known expected;
  expected.learn_crm(4);
  expected.retrain();
  const auto write = [](Known& each) {
    each.learn(crm_source(9));
    each.apply({.removed_schemas = {"source1"}});
  };
  write(expected);
  bool written = false;
  known.apply({.training = known.memory.train([&](double) {
    if (!std::exchange(written, true)) write(known);
    return true;
  })});
  EXPECT_EQ(all_scores(known), all_scores(expected));
}

TEST(Threads, SeeTheStoreBeforeAChangeOrAfterIt) {
  Known known;
  known.learn_crm(3);
  known.put(crm_source(3).schema);
  const auto change = [&](uint64_t revision) {
    known.apply(revision % 2 == 0 ? FactChange{.revision = revision, .removed_mappings = {{"source3", "crm"}}}
                                  : FactChange{.revision = revision, .mappings = {{crm_source(3).truth}}});
  };
  const Schema source = crm_source(30).schema;
  for (const Method method : kMethods) {
    const auto ask = [&] { return known.match(source, "crm", {.method = method, .matrix = true}); };
    std::array<std::vector<float>, 2> expected;
    for (const uint64_t revision : {0, 1}) {
      change(revision);
      expected.at(revision) = ask().matrix->values;
    }
    const auto read = [&] {
      for (int i = 0; i < 5; ++i) {
        const MatchAnswer answer = ask();
        EXPECT_EQ(answer.matrix->values, expected.at(answer.revision % 2));
      }
    };
    const std::array readers = {std::async(std::launch::async, read), std::async(std::launch::async, read)};
    for (uint64_t revision = 2; revision < 12; ++revision) change(revision);
  }
}

TEST(Search, FindsSchemasAndElementsByLikeness) {
  Known known;
  known.learn_crm(3);
  known.put(weather("weather"));
  const auto asked = std::make_shared<const Schema>(weather("asked"));
  EXPECT_EQ(known.memory.similar_schemas(asked, 3).at(0).schema, "weather");
  EXPECT_EQ(known.memory.similar_elements(asked, "/level", 3).at(0).schema, "weather");
  EXPECT_EQ(known.memory.find_elements("WindSpeed", 3).at(0).path, "/wind speed");
  EXPECT_THAT(known.memory.similar_schemas("source0", 9), Each(testing::Field(&SearchHit::schema, Not("source0"))));
  EXPECT_THAT([&] { known.memory.similar_elements("weather", "/rain", 3); }, Refused("/rain"));
}

TEST(Copies, AThousandOfAColumnDoNotOutvoteTheRest) {
  const Schema source = names("a", {"/tare", "/lading"});
  const Schema target = names("b", {"/cargo", "/empty weight"});
  const auto scores_with = [&](size_t copies) {
    Known known;
    known.put(names("p", {"/tare", "/lading"}));
    known.put(names("q", {"/empty weight", "/cargo"}));
    known.decide({"p", "q", {{"/tare", "/empty weight"}, {"/lading", "/cargo"}}});
    FactChange change;
    for (size_t i = 0; i < copies; ++i) {
      change.schemas.push_back(std::make_shared<const Schema>(names(fmt::format("copy{}", i), {"/tare cargo"})));
    }
    known.apply(change);
    const MatchAnswer answer = known.match(source, target, {.method = Method::mkb, .matrix = true});
    EXPECT_EQ(best(answer, "/tare"), "/empty weight");
    return answer.matrix->values;
  };
  EXPECT_THAT(scores_with(1000), testing::Pointwise(testing::FloatNear(0.02F), scores_with(1)));
}

TEST_P(EachMethod, AThousandCopiesOfAMappedSourceDoNotDrownTheOthers) {
  known.learn_crm(8);
  const Source source = crm_source(20);
  const size_t before = misses(known.match(source.schema, "crm", options), source.truth).size();
  Schema copy = table("", {{"/hotline", kPhones}, {"/branch town", kTowns}, {"/clerk", kPeople}});
  FactChange change;
  for (int i = 0; i < 1000; ++i) {
    copy.id = fmt::format("copy{}", i);
    change.schemas.push_back(std::make_shared<const Schema>(copy));
    change.mappings.push_back({{copy.id, "crm", {{"/hotline", "/notes"}}, {}, {"/branch town", "/clerk"}}});
  }
  known.apply(change);
  EXPECT_THAT(misses(known.match(source.schema, "crm", options), source.truth), testing::SizeIs(testing::Le(before)));
}

TEST_P(EachMethod, AThousandCopiesOfADecisionCountAsOne) {
  known.learn_crm(8);
  const Schema source = table("a", {{"/tel", kPhones}, {"/who", kPeople}, {"/born", kBirthdays}});
  Schema copy = table("", {{"/tel", kPhones}, {"/clerk", kPeople}});
  for (const auto& [from, to] : {std::pair(0, 1), {1, 1000}}) {
    FactChange change;
    for (int i = from; i < to; ++i) {
      copy.id = fmt::format("copy{}", i);
      change.schemas.push_back(std::make_shared<const Schema>(copy));
      change.mappings.push_back({{copy.id, "crm", {{"/tel", "/notes"}}}});
    }
    known.apply(change);
    EXPECT_EQ(best(known.match(source, "crm", options), "/tel"), "/phone") << to << " copies";
  }
}

TEST_P(EachMethod, AWholeAddressDoesNotFuseItsParts) {
  const Columns parts = {{"/street", kStreets}, {"/city", kTowns}, {"/postcode", kPostcodes}};
  known.put(table("b", parts));
  known.set_domain("b");
  known.put(table("whole", {{"/address", "%# {Elm|Mill} Street, {Boston|Denver} %####"}}));
  known.decide({"whole", "b", {{"/address", "/street"}, {"/address", "/city"}, {"/address", "/postcode"}}});
  const MatchAnswer answer =
      known.match(table("a", {{"/postcode", kPostcodes}, {"/street", kStreets}, {"/city", kTowns}}), "b", options);
  EXPECT_THAT(proposed(answer), ElementsAre("/postcode=/postcode", "/street=/street", "/city=/city"));
  EXPECT_GT(score(answer, "/city", "/city"), 2 * score(answer, "/city", "/street"));
}

}  // namespace
}  // namespace mkb
