// mkb list, show and forget.
#include <fmt/format.h>

#include "tools/cli/backend.h"
#include "tools/cli/views.h"

namespace mkb::cli {
namespace {

Exit run_list(const Arguments& arguments) {
  const std::string kind = arguments.text("KIND", "schemas"), id = arguments.text("ID");
  Backend backend(arguments, Access::read_only);
  Json items;
  std::vector<std::string> keys = {"id", "version", "format", "elements", "domain", "masked", "time"};
  if (kind == "schemas") {
    items = backend.list({kind}, {{"prefix", id}});
  } else if (kind == "versions" && !id.empty()) {
    items = backend.get(v1({"schemas", id, kind})).at("items");
  } else if (kind == "mappings") {
    items = backend.list({kind}, {{"source", id}});
    keys = {"source", "target", "correspondences", "rejected", "unmatched", "stale", "revision"};
  } else if (kind == "domains" && id.empty()) {
    items = backend.list({kind});
    keys = {"id", "revision"};
  } else if (kind == "jobs" && id.empty()) {
    items = backend.get(v1({kind})).at("items");
    keys = {"id", "kind", "state", "progress", "automatic", "created", "error"};
  } else {
    throw Misuse("List one of: schemas [PREFIX], mappings [SOURCE], versions ID, domains, jobs.");
  }
  if (!answered_in_json(arguments, {{"items", items}})) print_items(items, keys);
  return kDone;
}

void print_statistics(const Json& statistics) {
  say(fmt::format("{}; {}; {:.1f} MB on disk.", store_summary(statistics),
                  counted(statistics.at("elements"), "element"),
                  statistics.at("disk_bytes").get<double>() / (1 << 20)));
  if (statistics.contains("fault")) say("Writes are failing: " + plain(statistics, "fault"));
  if (statistics.at("accuracy").empty()) return;
  say(fmt::format("Accuracy, as measured by the retraining at revision {}:", plain(statistics, "trained_revision")));
  print_items(statistics.at("accuracy"), {"mappings", "elements", "top1", "accepted"});
}

// The schema, or with a TARGET the mapping.
std::string named_thing(const Arguments& arguments) {
  return arguments.has("TARGET") ? v1({"mappings", arguments.text("ID"), arguments.text("TARGET")})
                                 : v1({"schemas", arguments.text("ID")}, {{"version", arguments.text("--version")}});
}

Exit run_show(const Arguments& arguments) {
  if (arguments.has("--version") && arguments.has("ID") == arguments.has("TARGET")) {
    throw Misuse("--version is for a schema. Name one.");
  }
  const Json answer =
      Backend(arguments, Access::read_only).get(arguments.has("ID") ? named_thing(arguments) : v1({"stats"}));
  if (answered_in_json(arguments, answer)) return kDone;
  (arguments.has("TARGET") ? print_mapping : arguments.has("ID") ? print_schema : print_statistics)(answer);
  return kDone;
}

Exit run_forget(const Arguments& arguments) {
  Backend backend(arguments, Access::write);
  backend.call("DELETE", named_thing(arguments));
  backend.finish_erasing();
  const bool schema = !arguments.has("TARGET");
  const std::string what = arguments.text("ID") + (schema ? "" : " -> " + arguments.text("TARGET"));
  if (!answered_in_json(arguments, {{"forgotten", what}})) {
    say(fmt::format("Forgot {}{}.", what, schema ? " and its mappings" : ""));
  }
  return kDone;
}

}  // namespace

Command list_command() {
  return {"list",
          "List what is stored",
          Options{{"KIND", "", "schemas (the default), mappings, versions, domains or jobs"},
                  {"ID", "", "The start of the schemas' ids, the mappings' source, or the versions' schema"}} +
              store_options(),
          {"--data kb", "mappings orders --data kb", "versions orders --data kb"},
          run_list};
}

Command show_command() {
  return {"show",
          "Show a schema, a mapping, or the whole store's figures",
          Options{{"ID", "", "A schema"},
                  {"TARGET", "", "Show the mapping onto this schema"},
                  {"--version", "N", "An earlier version of the schema"}} +
              store_options(),
          {"--data kb", "orders --data kb", "orders crm --data kb"},
          run_show};
}

Command forget_command() {
  return {"forget",
          "Delete a mapping, or a schema for good",
          Options{{"ID", "", "The schema; deleting it takes its mappings too, and cannot be undone", Option::required},
                  {"TARGET", "", "Delete only the mapping onto this schema"}} +
              store_options(),
          {"orders crm --data kb", "orders --data kb"},
          run_forget};
}

}  // namespace mkb::cli
