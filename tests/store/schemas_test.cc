#include "importers/import.h"
#include "tests/store/support.h"

namespace mkb {
namespace {

using Schemas = StoreTest;
using Reason = StaleDecision::Reason;

TEST_F(Schemas, ComeBackWholeAfterARestart) {
  const Schema schema = import_schema(
      R"j({"id": "orders", "notes": ["cut"], "guessed": {"delimiter": ";"}, "elements": [{"path": "/order/total",
          "declared_type": "NUMBER(8,2)", "description": "Sum", "required": true, "repeated": true, "key": true,
          "enumeration": ["1", "2"], "values": ["007", "2"], "records": [0, 4]}]})j",
      {.filename = "a.mkb.json"});
  Schema named = schema;
  named.id = "orders";
  reopen();
  EXPECT_TRUE(kb->put_schema(named).created);
  reopen();
  EXPECT_EQ(kb->schema("orders").schema, named);
  EXPECT_EQ(kb->statistics().elements, 2);
}

TEST_F(Schemas, AnIdenticalUploadIsNoNewVersion) {
  open_with_schemas();
  const SchemaPut put = kb->put_schema(leads());
  EXPECT_FALSE(put.changed);
  EXPECT_EQ(put.info.version, 1);
  EXPECT_EQ(kb->statistics().revision, 2);
}

TEST_F(Schemas, ABulkPutAnswersForEach) {
  reopen();
  const auto answers = kb->put_schemas({leads(), leads("a/b"), crm(), table("leads", {{"/x", {}}}), crm()});
  EXPECT_TRUE(std::get<SchemaPut>(answers[0]).created);
  EXPECT_THAT(std::get<Error>(answers[1]).what(), HasSubstr("not a schema id"));
  EXPECT_EQ(std::get<SchemaPut>(answers[3]).info.version, 2);
  EXPECT_FALSE(std::get<SchemaPut>(answers[4]).changed);
  EXPECT_EQ(kb->statistics().elements, 4);
}

TEST_F(Schemas, ABulkPutMayChangeBothEndsOfAMapping) {
  open_with_schemas();
  kb->put_mapping(edit_of({{"/who", "/name"}, {"/ph", "/phone"}}));
  kb->put_schemas({table("leads", {{"/ph", {"555-0101"}}}), table("crm", {{"/name", {"Cy Diaz"}}})});
  EXPECT_THAT(decisions().correspondences, IsEmpty());
  EXPECT_EQ(kb->mapping("leads", "crm").stale.size(), 2);
}

TEST_F(Schemas, AreListedInPages) {
  reopen();
  kb->put_schemas({leads("b2"), leads("a"), leads("b"), leads("b1"), leads("c")});
  kb->put_domain("b1", {});
  const Page<SchemaInfo> first = kb->schemas({.limit = 1}, "b"), rest = kb->schemas({first.next, 2}, "b");
  EXPECT_EQ(first.items.at(0).id, "b");
  ASSERT_EQ(rest.items.size(), 2);
  EXPECT_TRUE(rest.items[0].domain);
  EXPECT_EQ(rest.items[1].id, "b2");
  EXPECT_EQ(rest.next, "");
}

TEST_F(Schemas, MaskedOnesKeepOnlyShapesInEveryLaterVersion) {
  reopen();
  Schema schema = table("people", {{"/code", {"Zoë-42"}}, {"/born", {"1984-02-29"}}});
  schema.masked = true;
  kb->put_schema(schema);
  schema.masked = false;
  EXPECT_FALSE(kb->put_schema(schema).changed);
  kb->attach_samples("people", table("", {{"/code", {"X1"}}}));
  const Schema stored = kb->schema("people").schema;
  EXPECT_THAT(stored.elements[0].values, ElementsAre("Aaa-99", "A9"));
  EXPECT_EQ(stored.elements[1].type, Type::date);
}

TEST_F(Schemas, AttachedSamplesOutliveAnotherUploadOfTheDeclaration) {
  reopen();
  kb->put_schema(table("homes", {{"/home/price", {}}}));
  const SchemaPut put = kb->attach_samples("homes", table("", {{"/all/home/price", {"9.5"}}, {"/all/home/x", {"y"}}}));
  EXPECT_THAT(put.ignored, ElementsAre("/all/home/x"));
  EXPECT_FALSE(kb->put_schema(table("homes", {{"/home/price", {}}})).changed);
  kb->put_schema(table("homes", {{"/home/price", {}}, {"/home/rooms", {}}}));
  EXPECT_THAT(kb->schema("homes").schema.elements[1].values, ElementsAre("9.5"));
}

class Versions : public StoreTest {
 protected:
  Versions() {
    open_with_schemas();
    MappingEdit edit = edit_of({{"/who", "/name"}, {"/ph", "/phone"}}, {{"/ph", "/fax"}});
    edit.complete = true;
    original = kb->put_mapping(edit).decisions;
  }

  std::vector<Reason> reasons() const {
    std::vector<Reason> reasons;
    for (const StaleDecision& stale : kb->mapping("leads", "crm").stale) reasons.push_back(stale.reason);
    return reasons;
  }

  static Schema with(Schema schema, size_t at, const std::string& path, const std::vector<std::string>& values) {
    schema.elements.resize(std::max(schema.elements.size(), at + 1));
    schema.elements[at] = {.path = path, .values = values};
    return schema;
  }

  Mapping original;
};

TEST_F(Versions, DecisionsStayOnElementsOfACompatibleType) {
  kb->put_schema(with(leads(), 2, "/row", {"007", "010"}));
  kb->put_schema(with(with(leads(), 2, "/row", {"1.5"}), 3, "/city", {"Oslo"}));
  EXPECT_EQ(decisions(), original);
  const MatchAnswer answer = kb->match("leads", "crm");
  EXPECT_EQ(answer.matches[0].decision, Decision::confirmed);
  EXPECT_NE(answer.matches[3].decision, Decision::confirmed);
  EXPECT_EQ(kb->versions("leads").size(), 3);
  EXPECT_THAT(kb->schema("leads", 1).schema.elements[0].values, IsEmpty());
}

TEST_F(Versions, ADecisionIsStaleWhileItsElementIsGoneOrOfAnotherType) {
  EXPECT_EQ(kb->put_schema(table("leads", {{"/who", {"2024-01-31"}}, {"/row", {"3"}}})).stale, 3);
  EXPECT_THAT(reasons(), ElementsAre(Reason::source_gone, Reason::source_gone, Reason::source_type));
  EXPECT_THAT(decisions().correspondences, IsEmpty());
  EXPECT_NE(kb->match("leads", "crm").matches[0].decision, Decision::confirmed);
  reopen();
  kb->put_schema(leads());
  EXPECT_EQ(decisions(), original);
  EXPECT_THAT(reasons(), IsEmpty());
}

TEST_F(Versions, ANewElementNeedsReviewForAsLongAsItIsUndecided) {
  const auto decision = [&] { return kb->match("leads", "crm").matches.at(3).decision; };
  const Schema grown = with(leads(), 3, "/shoe size", {"43"});
  kb->put_schema(grown);
  kb->put_schema(with(grown, 4, "/city", {"Oslo"}));
  EXPECT_EQ(decision(), Decision::review);
  const uint64_t decided = kb->patch_mapping(edit_of({}, {}, {"/shoe size"})).revision;
  EXPECT_EQ(decision(), Decision::confirmed);
  kb->undo(decided);

  std::istringstream dump(dump_of(options.folder));
  options.folder = scratch / "loaded";
  load_store(dump, options.folder);
  reopen();
  EXPECT_EQ(decision(), Decision::review);
  kb->put_schema(leads());
  EXPECT_THAT(kb->mapping("leads", "crm").newcomers, IsEmpty());
}

TEST_F(Versions, AnElementWhoseTargetIsGoneNeedsReview) {
  kb->put_schema(table("crm", {{"/name", {"Cy Diaz"}}}));
  EXPECT_EQ(kb->match("leads", "crm").matches.at(1).decision, Decision::review);
}

TEST_F(Versions, UnmatchedElementsReopenWhileTheTargetHasMoreFields) {
  kb->put_schema(with(crm(), 3, "/number", {"4"}));
  EXPECT_THAT(reasons(), ElementsAre(Reason::target_grew));
  EXPECT_EQ(kb->match("leads", "crm").matches[2].decision, Decision::review);
  kb->put_schema(crm());
  EXPECT_EQ(decisions(), original);
  kb->put_schema(with(crm(), 3, "/number", {"4"}));
  kb->patch_mapping(edit_of({}, {}, {"/row"}));
  kb->put_schema(with(crm(), 3, "/number", {"5"}));
  EXPECT_THAT(reasons(), IsEmpty());
}

TEST_F(Versions, ARenamedElementIsOfferedItsOldTarget) {
  kb->put_schema(with(leads(), 1, "/zq", {"555-0300"}));
  kb->put_schema(with(leads(), 1, "/fax", {"555-0300"}));
  EXPECT_EQ(kb->mapping("leads", "crm").stale.at(1).successor, (Correspondence{"/fax", "/phone"}));
  const ElementMatch match = kb->match("leads", "crm").matches[1];
  EXPECT_THAT(match.targets, ElementsAre("/phone"));
  EXPECT_NE(match.decision, Decision::confirmed);
  const SchemaDiff diff = kb->diff("leads", 1);
  ASSERT_EQ(diff.moved.size(), 1);
  EXPECT_EQ(diff.moved[0].from + diff.moved[0].to, "/ph/fax");
}

TEST_F(Versions, MovesAreFoundByNameValuesAndChildren) {
  kb->put_schema(table("db", {{"/a/id", {}},
                              {"/a/x", {}},
                              {"/b/id", {}},
                              {"/b/Post Code", {}},
                              {"/b/m", {"red", "tan"}},
                              {"/b/gone", {"Oslo"}}}));
  kb->put_schema(table("db", {{"/c/id", {}},
                              {"/c/x", {}},
                              {"/b/n", {"tan", "red"}},
                              {"/b/id", {}},
                              {"/b/new", {"x@y.z"}},
                              {"/d/post_code", {}}}));
  const SchemaDiff diff = kb->diff("db");
  std::vector<std::string> moves(diff.moved.size());
  std::ranges::transform(diff.moved, moves.begin(), [](const auto& move) { return move.from + ">" + move.to; });
  EXPECT_THAT(moves, ElementsAre("/a>/c", "/a/id>/c/id", "/a/x>/c/x", "/b/Post Code>/d/post_code", "/b/m>/b/n"));
  EXPECT_THAT(diff.removed, ElementsAre("/b/gone"));
  EXPECT_THAT(diff.added, ElementsAre("/b/new", "/d"));
}

TEST_F(Versions, ADiffShowsChangedFields) {
  kb->put_schema(with(leads(), 2, "/row", {"1.5"}));
  const SchemaDiff::Change change = kb->diff("leads").changed.at(0);
  EXPECT_THAT((std::vector{change.path, change.field, change.from, change.to}),
              ElementsAre("/row", "type", "integer", "decimal"));
  EXPECT_THAT([&] { kb->diff("leads", 1, 3); }, Fails(Fault::not_found, "no version 3"));
}

TEST_F(Versions, DecisionsAndLabelsFollowTheOnlySheet) {
  kb->put_schema(table("in", {{"/May/ph", {"555-0101"}}, {"/May/row", {"1"}}}, "xlsx"));
  kb->put_schema(table("out", {{"/A/tel", {}}}, "xlsx"));
  kb->put_mapping({{"in", "out", {{"/May/ph", "/A/tel"}}}, true});
  kb->put_domain("out", {{{.kind = Constraint::Kind::textual, .labels = {"/A/tel"}}}});
  kb->put_schema(table("in", {{"/June/ph", {"555-0102"}}, {"/June/row", {"1"}}}, "xlsx"));
  kb->put_schema(table("out", {{"/B/tel", {}}}, "xlsx"));
  EXPECT_EQ(kb->mapping("in", "out").decisions, (Mapping{"in", "out", {{"/June/ph", "/B/tel"}}, {}, {"/June/row"}}));
  EXPECT_THAT(kb->domain("out").domain.constraints[0].labels, ElementsAre("/B/tel"));
}

TEST_F(Versions, ADomainKeepsTheSettingsOfALabelThatIsGone) {
  const Domain domain{.constraints = {{.labels = {"/fax"}, .max = 1}}, .recognisers = {{"/fax", {"none"}}}};
  kb->put_domain("crm", domain);
  kb->put_schema(table("crm", {{"/name", {"Cy Diaz"}}, {"/phone", {"555-0142"}}}));
  reopen();
  EXPECT_EQ(kb->domain("crm").domain, domain);
  EXPECT_THAT(kb->domain("crm").stale, ElementsAre("/fax"));
  EXPECT_EQ(kb->match("leads", "crm", {.method = Method::lsd}).matches.size(), 3);
}

}  // namespace
}  // namespace mkb
