// The route table: a function from a request to a response, with no socket in it. `mkb serve` puts it behind a Gateway,
// and the other commands call it directly. Safe to call from many threads. openapi.json describes each route.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "server/http/message.h"
#include "server/lane.h"
#include "server/metrics.h"

namespace mkb {

class KnowledgeBase;
struct Call;

inline constexpr size_t kMaxFileBytes = size_t{256} << 20;  // of a request's body
inline constexpr size_t kMaxJsonBytes = size_t{64} << 20;

// What the routes work on.
struct Service {
  KnowledgeBase& kb;
  std::filesystem::path folder;   // of its store
  std::filesystem::path backups;  // where POST /v1/backups may write; empty for nowhere
  Lane long_work;
  Metrics metrics;
};

enum class Right { none, read, write };

struct Route {
  std::string_view method;
  std::string_view path;  // a segment in braces stands for any
  Response (*handle)(const Call&);
  Right needs = Right::read;
  size_t body_limit = 0;
  std::string parameters;  // those of the query, between spaces; any other is refused
};

std::span<const Route> routes();

// Throws Problem if there is none. HEAD finds the route of GET.
const Route& find_route(std::string_view method, const Target& target);

// Runs a route, and throws what it throws. `who` goes to the audit record.
Response run_route(Service& service, const Route& route, const Target& target, const Request& request,
                   const std::string& who);

// The response to the exception that is being handled.
Response failure_response();

// All three: answers any request, and refuses with a problem.
Response answer_request(Service& service, const Request& request, const std::string& who);

}  // namespace mkb
