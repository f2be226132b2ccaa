// Each file in files/ must give the outline beside it. To add a case, add the two files.
#include <sqlite3.h>

#include <random>

#include "tests/languages/outline.h"

namespace mkb {
namespace {

using testing::HasSubstr;

std::vector<std::filesystem::path> fixtures() {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(kLanguageFiles)) {
    if (entry.is_regular_file() && entry.path().extension() != ".outline") files.push_back(entry.path());
  }
  return files;
}

std::string database_of(const std::string& script) {
  sqlite3* database = nullptr;
  sqlite3_open(":memory:", &database);
  EXPECT_EQ(sqlite3_exec(database, script.c_str(), nullptr, nullptr, nullptr), SQLITE_OK) << sqlite3_errmsg(database);
  sqlite3_int64 size = 0;
  unsigned char* data = sqlite3_serialize(database, "main", &size, 0);
  std::string bytes(data, data + size);
  sqlite3_free(data);
  sqlite3_close(database);
  return bytes;
}

TEST(LanguageFiles, GiveTheirOutlines) {
  ASSERT_FALSE(fixtures().empty());
  for (const auto& file : fixtures())
    EXPECT_EQ(outline(import_schema_file(file)), file_text(file.string() + ".outline")) << file;
}

TEST(LanguageFiles, DamagedOnesGiveASchemaOrAnError) {
  std::mt19937 random(1);
  for (const auto& file : fixtures()) {
    const std::string whole = file_text(file);
    for (int round = 0; round < 150; ++round) {
      std::string text = whole;
      const size_t place = random() % text.size();
      if (round % 3 == 0) text.resize(place);
      if (round % 3 == 1) text.erase(place, random() % 30);
      if (round % 3 == 2) text.insert(place, whole.substr(random() % whole.size(), random() % 30));
      try {
        EXPECT_FALSE(import_schema(text, {.filename = file}).elements.empty());
      } catch (const Error&) {
      }
    }
  }
}

TEST(LanguageFiles, ScriptInUtf16WithWindowsLineEndsIsTheSame) {
  std::string wide = "\xFF\xFE";
  const std::string plain = file_text(kLanguageFiles / "oracle.sql");
  for (const char c : plain) wide += c == '\n' ? std::string("\r\0\n\0", 4) : std::string{c, '\0'};
  EXPECT_EQ(outline(import_schema(wide, {.filename = "a.sql"})), file_text(kLanguageFiles / "oracle.sql.outline"));
}

TEST(LanguageFiles, RawBlobsDoNotGarbleAMysqlDump) {
  const Schema schema = import_schema(
      "/*!40101 SET NAMES utf8mb4 */;\nCREATE TABLE `t` (a text, b blob);\n"
      "INSERT INTO t VALUES ('é', _binary '\xFF\xC3\\'\xE9');",
      {.filename = "a.sql"});
  EXPECT_THAT(schema.elements[1].values, testing::ElementsAre("é"));
}

TEST(LanguageFiles, RootPicksATableOrAnyType) {
  const auto picked = [](const char* file, const char* root) {
    return paths_of(import_schema_file(kLanguageFiles / file, {.root = root}));
  };
  EXPECT_EQ(picked("sqlite.sql", "shelf"), "/shelf /shelf/room /shelf/slot");
  EXPECT_EQ(picked("library.dtd", "title"), "/title /title/em /title/em/em");
  EXPECT_EQ(picked("order.xsd", "price"), "/Price /Price/@unit");
  EXPECT_EQ(picked("person.schema.json", "Named"), "/Named /Named/name");
  EXPECT_EQ(picked("shop.openapi.yaml", "search request"), "/search request /search request/words");
  EXPECT_EQ(picked("trip.avsc", "Stop"), "/Stop /Stop/next /Stop/mode");
  EXPECT_THAT([&] { picked("order.xsd", "invoice"); }, testing::ThrowsMessage<Error>(HasSubstr("order")));
}

TEST(LanguageFiles, AvroDataFileGivesItsSchema) {
  const std::string schema = R"({"type":"record","name":"R","fields":[{"name":"a","type":"int"}]} )";
  const std::string header =
      std::string("Obj\x01\x02\x16") + "avro.schema" + static_cast<char>(schema.size() * 2) + "\x01";
  EXPECT_EQ(paths_of(import_schema(header + schema + "\xFF", {.filename = "a.avro"})), "/a");
  EXPECT_THAT(refusal(header + schema.substr(0, 20), "a.avro"), HasSubstr("ends before"));
}

TEST(SqliteFile, GivesTablesAndRunsNoViewOrComputedColumn) {
  std::string bytes = database_of(file_text(kLanguageFiles / "sqlite.sql"));
  const std::string expected = R"(sqlite
/book object
/book/id integer <INTEGER> key required = "1|2"
/book/Short Title string <TEXT> required "As on the spine" = "C:\\|It's"
/book/note integer = "501"
/book/state string <TEXT> in "in|out" = "in|out"
/book/cover binary <BLOB>
/book/loud string <TEXT>
/shelf object
/shelf/room string <TEXT> key required = "hall"
/shelf/slot integer <INT> key required = "3"
note: Views and virtual tables are left out (2), such as "forever".
)";
  EXPECT_EQ(outline(import_schema(bytes, {.filename = "a.db"})), expected);
  bytes[18] = bytes[19] = 2;  // as a database with a write-ahead log has them
  EXPECT_EQ(outline(import_schema(bytes, {.filename = "a.db"})), expected);
  EXPECT_THAT(refusal(bytes.substr(0, bytes.size() / 2), "a.db"), HasSubstr("cut short"));
}

TEST(SqliteFile, NamesStayNames) {
  const std::string bytes = database_of(
      R"(CREATE TABLE "a"");--" ("b"" FROM x;" TEXT); INSERT INTO "a"");--" VALUES (CAST(X'41FF' AS TEXT)))");
  const Schema schema = import_schema(bytes, {.filename = "a.sqlite"});
  EXPECT_EQ(schema.elements[1].path, R"(/a");--/b" FROM x;)");
  EXPECT_THAT(schema.elements[1].values, testing::ElementsAre("A\uFFFD"));
}

TEST(Recognition, TellsSchemasFromData) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"jsonschema", R"({"type": "object", "properties": {"a": {"type": "string"}}})"},
      {"jsonschema", R"({"type": "array", "items": {"properties": {"a": {}}}})"},
      {"jsonschema", R"({"definitions": {"A": {"type": "object", "properties": {"a": {}}}}})"},
      {"avro", R"([{"type": "record", "name": "R", "fields": [{"name": "a", "type": "int"}]}])"},
      {"datapackage", R"({"fields": [{"name": "a", "type": "integer"}], "primaryKey": ["a"]})"},
      {"dbt",
       R"({"metadata": {"dbt_schema_version": "v12"}, "nodes": {"m": {"name": "m", "columns": {"a": {"name": "a"}}}}})"},
      {"json", R"({"type": "Feature", "properties": {"kind": {"type": "string"}}})"},
      {"json", R"({"type": "object", "properties": {"colour": "red"}})"},
      {"json", R"({"$schema": "https://example.invalid/settings.json", "theme": "dark"})"},
      {"json", R"({"fields": [{"name": "a", "type": "string"}], "rows": [{"a": "x"}]})"},
      {"json", R"({"resources": [{"name": "oil", "amount": 3}], "models": [{"name": "T"}]})"},
      {"json", R"([{"type": "record", "name": "Long jump", "metres": 8.95}])"},
  };
  for (const auto& [format, text] : cases)
    EXPECT_EQ(import_schema(text, {.filename = "a.json"}).format, format) << text;
}

TEST(Dumps, KeepTheRowsAroundUnusualInserts) {
  const Schema schema = import_schema(
      "CREATE TABLE t (a int); INSERT INTO t DEFAULT VALUES; INSERT INTO t OVERRIDING SYSTEM VALUE VALUES (1);"
      "CREATE TASK k AS INSERT INTO t VALUES (2); CREATE VIEW v AS SELECT 1 a; ALTER TABLE v ALTER a SET DEFAULT 1;",
      {.filename = "a.sql"});
  EXPECT_THAT(schema.elements[1].values, testing::ElementsAre("1"));
  EXPECT_THAT(schema.notes, testing::ElementsAre(HasSubstr("Views are left out")));
  EXPECT_EQ(paths_of(import_schema("CREATE TABLE `#__users` (id int);", {.filename = "a.sql"})),
            "/#__users /#__users/id");
}

TEST(JsonSchema, AnOptionalObjectKeepsItsRequiredProperties) {
  const Schema schema = import_schema(
      R"({"properties": {"a": {"anyOf": [{"properties": {"b": {"type": "string"}}, "required": ["b"]}, {"type": "null"}]}}})",
      {.filename = "a.json"});
  EXPECT_FALSE(schema.elements[0].required);
  EXPECT_TRUE(schema.elements[1].required);
}

TEST(Recognition, SeesPastCommentsAndAFirstFieldOfAnyType) {
  EXPECT_EQ(import_schema(R"({/* ours */ "properties": {"a": {"type": "string"}}})", {.filename = "a.json"}).format,
            "jsonschema");
  EXPECT_EQ(import_schema(R"({"fields": [{"name": "a", "type": "date"}, {"name": "b", "type": "string"}]})",
                          {.filename = "a.json"})
                .format,
            "datapackage");
}

}  // namespace
}  // namespace mkb
