#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "importers/files.h"
#include "tests/importers/reading.h"

namespace mkb {
namespace {

std::string times(int count, const std::string& text) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST(XmlData, MakesElementsOfAttributesAndRecordsOfWhatRepeats) {
  const Schema schema = read_as("a.xml", R"(<p:feed xmlns:p="urn:p"><channel>
      <item id="007"><tag>a</tag><tag>b</tag><price unit="EUR">5</price></item>
      <item id="8"><price><![CDATA[6]]></price><gift/></item></channel></p:feed>)");
  const std::string item = "/feed/channel/item";
  EXPECT_THAT(paths_of(schema), ElementsAre("/feed", "/feed/channel", item, item + "/@id", item + "/tag",
                                            item + "/price", item + "/price/@unit", item + "/gift"));
  EXPECT_THAT(element_at(schema, item + "/tag").records, ElementsAre(0, 0));
  EXPECT_THAT(element_at(schema, item + "/price").records, ElementsAre(0, 1));
  EXPECT_EQ(element_at(schema, item + "/price").type, Type::integer);
  EXPECT_TRUE(element_at(schema, item + "/tag").repeated);
  EXPECT_FALSE(element_at(schema, item + "/price").repeated);
}

TEST(XmlData, KeepsOneRoot) {
  const std::string file = "<a><b><c>1</c></b><bb><d>2</d></bb></a>";
  EXPECT_THAT(paths_of(read_as("a.xml", file, {.root = "b"})), ElementsAre("/a", "/a/b", "/a/b/c"));
  EXPECT_THAT(refusal_of("a.xml", file, {.root = "z"}), HasSubstr("nothing named \"z\""));
}

TEST(XmlData, RefusesFaultsAndBombs) {
  EXPECT_THAT(refusal_of("a.xml", "<a>\n<b>1"), testing::AllOf(HasSubstr("line 2"), HasSubstr("cut short")));
  EXPECT_THAT(refusal_of("a.xml", "<a>\xFC</a>"), HasSubstr("encoding="));
  EXPECT_THAT(read_as("a.xml", "<a>\xFC</a>", {.encoding = "latin1"}).elements[0].values, ElementsAre("ü"));
  EXPECT_THAT(refusal_of("a.xml", times(100, "<a>")), HasSubstr("nested more than 64"));
  std::string entities = "<!ENTITY e0 'ha'>";
  for (int i = 1; i < 10; ++i) entities += fmt::format("<!ENTITY e{} '{}'>", i, times(10, fmt::format("&e{};", i - 1)));
  EXPECT_THAT(refusal_of("a.xml", "<!DOCTYPE a [" + entities + "]><a>&e9;</a>"), HasSubstr("entities expand"));
  EXPECT_THAT(refusal_of("a.xml", "<!DOCTYPE a [<!ENTITY e '" + std::string(50'000, 'x') + "'>]><a>" +
                                      times(5000, "&e;") + "</a>"),
              HasSubstr("entities expand"));
}

TEST(JsonData, ReadsArraysAndLinesAlike) {
  const std::string first = R"({"n": 1.50, "at": {"city": "Oslo"}, "tags": ["a", "b"], "x": null})";
  const std::string second = R"({"n": 2, "late": true})";
  const Schema schema = read_as("a.json", "[" + first + "," + second + "]");
  EXPECT_THAT(paths_of(schema), ElementsAre("/n", "/at", "/at/city", "/tags", "/x", "/late"));
  EXPECT_THAT(element_at(schema, "/n").values, ElementsAre("1.50", "2"));
  EXPECT_THAT(element_at(schema, "/tags").records, ElementsAre(0, 0));
  EXPECT_THAT(element_at(schema, "/late").records, ElementsAre(1));
  EXPECT_EQ(read_as("a.jsonl", "\uFEFF" + first + "\r\n\n" + second + "\n").elements, schema.elements);
  EXPECT_EQ(read_as("a.json", "// export\n" + first + "\n" + second).elements, schema.elements);
}

TEST(JsonData, RefusesWithTheLine) {
  EXPECT_THAT(refusal_of("a.jsonl", "{\"a\": 1}\n{\"a\": 2}\n{\"a\": [3,"),
              testing::AllOf(HasSubstr("line 3"), HasSubstr("cut short")));
  EXPECT_THAT(refusal_of("a.json", "[{\"a\": NaN}]"), HasSubstr("NaN"));
  EXPECT_THAT(refusal_of("a.json", "[1, 2]"), HasSubstr("no named properties"));
  EXPECT_THAT(refusal_of("a.json", times(300, "[")), HasSubstr("nested more than"));
}

TEST(Zip, ReadsTheMainFileOrTheOnlyOne) {
  const std::string two = zipped({{"in/a.csv", "x\n1\n"}, {"b.csv", "y\n2\n"}});
  EXPECT_THAT(paths_of(read_as("s.zip", two, {.main = "./in/a.csv"})), ElementsAre("/x"));
  EXPECT_THAT(refusal_of("s.zip", two), HasSubstr("b.csv, in/a.csv"));
  EXPECT_EQ(read_as("s.zip", zipped({{"a.csv", "x\n"}, {"__MACOSX/._a.csv", "?"}})).guessed.at("main"), "a.csv");
}

TEST(Zip, RefusesAMemberThatIsTooLargeBeforeUnpackingIt) {
  std::string bytes = zipped({{"a.csv", times(100, "x\n")}});
  constexpr size_t kTopByteOfSize = 27;  // in a member's entry in the directory
  bytes[bytes.find("PK\x01\x02") + kTopByteOfSize] = 0x7F;
  EXPECT_THAT(refusal_of("s.zip", bytes), HasSubstr("unpacks to more than"));
}

class LocalFolder : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = testing::TempDir() + "mkb-files-XXXXXX";
    top_ = ::mkdtemp(name.data());
    std::filesystem::create_directories(top_ / "in/below");
    std::ofstream(top_ / "secret.txt") << "secret";
    std::ofstream(top_ / "in/below/part.txt") << "part";
    std::ofstream(top_ / "in/main.csv") << "x\n";
  }
  void TearDown() override { std::filesystem::remove_all(top_); }

  std::filesystem::path top_;
};

TEST_F(LocalFolder, ShowsNothingOutsideIt) {
  std::filesystem::create_symlink(top_ / "secret.txt", top_ / "in/link.txt");
  const auto files = local_files(top_ / "in/main.csv");
  EXPECT_EQ(files->read("below/part.txt"), "part");
  for (const std::string& name : Texts{"../secret.txt", "link.txt", top_ / "secret.txt", "below", ""}) {
    EXPECT_EQ(files->read(name), std::nullopt) << name;
  }
  EXPECT_EQ(resolve_reference("a/b.xsd", "../c/d.xsd"), "c/d.xsd");
  for (const char* reference : {"../../x", "/x", "file:///x", "..\\..\\x"}) {
    EXPECT_EQ(resolve_reference("a/b.xsd", reference), std::nullopt) << reference;
  }
  EXPECT_THAT(paths_of(import_schema_file(top_ / "in/main.csv")), ElementsAre("/x"));
  EXPECT_THROW(import_schema_file(top_ / "none.csv"), Error);
}

TEST_F(LocalFolder, IsNotReadForAnExternalEntity) {
  std::ofstream(top_ / "outer.dtd") << "<!ENTITY outer 'secret'>";
  const std::string file = fmt::format(
      "<!DOCTYPE a SYSTEM '{0}/outer.dtd' [<!ENTITY s SYSTEM '{0}/secret.txt'>"
      "<!ENTITY % p SYSTEM '{0}/outer.dtd'>%p;<!ENTITY own 'mine'>]><a>&s; &outer; &own; &uuml;</a>",
      top_.string());
  EXPECT_THAT(read_as("a.xml", file).elements[0].values, ElementsAre("&s; &outer; mine ü"));
}

TEST(Attach, PlacesListingsThatSitUnderAnExtraRoot) {
  Schema schema = read_as("a.mkb.json", R"({"elements": [{"path": "/house/price"}, {"path": "/house/agent/name"}]})");
  const Schema listings = read_as("b.xml",
                                  "<all><house><price>5</price><agent><name>Al</name></agent><pool>no</pool></house>"
                                  "<house><price>6</price></house></all>");
  EXPECT_THAT(attach_samples(schema, listings), ElementsAre("/all/house/pool"));
  EXPECT_EQ(element_at(schema, "/house/price").type, Type::integer);
  const Schema once = schema;
  attach_samples(schema, listings);
  EXPECT_EQ(schema, once);
  attach_samples(schema, read_as("c.csv", "price\n7\n"));
  EXPECT_THAT(element_at(schema, "/house/price").values, ElementsAre("5", "6", "7"));
  EXPECT_THAT(element_at(schema, "/house/price").records, ElementsAre(0, 1, 2));
  EXPECT_THROW(attach_samples(schema, read_as("d.csv", "other\nx\n")), Error);
}

}  // namespace
}  // namespace mkb
