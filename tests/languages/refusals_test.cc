// Broken files, files past a limit, and files that reach outside the upload.
#include <unistd.h>

#include "importers/languages/expansion.h"
#include "tests/languages/outline.h"

namespace mkb {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

std::string xsd(const std::string& body) {
  return R"(<x:schema xmlns:x="http://www.w3.org/2001/XMLSchema">)" + body + "</x:schema>";
}

// `pattern` for each number, with {0} for the number and {1} for the next.
std::string chain(int count, std::string_view pattern) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i, i + 1);
  return text;
}

TEST(BrokenFiles, GetThePlaceAndTheCause) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"a.sql", "SELECT 1;\nCREATE TABLE t (a int,", "Line 2: a ( in this statement never closes"},
      {"a.sql", "CREATE TABLE t (a int\n b text);", R"(Line 2: the column "a" runs on into "b")"},
      {"a.sql", "CREATE TABLE t (a int,, b int);", "nothing before this comma"},
      {"a.sql", "CREATE TABLE t (a int, a text);", R"("a" twice)"},
      {"a.sql", "CREATE TABLE t (a int));", "closes no ("},
      {"a.sql", "CREATE TABLE t (a text);\nINSERT INTO t VALUES ('x", "Line 2: the quote that opens here never closes"},
      {"a.sql", "CREATE TABLE t (a text);\nINSERT INTO t VALUES (1),\n(2", "Line 3: this row never closes"},
      {"a.sql", "CREATE TABLE t (a text);\nCOPY t FROM stdin;\nx\n", "Line 2: the data of this COPY"},
      {"a.sql", "CREATE TABLE t (a text); /* the rest", "comment never closes"},
      {"a.sql", "id,name\n1,Ana\n", "leaves no table"},
      {"a.sql", "PGDMP", "pg_restore"},
      {"a.db", "CREATE TABLE t (a int);", "format=sql"},
      {"a.dtd", "<!ELEMENT a (b)>\n<!ELEMENT b (#PC", "a.dtd, line 2"},
      {"a.dtd", "<!ENTITY % m SYSTEM 'b.mod'>%m;", R"(lacks "b.mod")"},
      {"a.xsd", "<x:schema xmlns:x='http://www.w3.org/2001/XMLSchema'>\n<x:element", "a.xsd, line 2"},
      {"a.xsd", "<order/>", "format=xml"},
      {"a.xsd", xsd("<x:include schemaLocation='b.xsd'/><x:element name='a' type='B'/>"), R"(lacks "b.xsd")"},
      {"a.yaml", "openapi: 3.0.0\ninfo: [1,\n", "Line 3"},
      {"a.yaml", "a: 1\n---\nb: 2\n", "several documents"},
      {"a.yaml", "name: Ana\n", "format="},
      {"a.yaml", "a: &a [*a]\n", "inside its own anchor"},
      {"a.json", R"({"properties": {"a": {"$ref": "#/$defs/gone"}}})", R"("#/$defs/gone" points at nothing)"},
      {"a.avsc", R"({"type": "record", "name": "R", "fields": [{"name": "a"}]})", R"(field 1 of the record "R")"},
  };
  for (const auto& [filename, text, message] : cases) EXPECT_THAT(refusal(text, filename), HasSubstr(message)) << text;
}

TEST(BrokenFiles, NoStatementIsDroppedInSilence) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"CRATE TABLE u (b int);", R"(starts with "CRATE")"},
      {"CREATE TABEL u (b int);", "CREATE TABEL was skipped"},
      {"CREATE TABLE u AS SELECT * FROM elsewhere;", R"("u" is left out)"},
      {"CREATE TABLE t (b int);", "created again"},
      {"SELECT a INTO u FROM t;", "SELECT INTO"},
      {"ALTER TABLE u ADD b int;", R"(has not created "u")"},
      {"ALTER TABLE t DROP b;", R"(no column "b")"},
      {"INSERT INTO t VALUES (1, 2);", "do not fit"},
      {"INSERT INTO u VALUES (1);", "rows were not read"},
      {"INSERT INTO t SELECT 1;", "no VALUES"},
      {"EXEC ('CREATE TABLE u (b int)');", "inside a string"},
      {"\\i more.sql", "another script"},
      {"CREATE PROCEDURE p() BEGIN SELECT 1; CREATE TABLE u (b int);", "lasts to the end of the file"},
  };
  for (const auto& [statement, note] : cases) {
    EXPECT_THAT(import_schema("CREATE TABLE t (a int);\n" + statement, {.filename = "a.sql"}).notes,
                Contains(AllOf(HasSubstr("Line 2: "), HasSubstr(note))));
  }
}

TEST(BrokenFiles, ABackslashMeansWhatLetsTheScriptBeRead) {
  for (const auto& [literal, value] : {std::pair(R"('it\'s')", "it's"), std::pair(R"('C:\')", R"(C:\)")}) {
    for (const char* table : {"t", "`t`"}) {
      const std::string script = fmt::format("CREATE TABLE {} (a text); INSERT INTO t VALUES ({});", table, literal);
      EXPECT_THAT(import_schema(script, {.filename = "a.sql"}).elements[1].values, testing::ElementsAre(value));
    }
  }
}

TEST(Limits, ReusedTypesStopShallowestFirst) {
  const Schema schema = import_schema(
      chain(25, "<!ELEMENT e{0} (l{0}, r{0})><!ELEMENT l{0} (e{1})><!ELEMENT r{0} (e{1})>"), {.filename = "a.dtd"});
  EXPECT_GE(schema.elements.size(), kMaxReusedElements - 1);
  EXPECT_LT(schema.elements.size(), kMaxReusedElements + 100);
  std::map<ptrdiff_t, size_t> at_depth;
  for (const Element& element : schema.elements) ++at_depth[std::ranges::count(element.path, '/')];
  for (ptrdiff_t depth = 1; depth <= 24; ++depth) EXPECT_EQ(at_depth[depth], size_t{1} << depth / 2);
  EXPECT_EQ(at_depth.rbegin()->first, kMaxExpansionDepth);
  EXPECT_THAT(schema.notes, AllOf(Contains(HasSubstr("depth of 32")), Contains(HasSubstr("root="))));
}

TEST(Limits, FilesThatMultiplyThemselvesAreRefused) {
  const std::vector<std::array<std::string, 2>> cases = {
      {"a.yaml", "a0: &a0 [" + std::string(2000, 'x') + "]\n" + chain(40, "a{1}: &a{1} [*a{0}, *a{0}]\n")},
      {"a.yaml", std::string(300, '[') + std::string(300, ']')},
      {"a.dtd", "<!ENTITY % e0 '" + std::string(5000, ' ') + "'>" +
                    chain(30, "<!ENTITY % e{1} '&#37;e{0};&#37;e{0};'>") + "%e30;"},
      {"a.xsd",
       xsd(chain(30,
                 "<x:group name='g{0}'><x:sequence><x:group ref='g{1}'/><x:group ref='g{1}'/></x:sequence></x:group>") +
           "<x:group name='g30'><x:sequence><x:element name='a'/></x:sequence></x:group>")},
      {"a.yaml", "a: " + std::string(300'000, '[')},
      {"a.xml", "<a" + chain(20'000, " a{0}=''") + "/>"},
      {"a.xml", "<a" + chain(20'000, " xmlns:a{0}='u'") + "/>"},
      {"a.xsd", xsd("<x:element" + chain(20'000, " a{0}=''") + "/>")},
      {"a.dtd", "<!ATTLIST a b (v" + chain(20'000, "|v{0}") + ") #IMPLIED>"},
      {"a.sql", "CREATE TABLE t (a " + chain(100, "ARRAY<") + "INT64" + chain(100, ">") + ");"},
  };
  for (const auto& [filename, text] : cases)
    EXPECT_THAT(refusal(text, filename, Fault::too_large), HasSubstr("more than"));
}

TEST(Limits, LongChainsDoNotOverflowTheStack) {
  const std::string references = "{\"properties\": {\"a\": {\"$ref\": \"#/$defs/d0\"}}, \"$defs\": {" +
                                 chain(20'000, R"("d{0}": {{"$ref": "#/$defs/d{1}"}},)") +
                                 R"("d20000": {"type": "integer"}}})";
  EXPECT_EQ(import_schema(references, {.filename = "a.json"}).elements[0].type, Type::integer);
  const std::string types = xsd(chain(
      20'000, "<x:complexType name='t{0}'><x:sequence><x:element name='e' type='t{1}'/></x:sequence></x:complexType>"));
  EXPECT_THAT(refusal(types, "a.xsd", Fault::too_large), HasSubstr("chains"));
  for (const int terms : {1'000, 100'000}) {
    const std::string sum = "CREATE TABLE t (a int CHECK (a < 0" + chain(terms, "+1") + ") NOT NULL);";
    EXPECT_TRUE(import_schema(sum, {.filename = "a.sql"}).elements[1].required);
  }
}

TEST(Limits, RootReadsOneTableOfAScriptWithTooManyColumns) {
  const std::string script = chain(501, "CREATE TABLE t{0} (" + chain(100, "c{0} int,") + ");");
  EXPECT_THAT(refusal(script, "a.sql", Fault::too_large), HasSubstr("root="));
  EXPECT_EQ(import_schema(script, {.filename = "a.sql", .root = "t7"}).elements.size(), 101);
}

TEST(Isolation, NoReferenceReachesAFileOutsideTheUpload) {
  const std::filesystem::path outside =
      std::filesystem::path(testing::TempDir()) / fmt::format("mkb-languages-{}", getpid());
  std::filesystem::create_directories(outside / "upload");
  struct Case {
    std::string extension, outer, inner;
  };
  const std::vector<Case> cases = {
      {"dtd", "<!ENTITY % e SYSTEM 'PLACE'>%e;<!ELEMENT a EMPTY>", "<!ELEMENT leaked EMPTY>"},
      {"xsd", xsd("<x:include schemaLocation='PLACE'/><x:element name='a' type='T'/>"),
       xsd("<x:complexType name='T'><x:attribute name='leaked'/></x:complexType>")},
      {"xsd",
       "<!DOCTYPE x:schema [<!ENTITY e SYSTEM 'PLACE'>]>" +
           xsd("<x:element name='a'><x:annotation><x:documentation>&e;</x:documentation></x:annotation></x:element>"),
       "leaked"},
      {"json", R"({"properties": {"a": {"$ref": "PLACE"}}})", R"({"properties": {"leaked": {}}})"},
      {"json", R"({"resources": [{"name": "a", "path": "a.csv", "schema": "PLACE"}]})",
       R"({"fields": [{"name": "leaked"}]})"},
  };
  const std::string secret = outside / "other";
  for (const Case& one : cases) {
    std::ofstream(secret) << one.inner;
    std::ofstream(outside / "upload/beside") << one.inner;
    const auto read = [&](const std::string& place) -> std::string {
      const std::filesystem::path main = outside / "upload" / ("main." + one.extension);
      std::ofstream(main) << std::string(one.outer).replace(one.outer.find("PLACE"), 5, place);
      try {
        return outline(import_schema_file(main));
      } catch (const Error& error) {
        return error.what();
      }
    };
    EXPECT_THAT(read("beside"), HasSubstr("leaked"));
    for (const std::string& place : {secret, "file://" + secret, std::string("../other")}) {
      EXPECT_THAT(read(place), Not(HasSubstr("leaked"))) << place;
    }
  }
  std::filesystem::remove_all(outside);
}

}  // namespace
}  // namespace mkb
