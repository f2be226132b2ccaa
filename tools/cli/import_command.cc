// mkb import.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "codec/schema_json.h"
#include "importers/files.h"
#include "importers/import_mapping.h"
#include "tools/cli/backend.h"
#include "tools/cli/files.h"
#include "tools/cli/views.h"

namespace mkb::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kBatchBytes = size_t{8} << 20;

// A folder stands for the files in it that are not hidden.
std::vector<fs::path> files_to_import(const Arguments& arguments) {
  std::vector<fs::path> files;
  for (const std::string& name : arguments.texts("FILES")) {
    if (!fs::is_directory(name)) {
      files.emplace_back(name);
      continue;
    }
    const size_t before = files.size();
    for (const fs::directory_entry& entry : fs::directory_iterator(name)) {
      if (entry.is_regular_file() && !entry.path().filename().string().starts_with('.')) files.push_back(entry);
    }
    if (files.size() == before)
      throw Error(Fault::invalid, fmt::format("The folder {} has no files. Name another.", name));
    std::sort(files.begin() + before, files.end());
  }
  return files;
}

std::vector<std::string> schema_ids(const std::vector<fs::path>& files, const Arguments& arguments) {
  if (arguments.has("--id") && files.size() > 1) throw Misuse("--id names one schema. Give it one file.");
  std::vector<std::string> ids;
  std::map<std::string, std::string> owners;
  for (const fs::path& file : files) {
    const std::string& id = ids.emplace_back(arguments.text("--id", default_id(file)));
    if (id.empty()) throw Misuse(fmt::format("The name of {} makes no id. Import it alone, with --id.", file.string()));
    if (const auto [owner, fresh] = owners.emplace(id, file); !fresh) {
      throw Misuse(
          fmt::format("{} and {} would both be `{}`. Import one alone, with --id.", owner->second, file.string(), id));
    }
  }
  return ids;
}

// Each of these answers with an object for each schema or mapping. One that failed has a `detail`, and does not stop
// the others.
Json import_schemas(const std::vector<fs::path>& files, const Arguments& arguments) {
  const std::vector<std::string> ids = schema_ids(files, arguments);
  std::optional<Backend> backend;  // so that no store is made for files that cannot be read
  ProgressBar bar("Importing");
  Json results = Json::array();
  std::string batch;
  std::vector<size_t> batched;
  for (size_t i = 0; i < files.size(); ++i) {
    bar.show(1.0 * i / files.size());
    results.push_back({{"file", files[i].string()}});
    try {
      Schema schema = read_schema(files[i], arguments);
      schema.id = ids[i];
      schema.masked |= arguments.has("--masked");
      results[i].update({{"guessed", schema.guessed}, {"notes", schema.notes}});
      batch.append(dump_json(schema_to_json(schema, Records::keep))) += '\n';
      batched.push_back(i);
    } catch (const Error& error) {
      results[i]["detail"] = error.what();
    }
    if (batch.empty() || (batch.size() < kBatchBytes && i + 1 < files.size())) continue;
    if (!backend) backend.emplace(arguments, Access::create);
    const Json answer = parse_json(backend->send({"POST", v1({"schemas"}), std::exchange(batch, {})}).body);
    for (size_t line = 0; const size_t file : std::exchange(batched, {})) {
      const Json& result = answer.at("results").at(line++);
      results[file].update(
          result.value("schema", Json{{"detail", files[file].string() + ": " + plain(result, "detail")}}));
    }
  }
  if (backend) backend->finish_erasing();
  return results;
}

Json import_mappings(const std::vector<fs::path>& files, const Arguments& arguments) {
  if (arguments.has("--source") != arguments.has("--target"))
    throw Misuse("Give both --source and --target, or neither.");
  ImportOptions options = import_options(arguments);
  Backend backend(arguments, Access::write);
  ProgressBar bar("Importing");
  Json results = Json::array();
  for (size_t i = 0; i < files.size(); ++i) {
    bar.show(1.0 * i / files.size());
    const std::string file = files[i];
    options.filename = files[i].filename();
    const Query query = {{"filename", options.filename},
                         {"root", options.root},
                         {"delimiter", options.delimiter},
                         {"encoding", options.encoding},
                         {"header_row", arguments.text("--header-row")},
                         {"replace", arguments.has("--replace") ? "true" : ""}};
    const auto attempt = [&](const auto& step) {
      try {
        step();
      } catch (const Error& error) {
        if (error.fault() == Fault::unavailable) throw;
        results.push_back({{"file", file}, {"detail", file + ": " + with_option_names(error.what())}});
      }
    };
    const auto store_pair = [&](const std::string& bytes, const std::string& source, const std::string& target) {
      const Json stored =
          parse_json(backend.send({"POST", v1({"mappings", source, target, "import"}, query), bytes}).body);
      results.push_back({{"file", file},
                         {"source", source},
                         {"target", target},
                         {"correspondences", stored.at("correspondences").size()},
                         {"notes", stored.at("notes")}});
    };
    attempt([&] {
      const std::string bytes(LocalFile(file).bytes());
      if (arguments.has("--source")) return store_pair(bytes, arguments.text("--source"), arguments.text("--target"));
      for (const auto& ids : mapping_file_pairs(bytes, options))
        attempt([&] { store_pair(bytes, ids.first, ids.second); });
    });
  }
  return results;
}

Exit run_import(const Arguments& arguments) {
  const bool mappings = arguments.has("--mappings");
  for (const char* name : mappings ? std::vector{"--id", "--masked", "--format", "--main"}
                                   : std::vector{"--source", "--target", "--replace"}) {
    if (arguments.has(name))
      throw Misuse(fmt::format("{} {} --mappings.", name, mappings ? "does not go with" : "needs"));
  }
  const std::vector<fs::path> files = files_to_import(arguments);
  const Json results = mappings ? import_mappings(files, arguments) : import_schemas(files, arguments);
  Json stored = Json::array();
  for (const Json& result : results) {
    if (result.contains("detail")) {
      tell("mkb: " + plain(result, "detail"));
      continue;
    }
    stored.push_back(result);
    if (result.value("stale", 0) == 0) stored.back().erase("stale");
    if (result.contains("changed")) {
      stored.back()["result"] = result["created"] == true   ? "new"
                                : result["changed"] == true ? "new version"
                                                            : "unchanged";
    }
  }
  if (!answered_in_json(arguments, {{"items", results}}) && !stored.empty()) {
    print_items(stored,
                {"file", "id", "version", "elements", "result", "stale", "source", "target", "correspondences"});
    for (const Json& result : stored) {
      for (const Json& note : result.at("notes")) say(plain(result, "file") + ": " + with_option_names(note));
    }
  }
  return stored.size() == results.size() ? kDone : kFailed;
}

}  // namespace

Command import_command() {
  return {
      "import",
      "Store schemas, or past mappings",
      Options{{"FILES", "", "Files, or folders of them", Option::at_least_one},
              {"--id", "ID", "The schema's id; by default the file's name without its extension"},
              {"--masked", "", "Keep only the shapes and lengths of the values"},
              {"--mappings", "", "The files are mappings between stored schemas: spreadsheets, SSSOM or Alignment RDF"},
              {"--source", "ID", "The mappings' source, if neither a file nor its name says"},
              {"--target", "ID", "The mappings' target"},
              {"--replace", "", "Replace the stored decisions instead of adding to them"}} +
          store_options() + reading_options(),
      {"orders.csv crm.xsd --data kb", "patients.xlsx --id clinic --masked --data kb",
       "--mappings past-mappings/ --data kb"},
      run_import};
}

}  // namespace mkb::cli
