#include <regex>

#include "served.h"

namespace mkb {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

class Guarded : public Served {
 protected:
  std::vector<AccessToken> tokens(const std::string& text, std::filesystem::perms mode = std::filesystem::perms(0600)) {
    std::ofstream(folder / "tokens") << text;
    std::filesystem::permissions(folder / "tokens", mode);
    return read_tokens(folder / "tokens");
  }
};

TEST_F(Guarded, NeedsTokensBeyondLoopback) {
  for (const char* address : {"0.0.0.0", "::", "192.0.2.1"}) {
    EXPECT_THAT([&] { Guard(address, {}, {}); }, ThrowsMessage<Error>(HasSubstr("--tokens")));
  }
  EXPECT_NO_THROW(Guard("::1", {}, {}));
  EXPECT_NO_THROW(Guard("0.0.0.0", tokens("ann write 0123456789abcdef"), {}));
}

TEST_F(Guarded, RefusesABadTokenFileWithoutQuotingIt) {
  for (const char* text : {"", "ann write hush", "ann hush-hush-hush-hush write", "hush-hush-hush-hush",
                           "a read hush-hush-hush-hush\nb write hush-hush-hush-hush"}) {
    EXPECT_THAT([&] { tokens(text); }, ThrowsMessage<Error>(Not(HasSubstr("hush")))) << text;
  }
  EXPECT_THAT([&] { tokens("a read 0123456789abcdef", std::filesystem::perms(0644)); },
              ThrowsMessage<Error>(HasSubstr("chmod")));
}

TEST_F(Guarded, GivesEachTokenItsRightAndItsName) {
  serve(tokens("# the team\r\nann write secret-of-the-writer\r\n\nbob read secret-of-the-reader\n"));
  const Headers writer = {{"authorization", "Bearer secret-of-the-writer"}};
  const Headers reader = {{"authorization", "bearer secret-of-the-reader"}};
  for (const Route& route : routes()) {
    const std::string method(route.method),
        path = std::regex_replace(std::string(route.path), std::regex(R"(\{\w+\})"), "1");
    const bool open = path == "/v1/health" || path == "/v1/openapi.json";
    const bool reads =
        (method == "GET" && path != "/v1/dump") || std::regex_search(path, std::regex("match|search|inspect|apply"));
    EXPECT_EQ(send({method, path}).status == 401, !open) << path;
    EXPECT_EQ(send({method, path, "", reader}).status == 403, !reads) << method << path;
  }
  EXPECT_THAT(send({"GET", "/v1/stats", "", {{"authorization", "Bearer secret-of-the-write"}}}),
              IsProblem(401, "token"));
  EXPECT_EQ(send({"GET", "/"}).status, 200);

  ok({"PUT", "/v1/schemas/orders?filename=o.csv", kOrders, writer});
  EXPECT_EQ(ok({"GET", "/v1/history", "", reader})["items"][0]["who"], "ann");
  EXPECT_THAT(log(), AllOf(HasSubstr(R"("who":"ann")"), Not(HasSubstr("secret-of"))));
}

TEST_F(Guarded, KeepsOtherSitesOut) {
  serve({}, {"MKB.example.org"});
  const auto status = [&](Headers headers) { return send({"GET", "/v1/stats", "", std::move(headers)}).status; };
  EXPECT_EQ(status({{"origin", listener->url()}, {"sec-fetch-site", "same-origin"}}), 200);
  EXPECT_EQ(status({{"host", "localhost:9"}, {"origin", "http://localhost:9"}}), 200);
  EXPECT_EQ(status({{"host", "[::1]:9"}}), 200);
  EXPECT_EQ(status({{"host", "mkb.example.org"}}), 200);
  EXPECT_EQ(status({{"origin", "https://mkb.example.org"}}), 200);
  for (const char* host : {"other.example", "localhost.other.example", "127.0.0.1.other.example:80"}) {
    EXPECT_EQ(status({{"host", host}}), 403) << host;
  }
  for (const char* origin : {"null", "http://127.0.0.1:9", "https://other.example", "https://mkb.example.org:9"}) {
    EXPECT_EQ(status({{"origin", origin}}), 403) << origin;
  }
  EXPECT_EQ(status({{"sec-fetch-site", "cross-site"}}), 403);
  EXPECT_THAT(send({"GET", "/"}).headers["content-security-policy"], HasSubstr("script-src 'self'"));
}

TEST_F(Guarded, LogsRequestsAndNoValues) {
  serve();
  Response stored = send({"PUT", "/v1/schemas/orders?filename=Quillfeather.csv", kOrders});
  send({"POST", "/v1/search", R"({"words": Quillfeather})"});
  const Json line = parse_json(log().substr(0, log().find('\n')));
  EXPECT_EQ(line["id"], stored.headers["x-request-id"]);
  EXPECT_EQ(line["path"], "/v1/schemas/orders");
  EXPECT_EQ(line["status"], 201);
  EXPECT_THAT(log(), Not(HasSubstr("Quill")));
  EXPECT_THAT(send({"GET", "/metrics"}).body,
              AllOf(HasSubstr(R"(mkb_requests_total{route="PUT /v1/schemas/{id}",status="201"} 1)"),
                    HasSubstr("mkb_schemas 1")));
}

}  // namespace
}  // namespace mkb
