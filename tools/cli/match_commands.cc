// mkb match and mkb search.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tools/cli/backend.h"
#include "tools/cli/files.h"
#include "tools/cli/views.h"

namespace mkb::cli {
namespace {

constexpr double kLeastRival = 0.05;  // a runner-up below this is not worth a mention

Json match_request(const Arguments& arguments) {
  const MatchOptions usual;
  Json request = {{"method", arguments.text("--method", "auto")},
                  {"measure", arguments.text("--measure", "aswd")},
                  {"top_k", arguments.integer("--top-k", 1, kMaxElements, usual.top_k)},
                  {"precision", arguments.number("--precision", 0.5, 1, usual.precision)},
                  {"one_to_one", arguments.has("--one-to-one")},
                  {"explain", arguments.has("--explain")},
                  {"matrix", arguments.has("--matrix")}};
  if (arguments.has("--constraints")) {
    const Json file = read_json_file(arguments.text("--constraints"));
    request["constraints"] = file.is_object() ? Field(file).only({"constraints"})["constraints"].json() : file;
  }
  request["source"] = schema_or_id(arguments.text("SOURCE"), arguments);
  request["target"] = schema_or_id(arguments.text("TARGET"), arguments, "--target-");
  return request;
}

// A row for each proposed target, and with `all` for each other candidate too.
void add_match_rows(const Json& match, bool all, std::vector<Row>& rows) {
  const std::string decision = match.at("decision");
  const Colour colour = decision == "review" ? Colour::yellow : decision == "none" ? Colour::faint : Colour::green;
  const Json& targets = match.at("targets");
  const Json& candidates = match.at("candidates");
  const auto reason = [](const Json& candidate) {
    return plain(candidate.value("explanation", Json::object()), "reason");
  };

  const size_t first = rows.size();
  if (targets.empty()) rows.push_back({"", {"-", Colour::faint}});
  for (size_t i = 0; i < std::max(targets.size(), all ? candidates.size() : 0); ++i) {
    const Colour shade = i < targets.size() ? Colour::plain : Colour::faint;
    const Json candidate = i < candidates.size() ? candidates[i] : Json{{"target", targets[i]}};
    const std::string target = plain(candidate, "target");
    rows.push_back({"",
                    {i < targets.size() ? target : "(" + target + ")", shade},
                    {plain(candidate, "score"), shade},
                    "",
                    "",
                    {reason(candidate), shade}});
  }
  Row& row = rows[first];
  row.resize(6);
  row[0] = plain(match, "source");
  row[3] = {decision, colour};
  if (match.contains("general")) {
    row[4] = "a kind of " + plain(match, "general");
  } else if (!all && decision == "review" && candidates.size() > targets.size()) {
    const Json& next = candidates[targets.size()];
    if (next.at("score") >= kLeastRival) row[4] = {plain(next, "target") + " " + plain(next, "score"), Colour::faint};
  }
}

void print_matrix(const Json& matrix) {
  Row heading{""};
  for (const Json& column : matrix.at("columns")) heading.emplace_back(shortened(plain(column), 40));
  std::vector<Row> rows;
  for (const Json& values : matrix.at("values")) {
    Row row{plain(matrix.at("rows").at(rows.size()))};
    for (const double value : values) row.emplace_back(fmt::format("{:.2f}", value));
    rows.push_back(std::move(row));
  }
  print_table(heading, std::move(rows));
}

std::vector<std::string> unfilled_required(const Json& answer) {
  std::vector<std::string> targets;
  for (const Json& unfilled : answer.at("unfilled")) {
    if (unfilled.at("required") == true) targets.push_back(unfilled.at("target"));
  }
  return targets;
}

void print_match(const Json& answer, bool all_candidates) {
  std::vector<Row> rows;
  std::map<std::string, size_t> counts;
  for (const Json& match : answer.at("matches")) {
    add_match_rows(match, all_candidates, rows);
    ++counts[match.at("decision")];
  }
  print_table({"SOURCE", "TARGET", "SCORE", "DECISION", "OR", "REASON"}, std::move(rows));
  say("");
  say(fmt::format("{} confirmed, {} accepted, {} to review, {} with no match; {} unfilled.", counts["confirmed"],
                  counts["accept"], counts["review"], counts["none"], counted(answer.at("unfilled").size(), "target")));
  if (const auto required = unfilled_required(answer); !required.empty()) {
    say(fmt::format("Required and unfilled: {}", fmt::join(required, ", ")));
  }
  if (!answer.at("review").empty()) say("Review first: " + plain(answer.at("review").at(0)));
  if (answer.at("proven_best") == false)
    say("The constraint search ran out of its budget, so this may not be the best.");
  for (const Json& constraint : answer.at("unchecked")) say("Unchecked, for lack of records: " + plain(constraint));
}

Exit run_match(const Arguments& arguments) {
  const Json request = match_request(arguments);
  const Json answer = Backend(arguments, std::nullopt).call("POST", v1({"match"}), request);
  if (!answered_in_json(arguments, answer)) {
    arguments.has("--matrix") ? print_matrix(answer.at("matrix")) : print_match(answer, arguments.has("--top-k"));
  }
  const bool settled =
      unfilled_required(answer).empty() &&
      std::ranges::none_of(answer.at("matches"), [](const Json& match) { return match.at("decision") == "review"; });
  return arguments.has("--gate") && !settled ? kNeedsReview : kDone;
}

Exit run_search(const Arguments& arguments) {
  if (arguments.has("WORDS") == arguments.has("--like")) throw Misuse("Give either words, or --like SCHEMA.");
  Json request = {{"limit", arguments.integer("--limit", 1, 1000, 20)}};
  if (arguments.has("WORDS")) request["words"] = fmt::format("{}", fmt::join(arguments.texts("WORDS"), " "));
  if (arguments.has("--like")) request["schema"] = schema_or_id(arguments.text("--like"), arguments);
  if (arguments.has("--path")) request["path"] = arguments.text("--path");
  const Json answer = Backend(arguments, Access::read_only).call("POST", v1({"search"}), request);
  if (!answered_in_json(arguments, answer)) print_items(answer.at("items"), {"schema", "path", "score"});
  return kDone;
}

}  // namespace

Command match_command() {
  return {"match",
          "Match two schemas",
          Options{{"SOURCE", "", "A file, or a stored schema's id", Option::required},
                  {"TARGET", "", "A file, or a stored schema's id", Option::required},
                  {"--explain", "", "Give the reason for each candidate"},
                  {"--top-k", "N", "Show this many candidates for each element"},
                  {"--one-to-one", "", "Give each element at most one partner"},
                  {"--precision", "P", "The share of accepted pairs that must be right (0.97)"},
                  {"--constraints", "FILE", "Constraints in JSON, added to the domain's"},
                  {"--method", "NAME", "auto (the default), basic, mkb, combination or lsd"},
                  {"--measure", "NAME", "For mkb and combination: aswd (the default) or awd"},
                  {"--matrix", "", "Give the score of every pair"},
                  {"--gate", "", "Exit with 3 if an element needs review, or a required target is unfilled"}} +
              store_options() + reading_options() + reading_options("--target-"),
          {"orders.csv crm.xsd", "orders.csv crm --data kb --explain",
           "orders crm --server http://127.0.0.1:8742 --gate --json"},
          run_match};
}

Command search_command() {
  return {"search",
          "Find stored elements or schemas",
          Options{{"WORDS", "", "Find the elements that these describe", Option::any},
                  {"--like", "SCHEMA", "Find the schemas most like this file or id"},
                  {"--path", "PATH", "With --like: find the elements most like this one"},
                  {"--limit", "N", "At most this many (20)"}} +
              store_options() + reading_options(),
          {"phone number --data kb", "--like orders.csv --data kb", "--like orders --path /ph --data kb"},
          run_search};
}

}  // namespace mkb::cli
