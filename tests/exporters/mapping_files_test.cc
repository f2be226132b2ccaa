#include <gmock/gmock.h>

#include "exporters/export.h"
#include "exporters/value_map.h"
#include "importers/import_mapping.h"
#include "schema/error.h"

namespace mkb {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::ThrowsMessage;

Schema schema_of_paths(const std::string& id, const std::vector<std::string>& paths) {
  Schema schema{.id = id};
  for (const std::string& path : paths) schema.elements.push_back({.path = path});
  link_elements(schema);
  return schema;
}

class MappingFiles : public testing::Test {
 protected:
  ImportedMapping read(std::string_view file) const { return import_mapping(file, {}, source_, target_); }

  const Schema source_ = schema_of_paths("-old", {"/First Name", "/Last", "/fax", "/=1+1", "/# \"é\",\t<&>%41\n~1 "});
  const Schema target_ = schema_of_paths("crm", {"/person/name", "/person/phone", "/firm/name", "/firm/@id"});
};

TEST_F(MappingFiles, ComeBackAsTheyWent) {
  const Mapping mapping{
      "-old",
      "crm",
      {{"/First Name", "/person/name"}, {"/Last", "/person/name"}, {source_.elements[4].path, "/firm/@id"}},
      {{"/fax", "/person/phone"}},
      {"/fax", "/=1+1"},
      {{"/person/name", {.sources = {"/Last", "/First Name"}, .separator = ", "}}}};
  for (const std::string format : {"csv", "sssom", "alignment"}) {
    const std::string file = export_format(format).write({source_, target_, mapping}, {});
    Mapping expected = mapping;
    if (format != "csv") expected.rules.clear();
    EXPECT_EQ(read(file).decisions, expected) << file;
    EXPECT_THAT(read(file).notes, testing::IsEmpty());
    EXPECT_THAT(mapping_file_pairs(file, {}), ElementsAre(Pair("-old", "crm")));
    EXPECT_THAT(file, testing::Not(testing::ContainsRegex("[\t,\n](=1|-old)")));
    EXPECT_THAT([&] { import_mapping(file, {}, target_, source_); },
                ThrowsMessage<Error>(HasSubstr("maps -old onto crm")));
  }
}

TEST_F(MappingFiles, MayBeATeamsOwnSpreadsheet) {
  const ImportedMapping imported = read(
      "Mapping for the move\n\nTarget table;Target column;Source field;Status;Comment\n"
      "person;Name;first_name + last;Approved;joined\n;phone;FAX;rejected;\n;n/a;fax;;\nfirm;name;Last;pending;\n");
  EXPECT_EQ(imported.decisions, (Mapping{"-old",
                                         "crm",
                                         {{"/First Name", "/person/name"}, {"/Last", "/person/name"}},
                                         {{"/fax", "/person/phone"}},
                                         {"/fax"}}));
  EXPECT_THAT(imported.notes, testing::Contains(HasSubstr("equivalence: 7")));
  const std::set<Correspondence> pairs = {{"/Last", "/firm/name"}, {"/fax", "/person/phone"}};
  EXPECT_EQ(read("Last,firm.name\nfax,phone\n").decisions.correspondences, pairs);
  EXPECT_EQ(read("Neu\tAlt\nfirm.name\tLast\nphone\tfax\n").decisions.correspondences, pairs);
  EXPECT_THAT(mapping_file_pairs("a,b\nc,d\n", {.filename = "in/old-to-crm.csv"}), ElementsAre(Pair("old", "crm")));
}

TEST_F(MappingFiles, MayGroupTheirHeadersAndNameADatabasesSchemas) {
  const std::set<Correspondence> pairs = {{"/Last", "/firm/name"}};
  EXPECT_EQ(read("Source,,Target,\nTable,Column,Table,Column\nold,Last,firm,name\n").decisions.correspondences, pairs);
  EXPECT_THAT(mapping_file_pairs("Source schema,Source table,Source,Target schema,Target\ndbo,old,Last,public,phone\n",
                                 {.filename = "old-to-crm.csv"}),
              ElementsAre(Pair("old", "crm")));
}

TEST_F(MappingFiles, NeverTurnARejectionIntoAMatch) {
  for (const char* file : {"source,target,What Ann says\nfax,phone,Rejected\n",
                           "#license: none\rsubject_id\tpredicate_id\tpredicate_modifier\tobject_id\r"
                           "A:fax\tSKOS:EXACTMATCH\tNOT\tB:phone\r"}) {
    EXPECT_EQ(read(file).decisions, (Mapping{"-old", "crm", {}, {{"/fax", "/person/phone"}}})) << file;
  }
}

TEST_F(MappingFiles, AreRefusedWithEachRowThatIsWrong) {
  EXPECT_THAT([&] { read("source,target\nLast,name\nAge,phone\n"); },
              ThrowsMessage<Error>(AllOf(HasSubstr("row 2: \"name\" could be /person/name or /firm/name"),
                                         HasSubstr("row 3: -old has no \"Age\""))));
  EXPECT_THAT([&] { read("source,target,status\nfax,phone,green\n"); }, ThrowsMessage<Error>(HasSubstr("Row 2")));
  EXPECT_THAT([&] { read("a,b\n1,2\n"); }, ThrowsMessage<Error>(HasSubstr("No two columns")));
}

TEST_F(MappingFiles, MayComeFromOtherTools) {
  const std::set<Correspondence> pairs = {{"/fax", "/person/phone"}};
  EXPECT_EQ(read("# curie_map:\n#   A: http://example.org/a/\nsubject_id\tsubject_label\tpredicate_id\tobject_id\n"
                 "A:17\tFax\tskos:exactMatch\tB:phone\nA:Last\t\tskos:broadMatch\tB:phone\n")
                .decisions.correspondences,
            pairs);
  EXPECT_EQ(read("<Alignment xmlns:r='urn:r'><map><Cell><entity1 r:resource='http://a#fax'/><entity2 "
                 "r:resource='http://b/phone'/>"
                 "<relation>=</relation></Cell><Cell><entity1 r:resource='http://a#Last'/><entity2 "
                 "r:resource='http://b/phone'/>"
                 "<measure>0.4</measure></Cell></map></Alignment>")
                .decisions.correspondences,
            pairs);
}

ValueMapProposal proposal_for(const std::vector<std::string>& values, const std::vector<std::string>& allowed,
                              const std::vector<Mapping>& others = {}) {
  const Schema source{.elements = {{.path = "/s", .values = values}}};
  const Schema target{.elements = {{.path = "/t", .enumeration = allowed}}};
  return propose_value_map({source, target, {.correspondences = {{"/s", "/t"}}}}, "/t", others);
}

TEST(ValueMap, PlacesWhatFitsOneValue) {
  EXPECT_THAT(proposal_for({"M", "Woman", "other", "UNKNOWN"}, {"male", "female", "other", "unknown"}).rule.values,
              ElementsAre(Pair("M", "male"), Pair("UNKNOWN", "unknown"), Pair("Woman", "female")));
  EXPECT_THAT(proposal_for({"Germany", "USA"}, {"DE", "US", "GE"}).rule.values,
              ElementsAre(Pair("Germany", "DE"), Pair("USA", "US")));
  EXPECT_THAT(proposal_for({"NY", "Calif."}, {"New York", "California"}).rule.values,
              ElementsAre(Pair("Calif.", "California"), Pair("NY", "New York")));
  const Mapping earlier{.rules = {{"/t", {.values = {{"Herr", "male"}, {"1", "male"}}}}}};
  EXPECT_THAT(proposal_for({"Herr", "1"}, {"male", "female"}, {earlier}).rule.values,
              ElementsAre(Pair("Herr", "male")));
}

TEST(ValueMap, LeavesWhatIsDoubtful) {
  EXPECT_THAT(proposal_for({"S", "No"}, {"single", "separated", "not reported"}).unplaced, ElementsAre("No", "S"));
  EXPECT_THAT(proposal_for({"A+", "1.5", "Stage I"}, {"A-", "15", "Stage II"}).rule.values, testing::IsEmpty());
  EXPECT_THAT(proposal_for({"Single", "Separated"}, {"S", "D"}).rule.values, testing::IsEmpty());
}

}  // namespace
}  // namespace mkb
