// mkb confirm, domain, history and undo.
#include <fmt/format.h>

#include <set>

#include "tools/cli/backend.h"
#include "tools/cli/files.h"
#include "tools/cli/views.h"

namespace mkb::cli {
namespace {

// A name may hold an equals sign, so the one before a slash is preferred.
Json typed_pair(const std::string& text) {
  const std::string mark = text.find("=/") == std::string::npos ? "=" : "=/";
  const size_t at = text.find(mark);
  if (at == std::string::npos || at != text.rfind(mark)) {
    throw Misuse(fmt::format("`{}` is not one pair. Write it like /ph=/contact/phone, or use --file.", text));
  }
  return {{"source", typed_path(text.substr(0, at))}, {"target", typed_path(text.substr(at + 1))}};
}

Json typed_edit(const Arguments& arguments) {
  Json edit = Json::object();
  for (const std::string& text : arguments.texts("PAIRS")) edit["correspondences"].push_back(typed_pair(text));
  for (const std::string& text : arguments.texts("--reject")) edit["rejected"].push_back(typed_pair(text));
  for (const std::string& text : arguments.texts("--no-match")) edit["unmatched"].push_back(typed_path(text));
  for (const std::string& text : arguments.texts("--withdraw")) edit["withdraw"].push_back(typed_path(text));
  if (arguments.has("--complete")) edit["complete"] = true;
  return edit;
}

// Adds the matcher's proposals that were asked for, except where the edit itself decides otherwise.
void take_proposals(const Json& answer, const Arguments& arguments, Json& edit) {
  std::set<std::string> wanted, decided;
  for (const std::string& text : arguments.texts("--take")) wanted.insert(typed_path(text));
  for (const Json& pair : edit.value("correspondences", Json())) decided.insert(pair.at("source"));
  for (const char* list : {"unmatched", "withdraw"}) {
    for (const Json& path : edit.value(list, Json())) decided.insert(path);
  }
  const Json rejections = edit.value("rejected", Json::array());
  const std::set<Json> rejected(rejections.begin(), rejections.end());

  for (const Json& match : answer.at("matches")) {
    const std::string source = match.at("source"), decision = match.at("decision");
    const bool named = !match.at("targets").empty() && wanted.erase(source) > 0;
    const bool taken = named || (decision == "accept" && arguments.has("--take-accepted")) ||
                       (decision != "confirmed" && arguments.has("--take-all"));
    if (!taken || decided.contains(source)) continue;
    for (const Json& target : match.at("targets")) {
      const Json pair = {{"source", source}, {"target", target}};
      if (!rejected.contains(pair)) edit["correspondences"].push_back(pair);
    }
  }
  if (!wanted.empty()) {
    throw Error(Fault::invalid, fmt::format("Nothing is proposed for {}. Check the path, or name its target.",
                                            fmt::join(wanted, ", ")));
  }
}

Exit run_confirm(const Arguments& arguments) {
  const std::string source = arguments.text("SOURCE"), target = arguments.text("TARGET");
  const bool takes = arguments.has("--take") || arguments.has("--take-accepted") || arguments.has("--take-all");
  Json edit = typed_edit(arguments);
  if (arguments.has("--file") == (takes || !edit.empty())) {
    throw Misuse("Give either decisions, such as /ph=/contact/phone or --take-accepted, or --file.");
  }
  if (arguments.has("--file")) edit = read_json_file(arguments.text("--file"));

  Backend backend(arguments, Access::write);
  const std::string mapping = v1({"mappings", source, target});
  Headers condition;
  if (takes) {
    condition = backend.unless_changed(mapping);
    take_proposals(backend.call("POST", v1({"match"}), {{"source", source}, {"target", target}}), arguments, edit);
  }
  const Json answer = backend.call("PATCH", mapping, edit, condition);
  if (answered_in_json(arguments, answer)) return kDone;
  print_mapping(edit);
  say(fmt::format("{} -> {} has {}, at revision {}.", source, target,
                  counted(answer.at("correspondences").size(), "correspondence"), plain(answer, "revision")));
  return kDone;
}

Exit run_domain(const Arguments& arguments) {
  const bool create = arguments.has("--create"), set = arguments.has("--set"), drop = arguments.has("--drop");
  const bool suggest = arguments.has("--suggest");
  if (create + set + drop + suggest > 1) throw Misuse("Give only one of --create, --set, --suggest and --drop.");
  const std::string id = arguments.text("ID"), target = v1({"domains", id});
  Backend backend(arguments, create || set || drop ? Access::write : Access::read_only);
  if (drop) {
    backend.call("DELETE", target);
    if (!answered_in_json(arguments, {{"dropped", id}})) say(id + " is no longer a domain.");
    return kDone;
  }
  if (set) backend.call("PUT", target, read_json_file(arguments.text("--set")));
  if (create && backend.find(target).is_null()) backend.call("PUT", target, Json::object(), {{"if-match", "\"0\""}});
  const Json answer = backend.get(suggest ? v1({"domains", id, "suggestions"}) : target);
  if (!answered_in_json(arguments, answer)) emit(dump_json(answer, 2) + "\n");  // ready to edit, for --set
  return kDone;
}

// "+2 correspondences, -1 rejected"
std::string change_summary(const Json& record) {
  std::vector<std::string> parts;
  for (const auto& [side, sign] : {std::pair("added", '+'), std::pair("removed", '-')}) {
    for (const auto& [kind, list] : Field(record)[side].members()) {
      if (!list.json().empty()) parts.push_back(fmt::format("{}{} {}", sign, list.json().size(), kind));
    }
  }
  return record.contains("erased") ? "erased" : fmt::format("{}", fmt::join(parts, ", "));
}

void print_changes(Json records) {
  for (Json& record : records) record["change"] = change_summary(record);
  print_items(records, {"revision", "time", "who", "action", "schema", "target", "version", "undoes", "change"});
}

Exit run_history(const Arguments& arguments) {
  const Query about = {{"schema", arguments.text("ID")}, {"target", arguments.text("TARGET")}};
  const size_t most = arguments.integer("--limit", 1, 1'000'000, 50);
  const Json records = Backend(arguments, Access::read_only).list({"history"}, about, most);
  if (!answered_in_json(arguments, {{"items", records}})) print_changes(records);
  return kDone;
}

Exit run_undo(const Arguments& arguments) {
  const Json record =
      Backend(arguments, Access::write).call("POST", v1({"history", arguments.text("REVISION"), "undo"}));
  if (!answered_in_json(arguments, record)) print_changes(Json::array({record}));
  return kDone;
}

}  // namespace

Command confirm_command() {
  return {"confirm",
          "Record decisions about two stored schemas",
          pair_options() +
              Options{{"PAIRS", "", "Correspondences, each as SOURCE_PATH=TARGET_PATH", Option::any},
                      {"--reject", "PAIR", "This pair is wrong", Option::any},
                      {"--no-match", "PATH", "This source element matches nothing", Option::any},
                      {"--withdraw", "PATH", "This source element is undecided again", Option::any},
                      {"--take", "PATH", "Confirm what is proposed for this source element", Option::any},
                      {"--take-accepted", "", "Confirm each proposal that is safe to apply unseen"},
                      {"--take-all", "", "Confirm every proposal"},
                      {"--complete", "", "All other source elements match nothing"},
                      {"--file", "FILE", "Decisions and rules in JSON, as PATCH on a mapping takes them"}} +
              store_options(),
          {"orders crm /ph=/contact/phone --no-match '/row id' --data kb",
           "orders crm --reject /fax=/contact/phone --data kb", "orders crm --take-accepted --take /dob --data kb"},
          run_confirm};
}

Command domain_command() {
  return {"domain",
          "Show or change the settings of a mediated schema",
          Options{{"ID", "", "The schema", Option::required},
                  {"--create", "", "Make it a domain, if it is none"},
                  {"--set", "FILE", "Make it a domain with the constraints, synonyms and recognisers in this JSON"},
                  {"--suggest", "", "Show the constraints that hold in all mappings onto it"},
                  {"--drop", "", "Drop the settings; the schema and its mappings stay"}} +
              store_options(),
          {"crm --create --data kb", "crm --set domain.json --data kb", "crm --suggest --data kb"},
          run_domain};
}

Command history_command() {
  return {"history",
          "Show who changed what, newest first",
          Options{{"ID", "", "Only this schema, with its domain and mappings"},
                  {"TARGET", "", "Only the mapping onto this schema"},
                  {"--limit", "N", "At most this many changes (50)"}} +
              store_options(),
          {"--data kb", "orders crm --data kb"},
          run_history};
}

Command undo_command() {
  return {"undo",
          "Take back a change of a mapping or a domain",
          Options{{"REVISION", "", "As `mkb history` shows it", Option::required}} + store_options(),
          {"42 --data kb"},
          run_undo};
}

}  // namespace mkb::cli
