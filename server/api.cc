#include "server/api.h"

#include <fmt/format.h>

#include <algorithm>

#include "schema/text.h"
#include "server/handlers.h"

namespace mkb {
namespace {

constexpr size_t kLongBody = size_t{4} << 20;

std::vector<Route> make_routes() {
  using enum Right;
  const std::string table = "filename delimiter encoding header_row";
  const std::string file = table + " format main root";
  return {
      {"GET", "/v1/health", get_health, none},
      {"GET", "/v1/openapi.json", get_openapi, none},
      {"GET", "/v1/stats", get_statistics},
      {"GET", "/metrics", get_metrics},

      {"POST", "/v1/match", post_match, read, kMaxJsonBytes},
      {"POST", "/v1/search", post_search, read, kMaxJsonBytes},
      {"POST", "/v1/inspect", post_inspect, read, kMaxFileBytes, file + " values records"},

      {"GET", "/v1/schemas", list_schemas, read, 0, "after limit prefix"},
      {"POST", "/v1/schemas", post_schemas, write, kMaxJsonBytes},
      {"GET", "/v1/schemas/{id}", get_schema, read, 0, "version values"},
      {"PUT", "/v1/schemas/{id}", put_schema, write, kMaxFileBytes, file + " masked"},
      {"DELETE", "/v1/schemas/{id}", delete_schema, write},
      {"POST", "/v1/schemas/{id}/samples", post_samples, write, kMaxFileBytes, file},
      {"GET", "/v1/schemas/{id}/versions", list_versions},
      {"GET", "/v1/schemas/{id}/diff", get_diff, read, 0, "from to"},

      {"GET", "/v1/mappings", list_mappings, read, 0, "after limit source target"},
      {"GET", "/v1/mappings/{source}/{target}", get_mapping},
      {"PUT", "/v1/mappings/{source}/{target}", put_mapping, write, kMaxJsonBytes},
      {"PATCH", "/v1/mappings/{source}/{target}", patch_mapping, write, kMaxJsonBytes},
      {"DELETE", "/v1/mappings/{source}/{target}", delete_mapping, write},
      {"POST", "/v1/mappings/{source}/{target}/import", post_import, write, kMaxJsonBytes, table + " root replace"},
      {"GET", "/v1/mappings/{source}/{target}/export", get_export, read, 0, "format table name target_table"},
      {"GET", "/v1/mappings/{source}/{target}/value-map", get_value_map, read, 0, "element"},
      {"POST", "/v1/mappings/{source}/{target}/apply", post_apply, read, kMaxFileBytes, table + " target_table raw"},

      {"GET", "/v1/domains", list_domains, read, 0, "after limit"},
      {"GET", "/v1/domains/{id}", get_domain},
      {"PUT", "/v1/domains/{id}", put_domain, write, kMaxJsonBytes},
      {"DELETE", "/v1/domains/{id}", delete_domain, write},
      {"GET", "/v1/domains/{id}/suggestions", get_suggestions},

      {"GET", "/v1/history", list_history, read, 0, "after limit schema target"},
      {"GET", "/v1/history/{revision}", get_change},
      {"POST", "/v1/history/{revision}/undo", post_undo, write, kMaxJsonBytes},

      {"GET", "/v1/jobs", list_jobs},
      {"POST", "/v1/jobs", post_job, write, kMaxJsonBytes},
      {"GET", "/v1/jobs/{job}", get_job},
      {"POST", "/v1/jobs/{job}/cancel", cancel_job, write, kMaxJsonBytes},

      {"GET", "/v1/dump", get_dump, write},
      {"POST", "/v1/backups", post_backup, write, kMaxJsonBytes},
  };
}

// The segments that stand where the path has braces, or nothing if they do not fit it.
std::optional<std::vector<std::string>> fit_path(std::string_view path, const std::vector<std::string>& segments) {
  std::vector<std::string> names;
  for (const std::string& segment : segments) {
    if (path.empty()) return std::nullopt;
    const std::string_view part = path.substr(1, path.find('/', 1) - 1);
    if (part.starts_with('{') ? segment.empty() : part != segment) return std::nullopt;
    if (part.starts_with('{')) names.push_back(segment);
    path.remove_prefix(part.size() + 1);
  }
  return path.empty() ? std::optional(names) : std::nullopt;
}

}  // namespace

std::span<const Route> routes() {
  static const std::vector<Route> kRoutes = make_routes();
  return kRoutes;
}

const Route& find_route(std::string_view method, const Target& target) {
  std::string allowed;
  for (const Route& route : routes()) {
    if (!fit_path(route.path, target.segments)) continue;
    if (route.method == (method == "HEAD" ? "GET" : method)) return route;
    allowed.append(allowed.empty() ? "" : ", ").append(route.method);
  }
  if (allowed.empty()) throw Problem(404, "There is no route at this path. /v1/openapi.json lists them.");
  throw Problem(405, fmt::format("This path does not take {}. Use {}.", method, allowed), {{"allow", allowed}});
}

Response run_route(Service& service, const Route& route, const Target& target, const Request& request,
                   const std::string& who) {
  for (const auto& [name, value] : target.query) {
    if (name.empty() || std::ranges::count(split(route.parameters, ' '), name) == 0) {
      throw Problem(400, fmt::format("This route has no parameter `{}`. It takes: {}.", name,
                                     route.parameters.empty() ? "none" : route.parameters));
    }
  }
  Call call{service, service.kb, request, *fit_path(route.path, target.segments), target.query, who};
  if (request.body.size() > kLongBody) call.take_long();
  return route.handle(call);
}

Response failure_response() {
  try {
    throw;
  } catch (const Problem& problem) {
    return problem.response();
  } catch (const Error& error) {
    return Problem(status_of(error.fault()), error.what()).response();
  } catch (const std::bad_alloc&) {
    return Problem(503, "There is not enough memory for this now. Try again, or with less.").response();
  } catch (const std::exception& error) {
    return Problem(500, fmt::format("This is a fault in mkb: {}. Please report it.", error.what())).response();
  }
}

Response answer_request(Service& service, const Request& request, const std::string& who) {
  try {
    const Target target = parse_target(request.target);
    return run_route(service, find_route(request.method, target), target, request, who);
  } catch (const std::exception&) {
    return failure_response();
  }
}

}  // namespace mkb
