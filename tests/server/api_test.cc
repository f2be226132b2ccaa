#include <set>
#include <sstream>
#include <thread>

#include "mkb/maintenance.h"
#include "schema/text.h"
#include "served.h"

namespace mkb {
namespace {

constexpr const char* kPair = "/v1/mappings/orders/crm";
constexpr const char* kPhone = R"({"correspondences": [{"source": "/ph", "target": "/phone"}]})";

class Api : public Served {
 protected:
  void SetUp() override {
    serve();
    ok({"PUT", "/v1/schemas/orders?filename=orders.csv", kOrders});
    ok({"PUT", "/v1/schemas/crm?filename=crm.mkb.json", kCrm});
  }
};

TEST_F(Api, OpenApiAgreesWithTheRouteTable) {
  using Operations = std::map<std::string, std::set<std::string>>;
  const Json file = ok({"GET", "/v1/openapi.json"});
  Operations described, routed;
  for (const auto& path : file["paths"].items()) {
    for (const auto& operation : path.value().items()) {
      auto& facts = described[operation.key() + " " + path.key()];
      for (Json parameter : operation.value().value("parameters", Json())) {
        if (parameter.contains("$ref"))
          parameter = file.at(Json::json_pointer(parameter["$ref"].get<std::string>().substr(1)));
        if (parameter["in"] == "query") facts.insert(parameter["name"]);
      }
      if (operation.value().contains("security")) facts.insert("(open)");
    }
  }
  for (const Route& route : routes()) {
    auto& facts = routed[ascii_lower(route.method) + " " + std::string(route.path)];
    std::istringstream names(route.parameters);
    for (std::string name; names >> name;) facts.insert(name);
    if (route.needs == Right::none) facts.insert("(open)");
  }
  EXPECT_THAT(described, testing::ContainerEq(routed));
}

TEST_F(Api, RefusesBadRequestsAndChangesNothing) {
  const Json before = ok({"GET", "/v1/history"});
  EXPECT_THAT(send({"GET", "/v2/schemas"}), IsProblem(404, "openapi.json"));
  EXPECT_THAT(send({"GET", "/v1/schemas/"}), IsProblem(404, "no route"));
  EXPECT_THAT(send({"GET", "/v1/schemas/nothing"}), IsProblem(404, "nothing"));
  EXPECT_EQ(send({"PATCH", "/v1/schemas/orders"}).headers["allow"], "GET, PUT, DELETE");
  EXPECT_THAT(send({"GET", "/v1/schemas?limt=1"}), IsProblem(400, "limit"));
  EXPECT_THAT(send({"GET", "/v1/schemas?limit=1x"}), IsProblem(400, "whole number"));
  EXPECT_THAT(send({"PUT", "/v1/schemas/x?filename=x.csv&masked=yes", kOrders}), IsProblem(400, "true or false"));
  EXPECT_THAT(send({"PUT", "/v1/schemas/a%2Fb?filename=x.csv", kOrders}), IsProblem(400, "id"));
  EXPECT_THAT(send({"PUT", kPair, R"({"unmatched": ["/nope"]})"}), IsProblem(400, "/nope"));
  EXPECT_THAT(send({"POST", "/v1/match", "{\"source\": \"\xff"}), IsProblem(400, "JSON"));
  EXPECT_THAT(send({"POST", "/v1/match", R"({"source": "orders"})"}), IsProblem(400, "target"));
  EXPECT_THAT(send({"GET", "/v1/mappings?target="}), IsProblem(400, "empty"));
  EXPECT_THAT(send({"GET", "/v1/history?target=crm"}), IsProblem(400, "schema"));
  EXPECT_THAT(send({"POST", "/v1/schemas"}), IsProblem(400, "empty"));
  EXPECT_THAT(send({"POST", "/v1/search", "{}"}), IsProblem(400, "words"));
  EXPECT_THAT(send({"POST", "/v1/jobs", R"({"kind": "rest"})"}), IsProblem(400, "retrain"));
  EXPECT_THAT(send({"GET", "/v1/jobs/first"}), IsProblem(404, "first"));
  EXPECT_EQ(ok({"GET", "/v1/history"}), before);
}

TEST_F(Api, AnswersEachLineOfABulkImportAndPagesThroughThem) {
  const auto line = [](const std::string& id) {
    return R"({"id": ")" + id + R"(", "elements": [{"path": "/x"}]})" + "\r\n";
  };
  const Json answer = ok({"POST", "/v1/schemas", line("b1") + "\n{oops\n" + line("b 2") + line("b3") + line("b4")});
  std::vector<std::pair<int, int>> statuses;
  for (const Json& result : answer["results"]) statuses.emplace_back(result["line"], result["status"]);
  EXPECT_EQ(statuses, (decltype(statuses){{1, 201}, {3, 400}, {4, 400}, {5, 201}, {6, 201}}));
  EXPECT_EQ(answer["failed"], 2);

  const Json first = ok({"GET", "/v1/schemas?prefix=b&limit=2"});
  const Json last = ok({"GET", write_target({{"v1", "schemas"}, {{"prefix", "b"}, {"after", first["next"]}}})});
  EXPECT_EQ(first["items"].size(), 2);
  EXPECT_EQ(last["items"][0]["id"], "b4");
  EXPECT_TRUE(last["next"].is_null());
}

TEST_F(Api, KeepsVersionsAndSamples) {
  EXPECT_EQ(ok({"POST", "/v1/inspect?filename=o.csv&values=1", kOrders})["elements"][0]["values"],
            Json({"206-555-0101"}));
  EXPECT_EQ(ok({"PUT", "/v1/schemas/orders?filename=orders.csv", kOrders})["changed"], false);
  const Json put =
      ok({"PUT", "/v1/schemas/orders?filename=o.csv&masked=true", "ph;sex;first;last;zip\n1;M;Al;Bo;98101\n"});
  EXPECT_EQ(put["guessed"]["delimiter"], ";");
  EXPECT_EQ(ok({"GET", "/v1/schemas/orders"})["elements"][4]["values"], Json({"99999"}));
  EXPECT_EQ(ok({"GET", "/v1/schemas/orders/versions"})["items"].size(), 2);
  EXPECT_EQ(ok({"GET", "/v1/schemas/orders/diff"})["added"], Json({"/zip"}));
  EXPECT_EQ(ok({"POST", "/v1/schemas/crm/samples?filename=s.csv&header_row=1", "name,age\nCy,4\n"})["ignored"],
            Json({"/age"}));
  EXPECT_EQ(send({"DELETE", "/v1/schemas/orders"}).status, 204);
  EXPECT_EQ(send({"GET", "/v1/schemas/orders"}).status, 404);
}

TEST_F(Api, ShowsAConfirmationInTheNextMatch) {
  const Request match{"POST", "/v1/match", R"({"source": "orders", "target": "crm", "matrix": true})"};
  EXPECT_NE(ok(match)["matches"][0]["decision"], "confirmed");
  ok({"PATCH", kPair, kPhone});
  const Json answer = ok(match);
  EXPECT_EQ(answer["matches"][0]["decision"], "confirmed");
  EXPECT_EQ(answer["matrix"]["values"].size(), 4);
  EXPECT_EQ(ok({"GET", "/v1/mappings?target=crm"})["items"][0]["correspondences"], 1);
  EXPECT_EQ(ok({"POST", "/v1/search", R"({"words": "gender"})"})["items"][0]["path"], "/gender");
  EXPECT_EQ(ok({"POST", "/v1/search", std::string(R"({"schema": )") + kCrm + "}"})["items"][0]["schema"], "crm");
}

TEST_F(Api, KeepsReviewersFromOverwritingEachOther) {
  const Headers unseen = {{"if-match", "\"0\""}};
  const Headers seen = {{"if-match", send({"PATCH", kPair, kPhone, unseen}).headers["etag"]}};
  EXPECT_EQ(send({"GET", kPair}).headers["etag"], seen.at("if-match"));
  EXPECT_EQ(send({"PUT", kPair, "{}", unseen}).status, 412);
  EXPECT_THAT(send({"PUT", kPair, "{}", {{"if-match", "3"}}}), IsProblem(400, "quotes"));
  ok({"PATCH", kPair, R"({"unmatched": ["/last"]})", seen});
  EXPECT_EQ(send({"DELETE", kPair, "", seen}).status, 412);
}

TEST_F(Api, UndoesChanges) {
  const std::string first = ok({"PATCH", kPair, kPhone})["revision"].dump();
  const std::string second = ok({"PATCH", kPair, R"({"unmatched": ["/last"]})"})["revision"].dump();
  EXPECT_EQ(ok({"GET", "/v1/history/" + second})["added"]["unmatched"], Json({"/last"}));
  Response undone = send({"POST", "/v1/history/" + second + "/undo"});
  EXPECT_EQ(undone.headers["etag"], send({"GET", kPair}).headers["etag"]);
  EXPECT_EQ(send({"POST", "/v1/history/" + first + "/undo"}).headers["etag"], "\"0\"");
  EXPECT_EQ(send({"GET", kPair}).status, 404);
}

TEST_F(Api, ImportsExportsAndAppliesAMapping) {
  const std::string pair = kPair;
  ok({"POST", pair + "/import?filename=m.csv", "source,target\nph,phone\nsex,gender\n"});
  EXPECT_EQ(send({"GET", pair + "/export?format=sql"}).headers["content-disposition"],
            R"(attachment; filename="orders-to-crm.sql")");
  EXPECT_EQ(ok({"GET", pair + "/value-map?element=/gender"})["rule"]["values"]["F"], "female");
  const Request apply{"POST", pair + "/apply?filename=o.csv", kOrders};
  EXPECT_THAT(send(apply), IsProblem(409, "last"));
  ok({"PATCH", pair, R"({"complete": true})"});
  const Json applied = ok(apply);
  EXPECT_THAT(applied["csv"].get<std::string>(), testing::HasSubstr("206-555-0199,F"));
  EXPECT_EQ(applied["violations"][0]["count"], 2);
}

TEST_F(Api, KeepsDomains) {
  const Json domain = ok({"PUT", "/v1/domains/crm", R"({"constraints": [{"kind": "key", "label": "/phone"}]})"});
  EXPECT_EQ(ok({"GET", "/v1/domains"})["items"][0], domain);
  EXPECT_EQ(ok({"PUT", "/v1/domains/crm", dump_json(domain)})["constraints"], domain["constraints"]);
  EXPECT_EQ(ok({"GET", "/v1/domains/crm/suggestions"})["constraints"], Json::array());
  ok({"DELETE", "/v1/domains/crm"});
  EXPECT_EQ(send({"GET", "/v1/domains/crm"}).status, 404);
}

TEST_F(Api, RetrainsInAJob) {
  ok({"PUT", kPair, kPhone});
  Json job = ok({"POST", "/v1/jobs", R"({"kind": "retrain"})"});
  const std::string path = "/v1/jobs/" + job["id"].dump();
  for (; !job.contains("finished"); job = ok({"GET", path})) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  EXPECT_EQ(ok({"POST", path + "/cancel"})["state"], "done");
  EXPECT_EQ(ok({"GET", "/v1/jobs"})["items"], Json::array({job}));
  EXPECT_GT(ok({"GET", "/v1/stats"})["trained_revision"], 0);
}

TEST_F(Api, BacksUpAndDumps) {
  const std::string name = ok({"POST", "/v1/backups"})["name"];
  EXPECT_EQ(check_store(folder / "backups" / name).statistics.schemas, 2);
  std::istringstream dump(send({"GET", "/v1/dump"}).body);
  EXPECT_EQ(load_store(dump, folder / "loaded").schemas, 2);
}

TEST_F(Api, AnswersSmallMatchesWhileLongWorkFillsItsLane) {
  std::vector<Lane::Turn> turns;
  for (size_t i = 0; i < service->long_work.width(); ++i) turns.push_back(service->long_work.enter());
  std::jthread bulk([&] { ok({"POST", "/v1/schemas", R"({"id": "late", "elements": [{"path": "/x"}]})"}); });
  EXPECT_EQ(ok({"POST", "/v1/match", R"({"source": "orders", "target": "crm"})"})["matches"].size(), 4);
  EXPECT_EQ(send({"GET", "/v1/schemas/late"}).status, 404);
  turns.clear();
}

}  // namespace
}  // namespace mkb
