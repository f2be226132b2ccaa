#include "tools/evaluate/suite.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "codec/domain_json.h"
#include "importers/import.h"
#include "importers/text.h"
#include "learners/text/tokens.h"
#include "schema/error.h"
#include "schema/path.h"
#include "schema/text.h"

namespace mkb {
namespace {

constexpr size_t kDraws = 10;

std::string text_of_file(const std::filesystem::path& file) {
  std::ostringstream text;
  if (!(text << std::ifstream(file, std::ios::binary).rdbuf())) {
    throw Error(Fault::invalid, fmt::format("{} is missing or empty. A suite needs it.", file.string()));
  }
  return decode_text(text.view());
}

// The files of a folder by the ids that they are named for. Hidden ones are left out.
std::multimap<std::string, std::filesystem::path> files_by_id(const std::filesystem::path& folder) {
  std::set<std::filesystem::path> sorted;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) sorted.insert(entry);
  std::multimap<std::string, std::filesystem::path> files;
  for (const std::filesystem::path& file : sorted) {
    const std::filesystem::path stem = file.stem();
    if (!stem.string().starts_with('.')) files.emplace(stem.extension() == ".mkb" ? stem.stem() : stem, file);
  }
  return files;
}

// What `read` returns. An error says which file it is about.
template <class Read>
auto reading(const std::filesystem::path& file, Read read) try {
  return read();
} catch (const Error& error) {
  throw Error(error.fault(), fmt::format("{}: {}", file.string(), error.what()));
}

Schema schema_in(const std::filesystem::path& file) {
  return import_schema_file(file, file.extension() == ".csv" ? ImportOptions{.header_row = 1} : ImportOptions());
}

void read_schemas(const std::filesystem::path& folder, Suite& suite) {
  std::map<std::string, Schema> schemas;
  for (const auto& [id, file] : files_by_id(suite.schema_folder)) {
    if (!schemas.emplace(id, reading(file, [&path = file] { return schema_in(path); })).second) {
      throw Error(Fault::invalid, fmt::format("{} is a second schema with the id \"{}\". Rename it, or move it to "
                                              "samples/ if it holds the data of the first.",
                                              file.string(), id));
    }
  }
  if (schemas.empty()) {
    throw Error(Fault::invalid,
                fmt::format("{} is missing or empty. Put the schemas there.", suite.schema_folder.string()));
  }
  for (const auto& [id, file] : files_by_id(folder / "samples")) {
    reading(file, [&, &id = id, &file = file] {
      if (!schemas.contains(id)) throw Error(Fault::invalid, "No schema has this name. Name it like its schema.");
      attach_samples(schemas.at(id), schema_in(file));
    });
  }
  for (auto& [id, schema] : schemas) {
    schema.id = id;
    suite.schemas[id] = std::make_shared<const Schema>(std::move(schema));
  }
}

const Schema& schema_named(const Suite& suite, const std::string& id) {
  if (suite.schemas.contains(id)) return *suite.schemas.at(id);
  throw Error(Fault::invalid, fmt::format("There is no schema \"{}\" in {}. Use a file's name without its extension.",
                                          id, suite.schema_folder.string()));
}

const std::string& path_in(const Schema& schema, std::string_view typed) {
  const std::string plain = typed.starts_with('/') ? child_path(parent_path(typed), trimmed(path_name(typed))) : "";
  for (const Element& element : schema.elements) {
    if (element.path == typed || element.path == plain) return element.path;
  }
  throw Error(Fault::invalid, fmt::format("The schema \"{}\" has no element \"{}\". Use a path that mkb inspect lists.",
                                          schema.id, typed));
}

void read_gold(std::string_view text, Suite& suite) {
  std::map<std::pair<std::string, std::string>, std::set<Correspondence>> gold;
  for (size_t number = 0; std::string_view line : split(text, '\n')) {
    ++number;
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (trimmed(line).empty()) continue;
    const std::vector<std::string_view> cells = split(line, '\t');
    if (cells.size() < 4) {
      throw Error(Fault::invalid,
                  fmt::format("Line {} has fewer than four cells. Write the source, its path, the target "
                              "and its path, with tabs between them.",
                              number));
    }
    const bool is_header = gold.empty() && !cells[1].starts_with('/') && !suite.schemas.contains(std::string(cells[0]));
    if (is_header) continue;
    const Schema& source = schema_named(suite, std::string(trimmed(cells[0])));
    const Schema& target = schema_named(suite, std::string(trimmed(cells[2])));
    gold[{source.id, target.id}].insert({path_in(source, cells[1]), path_in(target, cells[3])});
  }
  for (auto& [ids, pairs] : gold) {
    Mapping& task = suite.tasks.emplace_back(Mapping{ids.first, ids.second, std::move(pairs)});
    mark_unmatched(task, *suite.schemas.at(task.source));
  }
}

Json json_in(const std::filesystem::path& file) {
  const std::string text = text_of_file(file);
  return reading(file, [&] { return parse_json(text); });
}

std::vector<const Mapping*> shuffled_tasks(const Suite& suite, uint64_t seed) {
  std::vector<const Mapping*> tasks;
  tasks.reserve(suite.tasks.size());
  for (const Mapping& task : suite.tasks) tasks.push_back(&task);
  std::ranges::sort(tasks, {}, [&](const Mapping* task) { return hash_text(task->source + "/" + task->target, seed); });
  return tasks;
}

}  // namespace

void mark_unmatched(Mapping& task, const Schema& source) {
  task.unmatched.clear();
  for (const Element& element : source.elements) {
    if (element.holds_value()) task.unmatched.insert(element.path);
  }
  for (const Correspondence& pair : task.correspondences) task.unmatched.erase(pair.source);
}

bool maps_inner_elements(const Suite& suite) {
  std::set<std::pair<std::string_view, std::string_view>> inner;
  for (const auto& [id, schema] : suite.schemas) {
    for (const Element& element : schema->elements) {
      if (!element.leaf) inner.emplace(id, element.path);
    }
  }
  return std::ranges::any_of(suite.tasks, [&](const Mapping& task) {
    return std::ranges::any_of(task.correspondences, [&](const Correspondence& pair) {
      return inner.contains({task.source, pair.source}) || inner.contains({task.target, pair.target});
    });
  });
}

Suite read_suite(const std::filesystem::path& folder) {
  const Json json = json_in(folder / "suite.json");
  const Field settings(json);
  Suite suite{
      std::filesystem::canonical(folder).filename().string(),
      std::filesystem::weakly_canonical(folder / (settings["schemas"] ? settings["schemas"].text() : "schemas"))};
  read_schemas(folder, suite);
  const std::string gold = text_of_file(folder / "gold.tsv");
  reading(folder / "gold.tsv", [&] { read_gold(gold, suite); });
  suite.judges_inner_elements = maps_inner_elements(suite);
  suite.protocols = {"cold"};
  std::set<std::string> used;
  for (const Mapping& task : suite.tasks) used.insert({task.source, task.target});
  if (settings["mediated"]) {
    const std::filesystem::path file = folder / "domain.json";
    const Json domain = std::filesystem::exists(file) ? json_in(file) : Json::object();
    suite.domains[schema_named(suite, settings["mediated"].text()).id] =
        reading(file, [&] { return read_domain(Field(domain)); });
    suite.protocols = {"cold", "few", "warm"};
  } else if (suite.tasks.size() > used.size()) {
    suite.protocols = {"cold", "unseen", "warm"};
  }
  if (settings["protocols"]) suite.protocols = settings["protocols"].texts();
  return suite;
}

std::vector<std::filesystem::path> suite_folders(const std::filesystem::path& folder) {
  if (std::filesystem::exists(folder / "suite.json")) return {folder};
  std::vector<std::filesystem::path> folders;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (std::filesystem::exists(entry.path() / "suite.json")) folders.push_back(entry);
  }
  if (folders.empty()) {
    throw Error(Fault::invalid,
                fmt::format("There is no suite.json in {} or in its folders. Name a suite's folder.", folder.string()));
  }
  std::ranges::sort(folders);
  return folders;
}

std::vector<Split> splits_of(const Suite& suite, const std::string& protocol, size_t most) {
  const std::vector<const Mapping*> tasks = shuffled_tasks(suite, 0);
  std::vector<Split> splits;
  const auto add_split = [&](auto is_test, auto is_known) {
    if (splits.size() == most) return;
    Split& split = splits.emplace_back();
    for (size_t i = 0; i < tasks.size(); ++i) {
      if (is_test(i)) split.tests.push_back(tasks[i]);
      if (!is_test(i) && is_known(*tasks[i])) split.known.push_back(tasks[i]);
    }
  };
  const auto any = [](const auto&) { return true; };
  if (protocol == "cold") {
    add_split(any, any);
  } else if (protocol == "one" || protocol == "few") {
    const ptrdiff_t told = protocol == "one" ? 1 : 3;
    for (size_t draw = 1; draw <= std::min(kDraws, most) && std::ssize(tasks) > told; ++draw) {
      const auto drawn = shuffled_tasks(suite, draw);
      const auto rest = drawn.begin() + told;
      splits.push_back({{drawn.begin(), rest}, {rest, rest + std::min<ptrdiff_t>(kDraws, drawn.end() - rest)}});
    }
  } else if (protocol == "unseen") {
    for (const Mapping* test : tasks) {
      const std::set<std::string> ends = {test->source, test->target};
      add_split([&](size_t i) { return tasks[i] == test; },
                [&](const Mapping& task) { return !ends.contains(task.source) && !ends.contains(task.target); });
    }
  } else if (protocol == "warm") {
    for (size_t fold = 0; fold < std::min(kDraws, tasks.size()); ++fold)
      add_split([&](size_t i) { return i % kDraws == fold; }, any);
  } else if (protocol == "sources") {
    std::set<std::string> done;
    for (const Mapping* test : tasks) {
      if (done.insert(test->source).second) add_split([&](size_t i) { return tasks[i]->source == test->source; }, any);
    }
  } else {
    throw Error(Fault::invalid,
                fmt::format("There is no protocol \"{}\". Use cold, one, few, unseen, warm or sources.", protocol));
  }
  return splits;
}

}  // namespace mkb
