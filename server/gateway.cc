#include "server/gateway.h"

#include <fmt/format.h>

#include <random>

#include "schema/text.h"
#include "server/answers.h"
#include "server/call.h"
#include "server/page/page.h"

namespace mkb {
namespace {

constexpr size_t kLoggedBytes = 500;

std::string log_line(std::string_view level, const Json& fields) {
  Json line = {{"time", time_text(now_in_milliseconds())}, {"level", level}};
  line.update(fields);
  return dump_json(line) + "\n";
}

}  // namespace

// What is known of a request so far.
struct Gateway::Visit {
  std::string_view path;
  std::string route = "none";
  std::string who;
};

std::string event_line(std::string_view message) { return log_line("info", {{"message", message}}); }

Gateway::Gateway(Service& service, Guard guard, Sink log, bool quiet)
    : service_(service),
      guard_(std::move(guard)),
      log_(std::move(log)),
      quiet_(quiet),
      next_id_(uint64_t{std::random_device()()} << 32) {}

Response Gateway::operator()(Request& request, const BodyReader& read_body) {
  const auto start = std::chrono::steady_clock::now();
  Visit visit{std::string_view(request.target).substr(0, request.target.find('?'))};
  Response response;
  try {
    response = respond(request, read_body, visit);
  } catch (const std::exception&) {
    response = failure_response();
  }
  const std::string id = fmt::format("{:016x}", next_id_++);
  response.headers.insert({{"x-request-id", id},
                           {"cache-control", "no-store"},
                           {"x-content-type-options", "nosniff"},
                           {"cross-origin-resource-policy", "same-origin"},
                           {"content-security-policy", "default-src 'none'; frame-ancestors 'none'"}});

  const auto microseconds = (std::chrono::steady_clock::now() - start) / std::chrono::microseconds(1);
  service_.metrics.observe(visit.route, response.status, microseconds / 1e6);
  if (!quiet_ || response.status >= 500) {
    log_(log_line(response.status >= 500 ? "error" : "info", {{"id", id},
                                                              {"who", visit.who},
                                                              {"method", clipped(request.method, kLoggedBytes)},
                                                              {"path", clipped(visit.path, kLoggedBytes)},
                                                              {"status", response.status},
                                                              {"ms", microseconds / 1e3}}));
  }
  return response;
}

Response Gateway::respond(Request& request, const BodyReader& read_body, Visit& visit) {
  guard_.check_host(request.headers);
  if (const auto file = page_file(visit.path); file && (request.method == "GET" || request.method == "HEAD")) {
    visit.route = "page";
    read_body(0);
    Response response = text_response(std::string(file->bytes), file->content_type);
    response.headers["content-security-policy"] = kPageSecurityPolicy;
    return response;
  }
  const Target target = parse_target(request.target);
  const Route& route = find_route(request.method, target);
  visit.route = fmt::format("{} {}", route.method, route.path);
  visit.who = guard_.admit(request.headers, route.needs);
  read_body(route.body_limit);
  return run_route(service_, route, target, request, visit.who);
}

}  // namespace mkb
