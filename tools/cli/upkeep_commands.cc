// mkb retrain, backup, restore, dump, load and check.
#include <fmt/format.h>
#include <sys/stat.h>

#include <fstream>
#include <thread>

#include "mkb/maintenance.h"
#include "server/answers.h"
#include "tools/cli/backend.h"
#include "tools/cli/output.h"
#include "tools/cli/views.h"

namespace mkb::cli {
namespace {

Exit report_store(const Arguments& arguments, std::string_view verb, const Json& statistics) {
  if (!answered_in_json(arguments, statistics)) say(fmt::format("{} {}.", verb, store_summary(statistics)));
  return kDone;
}

// Derives everything from the facts again.
void rebuild_store(const Arguments& arguments) {
  ProgressBar bar("Learning");
  const KnowledgeBase rebuilt({.folder = data_folder(arguments),
                               .access = Access::write,
                               .models = model_options(arguments),
                               .auto_retrain = false,
                               .rebuild = true,
                               .rebuilding = [&](double share) { bar.show(share); }});
}

Exit run_retrain(const Arguments& arguments) {
  Backend backend(arguments, Access::write);
  Json job = backend.call("POST", v1({"jobs"}), {{"kind", "retrain"}});
  for (ProgressBar bar("Retraining"); job.at("state") == "queued" || job.at("state") == "running";) {
    bar.show(job.at("progress"));
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    job = backend.get(v1({"jobs", plain(job, "id")}));
  }
  if (job.at("state") != "done") {
    throw Error(Fault::conflict,
                fmt::format("The retraining ended as {}. {}", plain(job, "state"), plain(job, "error")));
  }
  return report_store(arguments, "Retrained on", backend.get(v1({"stats"})));
}

Exit run_backup(const Arguments& arguments) {
  if (server_url(arguments).empty() != arguments.has("FOLDER")) {
    throw Misuse("Give a FOLDER with --data, and none with --server, which writes to its own --backup-dir.");
  }
  if (arguments.has("FOLDER")) {
    return report_store(arguments, "Copied", copy_store(data_folder(arguments), arguments.text("FOLDER")));
  }
  const Json answer = Backend(arguments, Access::read_only).call("POST", v1({"backups"}));
  if (answered_in_json(arguments, answer)) return kDone;
  return report_store(arguments, fmt::format("The server's backup {} has", plain(answer, "name")),
                      answer.at("statistics"));
}

Exit run_restore(const Arguments& arguments) {
  const Statistics restored = copy_store(arguments.text("BACKUP"), data_folder(arguments), arguments.has("--salvage"));
  rebuild_store(arguments);
  return report_store(arguments, "Restored", restored);
}

Exit run_dump(const Arguments& arguments) {
  umask(S_IRWXG | S_IRWXO);  // a dump holds the samples, so it is as private as the store
  write_output(arguments, [&](std::ostream& out) {
    if (server_url(arguments).empty()) {
      // With no KnowledgeBase, so that it works where that cannot open.
      ProgressBar bar("Dumping");
      dump_store(data_folder(arguments), out, [&](double share) { bar.show(share); });
    } else {
      Backend(arguments, Access::read_only).send({"GET", v1({"dump"})}, [&](std::string_view part) { out << part; });
    }
  });
  return kDone;
}

Exit run_load(const Arguments& arguments) {
  std::ifstream dump(arguments.text("FILE"), std::ios::binary);
  if (!dump) throw Error(Fault::invalid, fmt::format("Cannot read {}. Check the name.", arguments.text("FILE")));
  const Statistics loaded = load_store(dump, data_folder(arguments));
  rebuild_store(arguments);
  return report_store(arguments, "Loaded", loaded);
}

Exit run_check(const Arguments& arguments) {
  const CheckReport report = check_store(data_folder(arguments));
  const bool sound = report.problems.empty(), rebuild = sound && !arguments.has("--verify-only");
  if (rebuild) rebuild_store(arguments);
  if (!answered_in_json(arguments,
                        {{"statistics", report.statistics}, {"problems", report.problems}, {"rebuilt", rebuild}})) {
    for (const std::string& problem : report.problems) say(problem);
    say(sound ? fmt::format("The store is sound: {}.", store_summary(report.statistics))
              : fmt::format("The store has {}. Restore it from a backup.", counted(report.problems.size(), "problem")));
    if (rebuild) say("Everything derived was rebuilt.");
  }
  return sound ? kDone : kFailed;
}

}  // namespace

Command retrain_command() {
  return {"retrain",
          "Fit the global weights and calibrate the gate on all that is stored",
          store_options(),
          {"--data kb", "--server http://127.0.0.1:8742"},
          run_retrain};
}

Command backup_command() {
  return {"backup",
          "Copy a store, also while it is being served",
          Options{{"FOLDER", "", "A new or empty folder"}} + store_options(),
          {"kb-monday --data kb", "--server http://127.0.0.1:8742"},
          run_backup};
}

Command restore_command() {
  return {"restore",
          "Make a store from a backup, in a new or empty folder",
          {{"BACKUP", "", "The backup's folder", Option::required},
           {"--salvage", "", "Read a damaged store as far as it is sound; its latest writes are lost"},
           data_option(),
           encoder_option()},
          {"kb-monday --data kb"},
          run_restore};
}

Command dump_command() {
  return {"dump",
          "Write every fact and audit record as JSON Lines",
          Options{output_option()} + store_options(),
          {"--data kb --output kb.jsonl"},
          run_dump};
}

Command load_command() {
  return {"load",
          "Make a store from a dump, in a new or empty folder",
          {{"FILE", "", "The dump", Option::required}, data_option(), encoder_option()},
          {"kb.jsonl --data kb"},
          run_load};
}

Command check_command() {
  return {"check",
          "Verify a store, and rebuild what is derived from its facts",
          {{"--verify-only", "", "Change nothing; this works while the store is being served"},
           data_option(),
           encoder_option()},
          {"--data kb"},
          run_check};
}

}  // namespace mkb::cli
