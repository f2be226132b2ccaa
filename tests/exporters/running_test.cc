#include <gmock/gmock.h>
#include <sqlite3.h>

#include <random>
#include <sstream>

#include "exporters/apply.h"
#include "exporters/dates.h"
#include "exporters/sql.h"
#include "schema/error.h"

namespace mkb {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

// The rows that the statements give, with commas between their cells.
std::string run_in_sqlite(const std::string& sql) {
  sqlite3* database = nullptr;
  sqlite3_open(":memory:", &database);
  std::string rows;
  const auto add_row = [](void* text, int count, char** cells, char**) {
    for (int i = 0; i < count; ++i) {
      static_cast<std::string*>(text)->append(cells[i] == nullptr ? "" : cells[i]).append(i + 1 < count ? "," : "\n");
    }
    return 0;
  };
  if (sqlite3_exec(database, sql.c_str(), add_row, &rows, nullptr) != SQLITE_OK) rows = sqlite3_errmsg(database);
  sqlite3_close(database);
  return rows;
}

class Running : public testing::Test {
 protected:
  void SetUp() override {
    source_ = import_schema(file_, {.filename = "old.csv"});
    source_.id = "old";
    target_ = import_schema(R"({"elements": [{"path": "/name", "required": true}, {"path": "/phone"},
        {"path": "/born", "type": "date"}, {"path": "/sex", "enumeration": ["male", "female"]}, {"path": "/land"},
        {"path": "/age", "type": "integer"}, {"path": "/{{ note }}"}]})",
                            {.filename = "crm.mkb.json"});
    target_.id = "crm";
  }
  std::string apply(const std::string& file, const ApplyOptions& options = {}) {
    out_.str("");
    report_ = apply_mapping(file, {source_, target_, mapping_}, options, out_);
    return out_.str();
  }
  std::string exported(const char* format, const ExportOptions& options = {}) const {
    return export_format(format).write({source_, target_, mapping_}, options);
  }

  const std::string header_ = "first,la\"st,home,work,dob,sex,age,id\n";
  const std::string file_ = header_ + "Ann,Lee,,+44 20 7946,1/2/1990,F,034,1\n,Roe,555,556,31/2/1990,X,4.5,2\n";
  const std::string rows_ =
      "Lee/Ann,+44 20 7946,1990-02-01,female,{% 'NZ' %},034,\nRoe,555,31/2/1990,X,{% 'NZ' %},4.5,\n";
  Schema source_, target_;
  Mapping mapping_{.correspondences = {{"/first", "/name"},
                                       {"/la\"st", "/name"},
                                       {"/home", "/phone"},
                                       {"/work", "/phone"},
                                       {"/dob", "/born"},
                                       {"/sex", "/sex"},
                                       {"/age", "/age"}},
                   .unmatched = {"/id"},
                   .rules = {{"/name", {.sources = {"/la\"st", "/first"}, .separator = "/"}},
                             {"/phone", {.kind = Rule::Kind::first_non_empty}},
                             {"/born", {.kind = Rule::Kind::date_format, .from = "%d/%m/%Y", .to = "%F"}},
                             {"/sex", {.kind = Rule::Kind::value_map, .values = {{"F", "female"}, {"M", "male"}}}},
                             {"/land", {.kind = Rule::Kind::constant, .value = "{% 'NZ' %}"}}}};
  std::ostringstream out_;
  ApplyReport report_;
};

TEST_F(Running, ApplyFollowsEveryRuleAndReportsBreaches) {
  EXPECT_EQ(apply(file_), "name,phone,born,sex,land,age,{{ note }}\n" + rows_);
  EXPECT_EQ(report_.rows, 2);
  std::string breaches;
  for (const Violation& violation : report_.violations) {
    breaches +=
        violation.target + " " + std::to_string(violation.examples[0].row) + " " + violation.examples[0].value + ";";
  }
  EXPECT_EQ(breaches, "/born 3 31/2/1990;/sex 3 X;/age 3 4.5;");
  EXPECT_EQ(apply(header_), "name,phone,born,sex,land,age,{{ note }}\n");
}

TEST_F(Running, TheViewGivesTheSameRows) {
  EXPECT_EQ(run_in_sqlite("CREATE TABLE old (first, \"la\"\"st\", home, work, dob, sex, age);"
                          "INSERT INTO old VALUES ('Ann', 'Lee', '', '+44 20 7946', '1/2/1990', 'F', '034'),"
                          "(NULL, 'Roe', 555, 556, '31/2/1990', 'X', 4.5);" +
                          exported("sql") + "SELECT * FROM old_as_crm"),
            rows_);
}

TEST_F(Running, NoNameOrValueBecomesJinja) {
  EXPECT_THAT(exported("dbt"), AllOf(HasSubstr("'{{ '{' }}% ''NZ'' %}'"), HasSubstr("\"{{ '{' }}{{ '{' }} note }}\""),
                                     HasSubstr("FROM {{ ref('old') }}")));
  EXPECT_THAT(exported("dbt", {.table = "raw.a') }}"}), HasSubstr(R"({{ source('raw', 'a\x27\x29 \x7d\x7d') }})"));
}

TEST_F(Running, NoValueBecomesAFormulaUnlessRawIsAskedFor) {
  const std::string file = header_ + "=A1,,-2+cmd|x,,,,-5,1\n";
  EXPECT_THAT(apply(file), AllOf(HasSubstr("\n'=A1,'-2+cmd|x,"), HasSubstr(",-5,")));
  EXPECT_THAT(report_.notes, testing::ElementsAre(HasSubstr("before 2 ")));
  EXPECT_THAT(apply(file, {.raw = true}), HasSubstr("\n=A1,-2+cmd|x,"));
}

TEST_F(Running, RawOutputHasARowForEachRowBelowAGivenHeader) {
  const ApplyOptions exact{.input = {.header_row = 1}, .raw = true};
  EXPECT_THAT(apply(header_ + ",,,,,,,\n\n" + header_ + "\"=\"\"a\"\"\",,,,,,,\nTotal,,,,,,7,\n", exact),
              HasSubstr("\n\"=\"\"a\"\"\","));
  EXPECT_EQ(report_.rows, 4);
  source_ = import_schema("first\nAl\n", {.filename = "old.csv"});
  mapping_ = {.correspondences = {{"/first", "/name"}}};
  apply("first\r\n\r\n\"\"\r\nAl\r\n\r\n", exact);
  EXPECT_EQ(report_.rows, 4);
}

TEST_F(Running, ApplyFindsColumnsInAnyOrderAndCase) {
  EXPECT_THAT(apply("ID;Age;Sex;DOB;Work;Home;la\"st;First\n1;34;M;;;;Lee;Al\n"), HasSubstr("\nLee/Al,,,male,"));
}

TEST_F(Running, ApplyNamesEveryObstacleAndWritesNothing) {
  mapping_.unmatched.clear();
  mapping_.rules.erase("/phone");
  target_.elements.back().required = true;
  EXPECT_THAT([&] { apply("first,la\"st,home,work,dob,sex,id,extra\n"); },
              ThrowsMessage<Error>(AllOf(HasSubstr("need review: /id."), HasSubstr("need review: extra."),
                                         HasSubstr("mapped columns: age."), HasSubstr("no source: /{{ note }}."),
                                         HasSubstr("/phone has several sources (/home, /work)"))));
  EXPECT_EQ(out_.str(), "");
  EXPECT_THROW(exported("sql"), Error);
}

TEST_F(Running, ApplyStopsAtARowWithTooManyCells) {
  EXPECT_THAT([&] { apply(file_ + "Bo,Lee, Jr,,,1/2/1990,M,3,3\n"); },
              ThrowsMessage<Error>(HasSubstr("Row 4 has a value in column 9")));
}

TEST_F(Running, NeedsOneTableOnEachSide) {
  source_ = target_ =
      import_schema(R"({"elements": [{"path": "/a/x"}, {"path": "/b/x"}]})", {.filename = "s.mkb.json"});
  mapping_ = {.correspondences = {{"/a/x", "/a/x"}, {"/b/x", "/b/x"}}};
  EXPECT_THAT([&] { apply("x\n1\n"); }, ThrowsMessage<Error>(HasSubstr("target_table=")));
  EXPECT_EQ(exported("sql", {.name = "v", .target_table = "b"}),
            "CREATE VIEW \"v\" AS\nSELECT\n  s.\"x\" AS \"x\"\nFROM \"b\" AS s;\n");
  mapping_ = {.correspondences = {{"/a/x", "/a/x"}, {"/b/x", "/a/x"}}};
  EXPECT_THAT([&] { apply("x\n1\n"); },
              ThrowsMessage<Error>(HasSubstr("sources are in several tables: a (/a/x), b (/b/x)")));
}

TEST(Dates, AreTheSameInSqlAsInApply) {
  const std::vector<std::string> patterns = {"%F",    "%Y%m%d",   "%m/%d/%y", "%d-%b-%Y", "%B %d, %Y at %I:%M %p",
                                             "%FT%T", "%d%b%Y %%"};
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    const Rule rule{.from = patterns[random() % patterns.size()], .to = patterns[random() % patterns.size()]};
    ASSERT_EQ(date_rule_fault(rule), "");
    const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
    const std::tm time{below(60), below(60), below(24), 25 + below(7), below(12), below(200)};
    std::string value(64, '\0');
    value.resize(std::strftime(value.data(), value.size(), rule.from.c_str(), &time));
    if (round % 5 == 0) value += "x";
    EXPECT_EQ(run_in_sqlite("SELECT " + reformat_date_sql(sql_text(value), rule)),
              reformat_date(value, rule).value_or(value) + "\n")
        << rule.from << " to " << rule.to;
  }
  EXPECT_EQ(reformat_date("1/2/24", {.from = "%d/%m/%Y", .to = "%F"}), std::nullopt);
  EXPECT_THAT(date_rule_fault({.from = "%s", .to = "%F"}), HasSubstr("use only"));
  EXPECT_THAT(date_rule_fault({.from = "%d/%m", .to = "%F"}), HasSubstr("does not read"));
}

}  // namespace
}  // namespace mkb
