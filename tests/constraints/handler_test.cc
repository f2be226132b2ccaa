#include <gmock/gmock.h>

#include "schema/error.h"
#include "tests/constraints/cases.h"

namespace mkb {
namespace {

using enum Constraint::Kind;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::ThrowsMessage;

TEST(Labelling, TiesGoToTheEarlierOptionAndElement) {
  Case problem({"/a", "/b", "/c"}, {"/x", "/y"});
  problem.options.assign(3, {{1, 0}, {0, 0}, {kOther, 0}});
  EXPECT_THAT(best_labelling(problem).labels, ElementsAre(1, 1, 1));
  problem.one_to_one = true;
  EXPECT_THAT(best_labelling(problem).labels, ElementsAre(1, 0, kOther));
}

TEST(Labelling, OneToOneIsOptimalWhereOneMoveShiftsThousands) {
  std::vector<std::string> paths(5000);
  for (size_t i = 0; i < paths.size(); ++i) paths[i] = "/" + std::to_string(i);
  Case problem(paths, paths);
  problem.one_to_one = true;
  for (int i = 0; i < 4999; ++i) problem.options[i] = {{i + 1, 0}, {i, 1}, {kOther, 6000}};
  problem.options.back() = {{4999, 0}, {kOther, 6000}};
  const Labelling found = best_labelling(problem);
  EXPECT_TRUE(found.proven_best);
  EXPECT_EQ(found.cost, 4999);
}

TEST(Labelling, AConfirmationImprovesTheRestAndOutranksARule) {
  Case problem({"/a", "/b", "/c"}, {"/phone", "/fax"});
  problem.options.assign(3, {{0, 0}, {1, 1}});
  problem.constraints = {{frequency, {"/phone"}, 0, 1}, {exclusive, {"/phone", "/gone"}}};
  problem.confirmed = {{}, {0}, {0}};
  problem.source_data = []() -> std::shared_ptr<const Schema> { throw std::logic_error("not needed"); };
  EXPECT_THAT(best_labelling(problem).labels, ElementsAre(1, 0, 0));
}

TEST(Labelling, ChecksDataConstraintsOnSamplesOrSaysThatItCannot) {
  Case problem({"/city", "/firm", "/agent", "/address"}, {"/city", "/firm", "/address"});
  problem.options = {{{0, 0}}, {{1, 0}}, {{2, 0}, {kOther, 1}}, {{2, 0}, {kOther, 1}}};
  problem.constraints = {{determines, {"/city", "/firm", "/address"}}};
  EXPECT_EQ(best_labelling(problem).unchecked, problem.constraints);

  problem.fill(0, Type::string, {"Leeds", "Leeds", "York"});
  problem.fill(1, Type::string, {"Acme", "Acme", "Acme"});
  problem.fill(2, Type::string, {"Ann", "Bo", "Cy"});
  problem.fill(3, Type::string, {"1 Mill St", "1 Mill St", "9 Quay Rd"});
  EXPECT_THAT(best_labelling(problem).labels, ElementsAre(0, 1, kOther, 2));
  EXPECT_THAT(best_labelling(problem).unchecked, IsEmpty());

  problem.data->masked = true;
  EXPECT_EQ(best_labelling(problem).unchecked, problem.constraints);
}

TEST(Labelling, MoneyIsNumericAndAnAddressIsNot) {
  Case problem({"/a", "/b"}, {"/price"});
  problem.options.assign(2, {{0, 0}, {kOther, 1}});
  problem.fill(0, Type::string, {"$250,000", "1 200 €", "ask"});
  problem.fill(1, Type::string, {"12 Mill Street", "9 Quay Road"});
  problem.constraints = {{numeric, {"/price"}}};
  EXPECT_THAT(best_labelling(problem).labels, ElementsAre(0, kOther));
}

TEST(Labelling, MarksForMissingValuesRefuteNothing) {
  Case problem({"/id", "/area", "/firm"}, {"/id", "/area", "/firm"});
  problem.options = {{{0, 0}, {kOther, 1}}, {{1, 0}, {kOther, 1}}, {{2, 0}, {kOther, 1}}};
  problem.fill(0, Type::string, {"A1", "N/A", "N/A", "B2"});
  problem.fill(1, Type::string, {"120 m2", "-", "NULL", "n/a"});
  problem.fill(2, Type::string, {"Acme", "Acme", "Brine", "Crest"});
  problem.constraints = {{key, {"/id"}}, {numeric, {"/area"}}, {determines, {"/id", "/firm"}}};
  EXPECT_THAT(best_labelling(problem).labels, ElementsAre(0, 1, 2));
  EXPECT_THAT(best_labelling(problem).unchecked, IsEmpty());
}

TEST(Labelling, NamesOnlyTheConstraintsThatThisSourceCannotMeet) {
  Case problem({"/a", "/b"}, {"/id", "/price", "/note"});
  problem.options = {{{0, 0}, {1, 0}, {kOther, 1}}, {{2, 0}, {kOther, 1}}};
  problem.constraints = {{frequency, {"/id"}, 1}, {frequency, {"/note"}, 1}, {frequency, {"/price"}, 1}};
  EXPECT_THAT([&] { best_labelling(problem); },
              ThrowsMessage<Error>(
                  AllOf(HasSubstr("frequency(/id, min 1) and frequency(/price, min 1)"), Not(HasSubstr("/note")))));
}

TEST(CheckConstraints, NamesWhatIsMalformedOrContradictory) {
  const Case problem({}, {"/a", "/b", "/c"});
  const std::vector<std::pair<std::vector<Constraint>, std::string>> faults = {
      {{{key, {"/z"}}}, "names /z, which the target lacks"},
      {{{nested, {"/a"}}}, "needs two labels"},
      {{{exclusive, {"/a", "/a"}}}, "twice"},
      {{{frequency, {"/a"}, 2, 1}}, "min <= max"},
      {{{key, {"/a"}, 0, {}, -1}}, "weight"},
      {{{frequency, {"/a"}, 0, 1}, {frequency, {"/a"}, 2}}, "frequency(/a, max 1) contradicts frequency(/a, min 2)"},
      {{{numeric, {"/a"}}, {textual, {"/a"}}}, "numeric(/a) contradicts textual(/a)"},
      {{{nested, {"/a", "/b"}}, {nested, {"/b", "/a"}}}, "contradicts nested(/b, /a)"},
      {{{nested, {"/a", "/b"}}, {contiguous, {"/b", "/a"}}}, "contradicts nested(/a, /b)"},
      {{{nested, {"/a", "/b"}}, {nested, {"/b", "/c"}}, {not_nested, {"/a", "/c"}}},
       "nested(/b, /c) and nested(/a, /b)"},
      {{{exclusive, {"/a", "/b"}}, {frequency, {"/a"}, 1}, {frequency, {"/b"}, 1}}, "exclusive(/a, /b) contradicts"}};
  for (const auto& fault : faults) {
    EXPECT_THAT([&] { check_constraints(fault.first, problem.target); }, ThrowsMessage<Error>(HasSubstr(fault.second)));
  }
  EXPECT_NO_THROW(check_constraints({{{numeric, {"/a"}}, {textual, {"/a"}, 0, {}, 1}}}, problem.target));
}

TEST(HardConstraints, JudgeOneMoreLabel) {
  Case problem({"/a", "/b", "/c"}, {"/x", "/y", "/z"});
  problem.constraints = {{frequency, {"/x"}, 0, 1}, {contiguous, {"/x", "/y"}}, {frequency, {"/z"}, 0, 0, 1}};
  const HardConstraints hard(problem);
  EXPECT_FALSE(hard.allow({{0}, {}, {}}, 1, 0));
  EXPECT_FALSE(hard.allow({{0}, {}, {1}}, 1, 2));
  EXPECT_FALSE(hard.allow({{0}, {2}, {}}, 2, 1));
  EXPECT_TRUE(hard.allow({{0}, {}, {1}}, 0, 2));
}

TEST(SuggestConstraints, OffersWhatEnoughMappingsKeepAndNoneBreaks) {
  const auto target = Case::schema_of({"/agent", "/agent/phone", "/price"});
  const auto schema = Case::schema_of({"/cost", "/who", "/who/tel", "/who/cell"});
  schema->elements[0].type = Type::decimal;
  const Mapping mapping{.correspondences = {{"/cost", "/price"}, {"/who", "/agent"}, {"/who/tel", "/agent/phone"}}};
  std::vector<MappedSource> sources(2, {schema, mapping});
  EXPECT_THAT(suggest_constraints(*target, sources), IsEmpty());

  sources.resize(5, {schema, mapping});
  sources[4].mapping.correspondences.insert({"/who/cell", "/agent/phone"});
  EXPECT_THAT(suggest_constraints(*target, sources),
              ElementsAre(Constraint{frequency, {"/agent"}, 1, 1}, Constraint{frequency, {"/price"}, 1, 1},
                          Constraint{nested, {"/agent", "/agent/phone"}}, Constraint{contiguous, {"/agent", "/price"}},
                          Constraint{numeric, {"/price"}}));
}

}  // namespace
}  // namespace mkb
