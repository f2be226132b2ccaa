// A learner is tested by being listed.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "learners/lsd/xml_tokens.h"
#include "learners/meta.h"
#include "tests/matching/invented.h"

namespace mkb {

void PrintTo(const Learner& learner, std::ostream* out) { *out << learner.name; }

namespace {

// Elements that differ in all that a learner may read.
class Registry : public testing::TestWithParam<Learner> {
 protected:
  Registry() {
    std::vector<int> labels(profile_.size());
    std::iota(labels.begin(), labels.end(), 0);
    trees_ = xml_tokens(profile_, labels);
    for (int i = 0; i < profile_.size(); ++i) items.emplace_back(profile_.item(i)).bags[kTree] = trees_[i];
  }

  static Scores predict(const Examples& examples, std::span<const Item> queries) {
    return GetParam().predict(examples, queries).classes;
  }

  std::vector<Item> items;
  const SchemaProfile blank = profile_schema(schema_of("blank", {{.path = "/"}}));

 private:
  const SchemaProfile profile_ = profile_schema(schema_of(
      "s", {{.path = "/buyer/phone", .description = "Where to ring", .values = invented(kPhones, 1)},
            {.path = "/buyer/born", .description = "The birthday", .values = invented(kBirthdays, 2)},
            {.path = "/parcel/weight", .description = "Kilograms, packed", .values = invented("%.##", 3)},
            {.path = "/parcel/fragile", .description = "Whether it breaks", .values = invented("{true|false}", 4)}}));
  std::vector<std::vector<Feature>> trees_;
};
INSTANTIATE_TEST_SUITE_P(, Registry, testing::ValuesIn(learners()));

bool same_scores(const Scores& a, const Scores& b) { return ((a - b).abs() < 1e-5F || (a.isNaN() && b.isNaN())).all(); }

TEST_P(Registry, HasANameOfItsOwn) { EXPECT_EQ(std::ranges::count(learners(), GetParam().name, &Learner::name), 1); }

TEST_P(Registry, ScoresFromZeroToOne) {
  const Scores scores = predict({items}, items);
  ASSERT_EQ(scores.rows(), items.size());
  ASSERT_EQ(scores.cols(), items.size());
  EXPECT_TRUE((scores.isNaN() || (scores >= 0 && scores <= 1.0001F)).all()) << scores;
}

TEST_P(Registry, PrefersItsOwnExample) {
  const Scores scores = predict({items}, items);
  int strictly = 0;
  for (Eigen::Index query = 0; query < scores.rows(); ++query) {
    EXPECT_FALSE((scores.row(query) > scores(query, query)).any()) << scores;
    strictly += (scores.row(query) >= scores(query, query)).count() == 1 ? 1 : 0;
  }
  EXPECT_GE(strictly, 2) << scores;
}

TEST_P(Registry, AbstainsWithNothingToGoOn) {
  const std::vector<Item> nothing = blank.items();
  EXPECT_TRUE(predict({items}, nothing).isNaN().all());
  EXPECT_TRUE(predict({nothing}, items).isNaN().all());
  EXPECT_EQ(predict({}, items).cols(), 0);
  EXPECT_EQ(predict({items}, {}).rows(), 0);
}

TEST_P(Registry, AbstainsWithoutValuesIfItReadsData) {
  const SchemaProfile bare =
      profile_schema(schema_of("bare", {{.path = "/phone", .type = Type::string, .description = "Where to ring"},
                                        {.path = "/weight", .type = Type::decimal}}));
  EXPECT_EQ(predict({items}, bare.items()).isNaN().all(), GetParam().reads_data);
}

TEST_P(Registry, PoolsTheExamplesOfAClassAndAbstainsOnAnEmptyOne) {
  const std::vector<std::vector<int>> classes = {{0, 1, 2}, {3, 4, 5}, {}};
  const Scores scores = predict({items, classes}, items);
  EXPECT_TRUE(scores.col(2).isNaN().all());
  const Eigen::ArrayXf lead = scores.col(0) - scores.col(1);
  EXPECT_FALSE((lead.head(3) < 0).any() || (lead.tail(3) > 0).any()) << scores;
  EXPECT_TRUE((lead > 0).any() && (lead < 0).any()) << scores;
}

TEST_P(Registry, DoesNotDependOnTheOrderOfExamples) {
  const std::vector<Item> reversed(items.rbegin(), items.rend());
  EXPECT_TRUE(same_scores(predict({reversed}, items).rowwise().reverse(), predict({items}, items)));
}

TEST_P(Registry, GivesAQueryTheSameScoresAloneAsAmongOthers) {
  const Examples examples{.items = items, .background = items};
  const Scores together = predict(examples, items);
  for (int query = 0; query < together.rows(); ++query) {
    EXPECT_TRUE(same_scores(predict(examples, std::span(items).subspan(query, 1)), together.row(query))) << query;
  }
}

TEST(TypeLearner, WeighsTheGlobalTableByTheTypesOfAClass) {
  const SchemaProfile typed = profile_schema(schema_of("s", {{.path = "/a", .type = Type::date},
                                                             {.path = "/b", .type = Type::datetime},
                                                             {.path = "/c", .type = Type::boolean}}));
  const std::vector<Item> items = typed.items();
  const std::vector<std::vector<int>> classes = {{0}, {1}, {2}, {0, 2}};
  const Scores of_date = learners()[kTypeLearner].predict({items, classes}, std::span(items).first(1)).classes;
  EXPECT_GT(of_date(0), of_date(1));
  EXPECT_GT(of_date(1), of_date(2));
  EXPECT_FLOAT_EQ(of_date(3), (of_date(0) + of_date(2)) / 2);
}

TEST(StructureLearner, KnowsAnElementByTheNeighboursOfWhatWasMappedToIt) {
  const auto profiled = [](const Schema& schema) {
    return std::make_shared<const SchemaProfile>(profile_schema(schema));
  };
  const auto target = profiled(names("b", {"/p", "/q"}));
  const auto earlier = profiled(names("e", {"/street", "/f1", "/city", "/gap", "/width", "/f2", "/depth"}));
  const TrainingSet past(*target, {std::make_shared<const Link>(Link{earlier, target, {{1, 0}, {5, 1}}})});
  const auto source = profiled(names("a", {"/width", "/x", "/depth", "/filler", "/street", "/y", "/city"}));
  const Scores scores = learners()[kStructureLearner].predict({past.items, past.classes}, source->items()).classes;
  EXPECT_GT(scores(1, 1), scores(1, 0));
  EXPECT_GT(scores(5, 0), scores(5, 1));
}

class Lessons : public testing::Test {
 protected:
  // The belief that each source element is the target's first, under what a link teaches that one.
  Eigen::ArrayXf beliefs_after(std::vector<Pair> pairs, std::vector<Pair> rejected) const {
    const Link link{.source = source_, .target = target_, .pairs = std::move(pairs), .rejected = std::move(rejected)};
    const MetaVector weights = lessons_of(link, false)[0].weights(usual_meta_weights(), 1);
    return beliefs(weights, predict_all({target_->items()}, source_->items())).col(0);
  }

 private:
  std::shared_ptr<const SchemaProfile> source_ = std::make_shared<const SchemaProfile>(
      profile_schema(table("a", {{"/zq", kPhones}, {"/contact", kPeople}, {"/town", kTowns}})));
  std::shared_ptr<const SchemaProfile> target_ =
      std::make_shared<const SchemaProfile>(profile_schema(table("b", {{"/contact", kPhones}, {"/city", kTowns}})));
};

TEST_F(Lessons, TeachAnElementWhichLearnersToTrust) {
  const Eigen::ArrayXf untaught = beliefs_after({}, {});
  const Eigen::ArrayXf by_values = beliefs_after({{0, 0}}, {});
  const Eigen::ArrayXf by_name = beliefs_after({{1, 0}}, {});
  EXPECT_GT(by_values[0] - by_values[1], untaught[0] - untaught[1]);
  EXPECT_LT(by_name[0] - by_name[1], untaught[0] - untaught[1]);
}

TEST_F(Lessons, CountARejectionAsANegativeExample) {
  EXPECT_LT(beliefs_after({}, {{1, 0}})[1], beliefs_after({}, {})[1]);
  EXPECT_LT(beliefs_after({{0, 0}}, {{1, 0}})[1], beliefs_after({{0, 0}}, {})[1]);
}

}  // namespace
}  // namespace mkb
