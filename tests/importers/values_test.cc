#include <set>

#include "codec/schema_json.h"
#include "importers/sampler.h"
#include "schema/text.h"
#include "schema/types.h"
#include "tests/importers/reading.h"

namespace mkb {
namespace {

TEST(Types, OfValues) {
  const std::map<Type, Texts> cases = {
      {Type::integer, {"0", "-12", "1,234,567", "$545,000", "80%", "(12)", "1 234"}},
      {Type::decimal, {"1.234", "0,5", "1.234,5", "-.5", "6E-3", "12,50 €"}},
      {Type::date, {"2024-01-31", "31.01.2024", "1/31/24", "31-Jan-2024", "January 31, 2024"}},
      {Type::datetime, {"2024-01-31T10:00:00Z", "1/31/2024 3:04 PM", "2024-01-31 10:00:00.5+01:00"}},
      {Type::time, {"03:10PM", "23:59:59"}},
      {Type::boolean, {"TRUE", "no"}},
      {Type::unknown, {" ", "N/A", "#DIV/0!"}},
      {Type::string, {"007", "1.2.3", "555-123-4567", "10.0.0.1", "13/13/2024", "12 Main St", "$"}},
  };
  for (const auto& [type, values] : cases) {
    for (const std::string& value : values) EXPECT_EQ(type_of_value(value), type) << value;
  }
  EXPECT_EQ(type_of_values(Texts{"1", "NA", "2.5"}), Type::decimal);
  EXPECT_EQ(type_of_values(Texts{"1", "2024-01-31"}), Type::string);
}

TEST(Types, OfDeclarations) {
  const std::map<std::string, Type> cases = {
      {"VARCHAR(20)", Type::string},   {"NUMBER(8,2)", Type::decimal}, {"NUMBER(8)", Type::integer},
      {"xs:dateTime", Type::datetime}, {"[int]", Type::integer},       {"timestamp with time zone", Type::datetime},
      {"select", Type::string},        {"Person", Type::unknown}};
  for (const auto& [declared, type] : cases) EXPECT_EQ(type_of_declaration(declared), type) << declared;
}

TEST(Sampler, SpreadsWholeRecordsOverTheStreamAndKeepsRareValues) {
  Sampler sampler;
  for (int i = 0; i < 50'000; ++i) {
    sampler.add(0, std::to_string(i));
    sampler.add(1, std::to_string(i % 2));
    sampler.add(2, i == 31'337 ? "rare" : " ");
    sampler.end_record();
  }
  std::vector<Element> elements(3);
  sampler.fill(elements);
  ASSERT_EQ(elements[0].values.size(), kMaxSamples);
  EXPECT_EQ(elements[0].values[0], "0");
  EXPECT_NEAR(std::stoi(elements[0].values[kMaxSamples / 2]), 25'000, 2500);
  EXPECT_NEAR(std::ranges::count(elements[1].values, "1"), 500, 60);
  ASSERT_THAT(elements[2].values, ElementsAre("rare"));
  EXPECT_EQ(elements[0].values[elements[2].records[0]], "31337");
}

TEST(Sampler, BoundsBytesAndStillGivesEveryElementAValue) {
  constexpr size_t kBytes = 100'000;
  Sampler sampler(kBytes);
  std::vector<Element> elements(2001);
  for (size_t i = 1; i < elements.size(); ++i) {
    sampler.add(0, "x" + std::string(kMaxValueBytes - 2, 'y') + "é");
    sampler.add(i, "own");
    sampler.end_record();
  }
  sampler.fill(elements);
  EXPECT_LE(elements[0].values.size() * kMaxValueBytes, kBytes);
  EXPECT_EQ(elements[0].values[0].back(), 'y');
  EXPECT_TRUE(std::ranges::none_of(elements, [](const Element& element) { return element.values.empty(); }));
}

TEST(Sampler, TakesFromEveryRecordOfAnElementThatRepeats) {
  Sampler sampler;
  for (int i = 0; i < 300 * 50; ++i) {
    sampler.add(0, "v");
    if (i % 50 == 49) sampler.end_record();
  }
  std::vector<Element> elements(1);
  sampler.fill(elements);
  EXPECT_EQ(elements[0].values.size(), kMaxSamples);
  EXPECT_EQ(std::set(elements[0].records.begin(), elements[0].records.end()).size(), 300);
}

TEST(SchemaJson, LosesNothing) {
  Schema schema{"a",
                3,
                "xsd",
                {{"/o/n", Type::decimal, "Price", "What it costs", true, true, true, {"1", "2"}, {"1", "1"}, {0, 7}},
                 {.path = "/o/text", .type = Type::string, .values = {"5"}}},
                {{"encoding", "UTF-8"}},
                {"A note."},
                true};
  link_elements(schema);
  infer_types(schema);
  const Json json = parse_json(dump_json(schema_to_json(schema, Records::keep)));
  EXPECT_EQ(schema_from_json(Field(json)), schema);
}

TEST(SchemaJson, ReadsTheNativeFormatAsPeopleWriteIt) {
  const Schema schema = read_as("a.mkb.json", R"({"elements": [{"path": "/o/a", "type": "Text"},
      {"path": "/o/b", "type": null, "values": [1, "", null, "2"]}]})");
  EXPECT_THAT(paths_of(schema), ElementsAre("/o", "/o/a", "/o/b"));
  EXPECT_EQ(schema.elements[1].declared_type, "Text");
  EXPECT_EQ(schema.elements[1].type, Type::string);
  EXPECT_THAT(schema.elements[2].values, ElementsAre("1", "2"));
  EXPECT_EQ(schema.elements[2].type, Type::integer);
  EXPECT_THAT(refusal_of("a.mkb.json", R"({"elements": [{"path": "/a", "valeus": []}]})"),
              HasSubstr("`elements[0]` has the unknown"));

  const Json many = {{"elements", {{{"path", "/a"}, {"values", Texts(2500, "v")}}}}};
  EXPECT_EQ(schema_from_json(Field(many)).elements[0].values.size(), kMaxSamples);
}

TEST(Json, KeepsTheOrderOfKeysAndTheLastOfARepeat) {
  for (const int keys : {3, 40}) {
    std::string members;
    for (int i = keys; i > 0; --i) members += ",\"k" + std::to_string(i) + "\":[" + std::to_string(i) + ",{}]";
    EXPECT_EQ(dump_json(parse_json("{\"a\":1" + members + ",\"a\":2}")), "{\"a\":2" + members + "}");
  }
  EXPECT_THROW(parse_json(std::string(kMaxJsonDepth + 1, '[') + std::string(kMaxJsonDepth + 1, ']')), Error);
  EXPECT_THROW(parse_json("{} x"), Error);
}

}  // namespace
}  // namespace mkb
