// mkb inspect, samples and diff.
#include <fmt/format.h>

#include "codec/schema_json.h"
#include "tools/cli/backend.h"
#include "tools/cli/files.h"
#include "tools/cli/views.h"

namespace mkb::cli {
namespace {

Exit run_inspect(const Arguments& arguments) {
  Schema schema = read_schema(arguments.text("FILE"), arguments);
  schema.id = default_id(arguments.text("FILE"));
  const Json answer = schema_to_json(schema);
  if (!answered_in_json(arguments, answer)) print_schema(answer);
  return kDone;
}

Exit run_samples(const Arguments& arguments) {
  const Json samples = schema_to_json(read_schema(arguments.text("FILE"), arguments), Records::keep);
  const std::string target = v1({"schemas", arguments.text("ID"), "samples"}, {{"filename", "samples.mkb.json"}});
  const Json answer = Backend(arguments, Access::write).call("POST", target, samples);
  if (answered_in_json(arguments, answer)) return kDone;
  say(fmt::format("{} has the samples, as version {}.", plain(answer, "id"), plain(answer, "version")));
  if (answer.contains("ignored")) say("It has no element for: " + plain(answer, "ignored"));
  return kDone;
}

Exit run_diff(const Arguments& arguments) {
  const Query versions = {{"from", arguments.text("--from")}, {"to", arguments.text("--to")}};
  const Json diff = Backend(arguments, Access::read_only).get(v1({"schemas", arguments.text("ID"), "diff"}, versions));
  if (answered_in_json(arguments, diff)) return kDone;
  std::vector<Row> rows;
  for (const Json& path : diff.at("added")) rows.push_back({{"added", Colour::green}, plain(path)});
  for (const Json& path : diff.at("removed")) rows.push_back({{"removed", Colour::red}, plain(path)});
  for (const Json& move : diff.at("moved")) {
    rows.push_back({{"moved", Colour::yellow}, plain(move, "to"), "was " + plain(move, "from")});
  }
  for (const Json& change : diff.at("changed")) {
    rows.push_back({{"changed", Colour::yellow},
                    plain(change, "path"),
                    fmt::format("{}: {} -> {}", plain(change, "field"), plain(change, "from"), plain(change, "to"))});
  }
  const size_t changes = rows.size();
  print_table({"CHANGE", "PATH", "DETAIL"}, std::move(rows));
  say(fmt::format("{} from version {} to {}.", counted(changes, "change"), plain(diff, "from"), plain(diff, "to")));
  return kDone;
}

}  // namespace

Command inspect_command() {
  return {"inspect",
          "Show how a file is read, and store nothing",
          Options{{"FILE", "", "A schema or a data file", Option::required}} + reading_options(),
          {"orders.csv", "export.txt --format csv --delimiter ';' --header-row 3"},
          run_inspect};
}

Command samples_command() {
  return {
      "samples",
      "Add a data file's values to a stored schema",
      Options{{"ID", "", "The schema", Option::required}, {"FILE", "", "Data with the same paths", Option::required}} +
          store_options() + reading_options(),
      {"houses listings.xml --data kb"},
      run_samples};
}

Command diff_command() {
  return {"diff",
          "Show what changed between two versions of a schema",
          Options{{"ID", "", "The schema", Option::required},
                  {"--from", "N", "By default the version before --to"},
                  {"--to", "N", "By default the present version"}} +
              store_options(),
          {"orders --data kb", "orders --from 1 --to 3 --data kb"},
          run_diff};
}

}  // namespace mkb::cli
