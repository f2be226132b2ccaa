#include "codec/domain_json.h"
#include "codec/mapping_json.h"
#include "tests/store/support.h"

namespace mkb {
namespace {

class Mappings : public StoreTest {
 protected:
  Mappings() { open_with_schemas(); }

  StoredMapping patch(const std::string& body, const Author& author = {}) {
    MappingEdit edit = read_mapping_edit(Field(parse_json(body)));
    edit.decisions.source = "leads";
    edit.decisions.target = "crm";
    return kb->patch_mapping(edit, author);
  }
};

TEST_F(Mappings, APutReplacesAllAndShowsInTheNextMatch) {
  kb->put_mapping(edit_of({{"/who", "/name"}}, {{"/ph", "/fax"}}));
  MappingEdit edit = edit_of({{"/ph", "/fax"}, {"/ph", "/phone"}});
  edit.complete = true;
  const StoredMapping stored = kb->put_mapping(edit);
  EXPECT_EQ(stored.decisions, edit_of({{"/ph", "/fax"}, {"/ph", "/phone"}}, {}, {"/row", "/who"}).decisions);
  const MatchAnswer answer = kb->match("leads", "crm");
  EXPECT_EQ(answer.revision, stored.revision);
  EXPECT_THAT(answer.matches[1].targets, testing::UnorderedElementsAre("/fax", "/phone"));
  EXPECT_EQ(kb->put_mapping(edit).revision, stored.revision);
}

TEST_F(Mappings, CompleteSkipsElementsThatHoldNoValue) {
  kb->put_schema(table("leads", {{"/a/b", {}}, {"/c", {"text"}}, {"/c/@d", {}}}));
  EXPECT_EQ(patch(R"({"complete": true})").decisions.unmatched, (Paths{"/a/b", "/c", "/c/@d"}));
}

TEST_F(Mappings, APatchChangesOnlyWhatItNames) {
  kb->put_mapping(edit_of({{"/who", "/name"}, {"/ph", "/fax"}}, {{"/ph", "/phone"}}, {"/row"}));
  kb->patch_mapping(edit_of({{"/ph", "/phone"}, {"/row", "/fax"}}));
  EXPECT_EQ(decisions(), edit_of({{"/who", "/name"}, {"/ph", "/phone"}, {"/row", "/fax"}}).decisions);
  kb->patch_mapping(edit_of({}, {{"/row", "/fax"}, {"/row", "/name"}, {"/ph", "/fax"}}, {"/who"}));
  EXPECT_EQ(decisions().correspondences, (Pairs{{"/ph", "/phone"}}));
  patch(R"({"withdraw": ["/ph"], "withdraw_rejected": [{"source": "/row", "target": "/fax"}]})");
  EXPECT_EQ(decisions(), edit_of({}, {{"/row", "/name"}}, {"/who"}).decisions);
}

TEST_F(Mappings, BadEditsAreRefusedAndChangeNothing) {
  EXPECT_THAT([&] { kb->put_mapping(edit_of({{"PH", "/fax"}})); }, Fails(Fault::invalid, "Did you mean \"/ph\"?"));
  EXPECT_THAT([&] { kb->put_mapping(edit_of({}, {{"/ph", "/x"}})); }, Fails(Fault::invalid, "\"crm\" has no element"));
  EXPECT_THAT([&] { kb->put_mapping(edit_of({}, {}, {}, "x")); }, Fails(Fault::not_found, "no schema \"x\""));
  EXPECT_THAT([&] { kb->put_mapping(edit_of({}, {}, {}, "crm")); }, Fails(Fault::invalid, "onto itself"));
  EXPECT_THAT([&] { kb->put_mapping(edit_of({{"/ph", "/fax"}}, {{"/ph", "/fax"}})); }, Fails(Fault::invalid, "both"));
  EXPECT_THAT([&] { kb->put_mapping(edit_of({{"/ph", "/fax"}}, {}, {"/ph"})); }, Fails(Fault::invalid, "both"));
  EXPECT_THAT([&] { patch(R"({"withdraw": ["/x"]})"); }, Fails(Fault::invalid, "no element"));
  EXPECT_THAT([&] { patch(R"({"reject": []})"); }, Fails(Fault::invalid, "unknown field"));
  EXPECT_THAT([&] { patch(R"({"rules": {"/name": {"kind": "constant"}}})"); }, Fails(Fault::invalid, "value"));
  EXPECT_THAT([&] { patch(R"({"rules": {"/name": {"kind": "concatenate", "sources": ["/x"]}}})"); },
              Fails(Fault::invalid, "no element"));
  EXPECT_THAT([&] { kb->delete_mapping("leads", "crm"); }, Fails(Fault::not_found, "no mapping"));
  EXPECT_EQ(kb->statistics().revision, 2);
}

TEST_F(Mappings, AnAnswerSentBackLosesNothing) {
  patch(R"({"correspondences": [{"source": "/ph", "target": "/phone"}], "rules": {
      "/name": {"kind": "concatenate", "sources": ["/who", "/row"], "separator": ", "},
      "/phone": {"kind": "value_map", "values": {"none": ""}}, "/fax": {"kind": "date_format", "from": "%d", "to": "%F"}}})");
  kb->put_schema(table("leads", {{"/who", {"Ann Lee"}}, {"/row", {"1"}}}));
  const StoredMapping stored = kb->mapping("leads", "crm");
  ASSERT_EQ(stored.stale.size(), 1);
  MappingEdit edit = read_mapping_edit(Field(stored_mapping_json(stored)));
  edit.decisions.source = "leads";
  edit.decisions.target = "crm";
  EXPECT_EQ(kb->put_mapping(edit), stored);
  const StoredMapping tidied = patch(R"({"withdraw": ["/ph"], "withdraw_rules": ["/fax"]})");
  EXPECT_THAT(tidied.stale, IsEmpty());
  EXPECT_EQ(tidied.decisions.rules.size(), 2);
  kb->undo(tidied.revision);
  EXPECT_EQ(kb->mapping("leads", "crm").stale, stored.stale);
  EXPECT_EQ(decisions(), stored.decisions);
}

TEST_F(Mappings, AreListedBySourceAndTarget) {
  kb->put_schema(leads("leads2"));
  kb->put_mapping(edit_of({{"/ph", "/phone"}}));
  kb->put_mapping(edit_of({}, {}, {}, "leads2"));
  kb->put_mapping({{"leads", "leads2"}});
  EXPECT_EQ(kb->mappings().items.size(), 3);
  EXPECT_EQ(kb->mappings({}, "leads").items.size(), 2);
  EXPECT_EQ(kb->mappings({}, "leads", "crm").items.at(0).correspondences, 1);
  EXPECT_EQ(kb->mappings({kb->mappings({.limit = 1}, "", "crm").next}, "", "crm").items.at(0).source, "leads2");
}

TEST_F(Mappings, TwoReviewersCannotOverwriteEachOther) {
  const uint64_t seen = kb->patch_mapping(edit_of({{"/ph", "/fax"}}), {"ann", 0}).revision;
  EXPECT_THAT([&] { kb->patch_mapping(edit_of({}), {"bo", 0}); }, Fails(Fault::outdated, "Read it again"));
  kb->patch_mapping(edit_of({{"/ph", "/phone"}}), {"bo", seen});
  EXPECT_THAT([&] { kb->delete_mapping("leads", "crm", {"ann", seen}); }, Fails(Fault::outdated, "revision 4"));
  EXPECT_THAT([&] { kb->put_schema(crm(), {"ann", 1}); }, Fails(Fault::outdated, "schema"));
  EXPECT_THAT([&] { kb->put_domain("crm", {}, {"ann", 1}); }, Fails(Fault::outdated, "does not exist"));
}

TEST_F(Mappings, TheHistorySaysWhoReplacedWhat) {
  kb->put_mapping(edit_of({{"/ph", "/fax"}, {"/who", "/name"}}), {"ann"});
  kb->put_domain("crm", {});
  kb->patch_mapping(edit_of({{"/ph", "/phone"}}), {"bo"});
  const Page<AuditRecord> page = kb->history({.limit = 1}, "leads", "crm");
  const AuditRecord& record = page.items.at(0);
  EXPECT_EQ(record.who, "bo");
  EXPECT_GT(record.time, 0);
  EXPECT_EQ(record.added.correspondences, (Pairs{{"/ph", "/phone"}}));
  EXPECT_EQ(record.removed.correspondences, (Pairs{{"/ph", "/fax"}}));
  EXPECT_EQ(kb->history({page.next}, "leads", "crm").items.size(), 1);
  EXPECT_EQ(kb->history({}, "crm").items.size(), 4);
  EXPECT_EQ(kb->history().items.size(), 5);
}

TEST_F(Mappings, AnUndoLeavesLaterDecisionsAlone) {
  const uint64_t first = kb->put_mapping(edit_of({{"/ph", "/fax"}})).revision;
  const uint64_t second = kb->patch_mapping(edit_of({{"/ph", "/phone"}})).revision;
  const uint64_t third = kb->patch_mapping(edit_of({{"/who", "/name"}})).revision;
  EXPECT_THAT([&] { kb->undo(first); }, Fails(Fault::conflict, "Undo the later change first"));
  EXPECT_EQ(kb->undo(second).undoes, second);
  EXPECT_EQ(decisions().correspondences, (Pairs{{"/ph", "/fax"}, {"/who", "/name"}}));
  EXPECT_THAT([&] { kb->undo(second); }, Fails(Fault::conflict, "has changed"));
  kb->undo(third);
  const uint64_t emptied = kb->undo(first).revision;
  EXPECT_EQ(kb->statistics().mappings, 0);
  kb->undo(emptied);
  EXPECT_EQ(decisions().correspondences, (Pairs{{"/ph", "/fax"}}));
  EXPECT_THAT([&] { kb->undo(1); }, Fails(Fault::conflict, "cannot be undone"));
}

TEST_F(Mappings, DomainsKeepEverySettingAndCanBeUndone) {
  const Json json = parse_json(R"({"constraints": [{"kind": "frequency", "label": "/name", "min": 0, "max": 1},
      {"kind": "not_nested", "outer": "/name", "inner": "/fax"},
      {"kind": "proximity", "labels": ["/phone", "/fax"], "weight": 0.5}, {"kind": "key", "label": "/phone"},
      {"kind": "determines", "labels": ["/name"], "dependent": "/fax"}], "synonyms": [["ph", "phone"]],
      "recognisers": [{"label": "/fax", "words": ["none"], "pattern": "5+"}], "hierarchy": {"line": ["/phone", "/fax"]}})");
  kb->put_domain("crm", read_domain(Field(json)));
  kb->delete_domain("crm");
  EXPECT_THAT(kb->domains().items, IsEmpty());
  kb->undo(kb->statistics().revision);
  reopen();
  EXPECT_EQ(domain_json(kb->domain("crm").domain), json);
  EXPECT_THAT([&] { kb->put_domain("crm", {{{.labels = {"/x"}}}}); }, Fails(Fault::invalid, "no element \"/x\""));
}

TEST_F(Mappings, ConstraintsAreSuggestedUntilTheDomainHasThem) {
  kb->put_domain("crm", {});
  for (int i = 0; i < 12; ++i) {
    const std::string id = "leads" + std::to_string(i);
    kb->put_schema(leads(id));
    kb->put_mapping(edit_of({{"/who", "/name"}, {"/ph", "/phone"}}, {}, {"/row"}, id));
  }
  const std::vector<Constraint> suggested = kb->suggested_constraints("crm");
  ASSERT_FALSE(suggested.empty());
  kb->put_domain("crm", {suggested});
  EXPECT_THAT(kb->suggested_constraints("crm"), IsEmpty());
}

}  // namespace
}  // namespace mkb
