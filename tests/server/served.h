// A real store behind a real socket.
#pragma once

#include <gmock/gmock.h>

#include <fstream>
#include <mutex>

#include "codec/json.h"
#include "mkb/knowledge_base.h"
#include "server/gateway.h"
#include "server/http/client.h"

namespace mkb {

inline constexpr const char* kOrders = "ph,sex,first,last\n206-555-0101,M,Ann,Quillfeather\n206-555-0199,F,Bob,Marsh\n";
inline constexpr const char* kCrm = R"({"elements": [{"path": "/phone", "values": ["425-555-0123"]},
  {"path": "/gender", "enumeration": ["male", "female"]}, {"path": "/name"}]})";

class Served : public testing::Test {
 protected:
  ~Served() override {
    listener.reset();
    kb.reset();
    std::filesystem::remove_all(folder);
  }

  void serve(std::vector<AccessToken> tokens = {}, std::vector<std::string> hosts = {}) {
    kb.emplace(OpenOptions{.folder = folder / "kb", .auto_retrain = false});
    service.emplace(*kb, folder / "kb", folder / "backups");
    gateway.emplace(*service, Guard("127.0.0.1", std::move(tokens), std::move(hosts)), [this](std::string_view line) {
      const std::lock_guard lock(mutex_);
      log_ += line;
    });
    listener.emplace("127.0.0.1", 0, std::ref(*gateway));
  }

  Response send(const Request& request) { return send_request(listener->url(), request); }

  // The JSON of an answer that must be 2xx.
  Json ok(const Request& request) {
    const Response response = send(request);
    EXPECT_LT(response.status, 300) << request.method << " " << request.target << ": " << response.body;
    return response.body.empty() ? Json() : parse_json(response.body);
  }

  std::string log() {
    const std::lock_guard lock(mutex_);
    return log_;
  }

  std::filesystem::path folder = mkdtemp((testing::TempDir() + "mkb-XXXXXX").data());
  std::optional<KnowledgeBase> kb;
  std::optional<Service> service;
  std::optional<Gateway> gateway;
  std::optional<Listener> listener;

 private:
  std::mutex mutex_;
  std::string log_;
};

MATCHER_P2(IsProblem, status, detail, "") {
  *result_listener << arg.status << " " << arg.body;
  return arg.status == status && value_of(arg.headers, "content-type") == "application/problem+json" &&
         parse_json(arg.body)["detail"].template get<std::string>().find(detail) != std::string::npos;
}

}  // namespace mkb
