// LSD's meta-learner, prediction converter and XML tokens.
#include "learners/lsd/stacking.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "learners/lsd/lsd.h"
#include "learners/lsd/xml_tokens.h"
#include "tests/matching/invented.h"

namespace mkb {
namespace {

// Section 3.2 of the paper. The labels are ADDRESS, DESCRIPTION and AGENT-PHONE.
TEST(WorkedExample, TheMetaLearnerWeighsEachLearnerForEachLabel) {
  const Scores name_matcher{{0.5F, 0.3F, 0.2F}};
  const Scores naive_bayes{{0.7F, 0.3F, 0.0F}};
  // The paper gives the weights of ADDRESS. The others are such that the three scores sum to 1 as they are.
  const Scores weights{{0.3F, 0.3F, 0.45F}, {0.8F, 0.11F / 0.3F, 0.9F}};
  const Scores combined = combine_predictions({name_matcher, naive_bayes}, weights);
  EXPECT_TRUE(combined.isApprox(Scores{{0.3F * 0.5F + 0.8F * 0.7F, 0.2F, 0.09F}})) << combined;
  EXPECT_TRUE(combine_predictions({name_matcher, naive_bayes}, 3 * weights).isApprox(combined));
}

TEST(WorkedExample, TheConverterAveragesTheInstances) {
  const Scores converted = convert_predictions(Scores{{0.7F, 0.2F, 0.1F}, {0.5F, 0.2F, 0.3F}, {0.9F, 0.09F, 0.01F}});
  EXPECT_TRUE(converted.isApprox(Scores{{0.7F, 0.163F, 0.137F}}, 1e-3F)) << converted;
}

TEST(Confidences, SumToOneOverTheLabelsThatALearnerCanJudge) {
  const Scores found = confidences(Scores{{0.9F, 0.2F, kAbstain}, {kAbstain, kAbstain, kAbstain}}, 10);
  EXPECT_FLOAT_EQ(found.row(0).sum(), 1);
  EXPECT_GT(found(0, 0), found(0, 1));
  EXPECT_EQ(found(0, 2), 0);
  EXPECT_TRUE((found.row(1) == 0).all());
}

// The first learner knows label 0 and guesses at label 1; the second is the other way round.
TEST(LearnerWeights, GoToTheLearnerThatIsRightAboutEachLabel) {
  std::mt19937 random(1);
  Scores truth(400, 2);
  std::vector<Scores> predicted(2, truth);
  for (Eigen::Index example = 0; example < truth.rows(); ++example) {
    for (Eigen::Index label = 0; label < 2; ++label) {
      predicted[label](example, label) = truth(example, label) = example % 2 == label ? 1 : 0;
      predicted[1 - label](example, label) = static_cast<float>(random() % 100) / 100;
    }
  }
  const Scores weights = fit_learner_weights(predicted, truth, Eigen::Vector2f(0.5F, 0.5F));
  EXPECT_GT(weights(0, 0), 3 * weights(1, 0)) << weights;
  EXPECT_GT(weights(1, 1), 3 * weights(0, 1)) << weights;
  EXPECT_TRUE((weights >= 0).all());
}

// Each source has its own words, and uses each twice for one label. Only a fold that split a source would trust them.
TEST(CrossValidation, FoldsBySourceSoThatANameCannotVouchForItself) {
  const auto profiled = [](const Schema& schema) {
    return std::make_shared<const SchemaProfile>(profile_schema(schema));
  };
  const auto name_share = [&](const std::vector<std::array<std::string, 2>>& sources) {
    MatchInput input{.target = profiled(names("b", {"/p", "/q"}))};
    for (const auto& [one, other] : sources) {
      const Columns columns = {
          {one + " 1", kPhones}, {one + " 2", kPhones}, {other + " 1", kTowns}, {other + " 2", kTowns}};
      const size_t number = input.history.target_sample.size();
      input.history.target_sample.push_back(
          std::make_shared<const Link>(Link{.source = profiled(table(fmt::format("s{}", number), columns)),
                                            .target = input.target,
                                            .pairs = {{0, 0}, {1, 0}, {2, 1}, {3, 1}},
                                            .fingerprint = number}));
    }
    const Scores weights = StackingCache().get(input, LearnerChoice().set(kNameLearner).set(kContentLearner))->weights;
    return weights(kNameLearner, 0) / weights.col(0).sum();
  };
  const float own_words = name_share({{"/alder", "/violin"}, {"/copper", "/tulip"}, {"/walrus", "/granite"}});
  const float shared_words = name_share({{"/alder", "/violin"}, {"/alder", "/violin"}, {"/alder", "/violin"}});
  EXPECT_LT(own_words, 0.5);
  EXPECT_GT(shared_words, own_words + 0.1);
}

class XmlTokens : public testing::Test {
 protected:
  // The top element's bag. The labels are those of the elements in order, the top one first.
  static std::vector<Feature> bag(const Columns& columns, const std::vector<int>& labels) {
    return xml_tokens(profile_schema(table("s", columns)), labels)[0];
  }

  static void expect_partly_alike(const std::vector<Feature>& a, const std::vector<Feature>& b) {
    EXPECT_THAT(affinity(a, b), testing::AllOf(testing::Gt(0), testing::Lt(0.99)));
  }
};

TEST_F(XmlTokens, AreOfLabelsAndNotOfTags) {
  EXPECT_NEAR(affinity(bag({{"/a/b", "yes"}}, {0, 1}), bag({{"/x/y", "yes"}}, {5, 1})), 1, 1e-5);
  EXPECT_EQ(affinity(bag({{"/a/b", ""}}, {0, 1}), bag({{"/a/b", ""}}, {0, 2})), 0);
}

TEST_F(XmlTokens, HoldTheTextBelow) {
  expect_partly_alike(bag({{"/a/b", "yes"}}, {0, 1}), bag({{"/a/b", "yes"}}, {0, 2}));
}

TEST_F(XmlTokens, TellAChildFromAGrandchildByAnEdge) {
  expect_partly_alike(bag({{"/a/b", ""}, {"/a/c", ""}}, {0, 1, 2}), bag({{"/a/b/c", ""}}, {0, 1, 2}));
}

TEST_F(XmlTokens, TellWhichLabelAWordIsUnder) {
  const Columns columns = {{"/a/b", "yes"}, {"/a/c", "never"}};
  expect_partly_alike(bag(columns, {0, 1, 2}), bag(columns, {0, 2, 1}));
}

}  // namespace
}  // namespace mkb
