// mkb export, value-map and apply.
#include <fmt/format.h>

#include <ostream>

#include "codec/mapping_json.h"
#include "codec/schema_json.h"
#include "exporters/apply.h"
#include "importers/files.h"
#include "server/answers.h"
#include "tools/cli/backend.h"
#include "tools/cli/files.h"
#include "tools/cli/output.h"
#include "tools/cli/views.h"

namespace mkb::cli {
namespace {

Option target_table_option() {
  return {"--target-table", "NAME", "The table to fill, where the mapping reaches several"};
}

Exit run_export(const Arguments& arguments) {
  const Query query = {{"format", arguments.text("--format", "csv")},
                       {"table", arguments.text("--table")},
                       {"name", arguments.text("--name")},
                       {"target_table", arguments.text("--target-table")}};
  const std::string target = v1({"mappings", arguments.text("SOURCE"), arguments.text("TARGET"), "export"}, query);
  const std::string text = Backend(arguments, Access::read_only).send({"GET", target}).body;
  if (arguments.has("--output") || !arguments.has("--json"))
    write_output(arguments, [&](std::ostream& out) { out << text; });
  answered_in_json(arguments, {{"format", query.at("format")}, {"text", text}});
  return kDone;
}

Exit run_value_map(const Arguments& arguments) {
  const std::string source = arguments.text("SOURCE"), target = arguments.text("TARGET");
  const std::string path = typed_path(arguments.text("PATH"));
  const bool confirm = arguments.has("--confirm");
  Backend backend(arguments, confirm ? Access::write : Access::read_only);
  const Headers unchanged = backend.unless_changed(v1({"mappings", source, target}));
  const Json proposal = backend.get(v1({"mappings", source, target, "value-map"}, {{"element", path}}));
  if (confirm)
    backend.call("PATCH", v1({"mappings", source, target}), {{"rules", {{path, proposal.at("rule")}}}}, unchanged);
  if (answered_in_json(arguments, proposal)) return kDone;
  std::vector<Row> rows;
  for (const auto& [from, to] : Field(proposal)["rule"]["values"].members()) rows.push_back({from, to.text()});
  for (const Json& value : proposal.at("unmapped")) rows.push_back({plain(value), {"(nothing fits)", Colour::yellow}});
  print_table({"VALUE", "BECOMES"}, std::move(rows));
  say(confirm ? "Stored." : "Proposed. To store it, add --confirm.");
  return kDone;
}

// Adds what the matcher is sure of to what people decided, and says so. An element to review stays undecided.
void add_sure_matches(const Json& answer, Mapping& mapping, std::vector<std::string>& notes) {
  std::vector<std::string> accepted, dropped;
  for (const Json& match : answer.at("matches")) {
    const std::string source = match.at("source");
    if (match.at("decision") == "none") {
      mapping.unmatched.insert(dropped.emplace_back(source));
    } else if (match.at("decision") == "accept") {
      for (const Json& target : match.at("targets")) mapping.correspondences.insert({source, target});
      accepted.push_back(source + " -> " + plain(match, "targets"));
    }
  }
  if (!accepted.empty()) notes.push_back(fmt::format("Accepted, not confirmed: {}", fmt::join(accepted, "; ")));
  if (!dropped.empty()) notes.push_back(fmt::format("Left out, as nothing fits: {}", fmt::join(dropped, ", ")));
}

void print_apply_report(const ApplyReport& report) {
  for (const std::string& note : report.notes) tell(with_option_names(note));
  for (const Violation& violation : report.violations) {
    const auto& [row, value] = violation.examples.at(0);
    tell(fmt::format("{} {} in {}, such as row {}: {}", violation.target, violation.problem,
                     counted(violation.count, "row"), row, shortened(value, 60)));
  }
  tell(fmt::format("Wrote {}.", counted(report.rows, "row")));
}

// The data never goes to a server: only the mapping comes from there, so a file of any length streams through.
Exit run_apply(const Arguments& arguments) {
  if (arguments.has("--json") && !arguments.has("--output")) throw Misuse("With --json the data needs --output FILE.");
  const std::string file = arguments.text("FILE"), id = arguments.text("--as", default_id(file));
  const LocalFile data(file);
  ApplyOptions options{import_options(arguments), arguments.text("--target-table"), arguments.has("--raw")};
  options.input.filename = std::filesystem::path(file).filename();

  Backend backend(arguments, std::nullopt);
  const Json target_ref = schema_or_id(arguments.text("--to"), arguments, "--target-");
  const Json target_json = target_ref.is_string() ? backend.get(v1({"schemas", target_ref})) : target_ref;
  const Json stored = arguments.has("--as")                   ? backend.get(v1({"schemas", id}))
                      : id.empty() || !target_ref.is_string() ? Json()
                                                              : backend.find(v1({"schemas", id}));
  const Schema source = stored.is_null() ? import_schema(data.bytes(), options.input) : schema_from_json(Field(stored));
  const Schema target = schema_from_json(Field(target_json));

  const Json decided =
      stored.is_null() || !target_ref.is_string() ? Json() : backend.find(v1({"mappings", id, target_ref}));
  Mapping mapping = decided.is_null() ? Mapping() : read_mapping_edit(Field(decided)).decisions;
  const Json request = {{"source", stored.is_null() ? schema_to_json(source, Records::keep) : Json(id)},
                        {"target", target_ref}};
  std::vector<std::string> notes;
  add_sure_matches(backend.call("POST", v1({"match"}), request), mapping, notes);

  ApplyReport report;
  write_output(arguments, [&](std::ostream& out) {
    ProgressBar bar("Applying");
    options.progress = [&](double share) { bar.show(share); };
    report = apply_mapping(data.bytes(), {source, target, mapping}, options, out);
  });
  report.notes.insert(report.notes.begin(), notes.begin(), notes.end());
  if (!answered_in_json(arguments, report)) print_apply_report(report);
  return arguments.has("--gate") && !report.violations.empty() ? kNeedsReview : kDone;
}

}  // namespace

Command export_command() {
  return {"export",
          "Write a mapping as a file, a SQL view or a dbt model",
          pair_options() +
              Options{{"--format", "NAME", "csv (the default), sssom, alignment, sql or dbt"},
                      {"--table", "NAME", "sql, dbt: the table to select from"},
                      {"--name", "NAME", "sql: the view's name"},
                      target_table_option(),
                      output_option()} +
              store_options(),
          {"orders crm --data kb", "orders crm --format sql --table raw.orders --output view.sql --data kb"},
          run_export};
}

Command value_map_command() {
  return {"value-map",
          "Propose how a source's values become those that a target allows",
          pair_options() +
              Options{{"PATH", "", "A target element with an enumeration and a confirmed source", Option::required},
                      {"--confirm", "", "Store the proposal as that element's rule"}} +
              store_options(),
          {"orders crm /gender --data kb", "orders crm /gender --confirm --data kb"},
          run_value_map};
}

Command apply_command() {
  return {"apply",
          "Turn a CSV file into one with a target's columns",
          Options{{"FILE", "", "The data", Option::required},
                  {"--to", "TARGET", "A stored schema's id, or a file", Option::required},
                  {"--as", "ID", "The stored schema whose decisions apply; by default the file's name"},
                  {"--raw", "", "For a program to read: put no apostrophe before values such as =A1"},
                  {"--gate", "", "Exit with 3 if a value breaks its target's type or enumeration"},
                  target_table_option(),
                  output_option()} +
              store_options() + table_options(),
          {"orders.csv --to crm --data kb", "march.csv --as orders --to crm --output crm.csv --gate --data kb"},
          run_apply};
}

}  // namespace mkb::cli
