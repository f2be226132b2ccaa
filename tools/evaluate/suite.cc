#include "tools/evaluate/suite.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "codec/domain_json.h"
#include "importers/import.h"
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
  return std::move(text).str();
}

const Element& element_at(const Suite& suite, const std::string& id, std::string_view typed) {
  if (suite.schemas.contains(id)) {
    const std::string plain = child_path(parent_path(typed), trimmed(path_name(typed)));
    for (const Element& element : suite.schemas.at(id)->elements) {
      if (element.path == typed || element.path == plain) return element;
    }
  }
  throw Error(Fault::invalid,
              fmt::format("gold.tsv of {} names \"{}\" in \"{}\", which the suite lacks. Correct the line.", suite.name,
                          typed, id));
}

void read_gold(const std::filesystem::path& file, Suite& suite) {
  std::map<std::pair<std::string, std::string>, std::set<Correspondence>> gold;
  suite.judges_inner_elements = false;
  std::istringstream lines(text_of_file(file));
  std::string line;
  for (std::getline(lines, line); std::getline(lines, line);) {
    if (line.ends_with('\r')) line.pop_back();
    if (trimmed(line).empty()) continue;
    std::array<std::string, 4> cells;
    std::istringstream stream(line);
    for (std::string& cell : cells) std::getline(stream, cell, '\t');
    const Element& source = element_at(suite, cells[0], cells[1]);
    const Element& target = element_at(suite, cells[2], cells[3]);
    gold[{cells[0], cells[2]}].insert({source.path, target.path});
    suite.judges_inner_elements |= !source.leaf || !target.leaf;
  }
  for (auto& [ids, pairs] : gold) {
    Mapping& task = suite.tasks.emplace_back(Mapping{ids.first, ids.second, std::move(pairs)});
    mark_unmatched(task, *suite.schemas.at(task.source));
  }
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

Suite read_suite(const std::filesystem::path& folder) {
  const Json json = parse_json(text_of_file(folder / "suite.json"));
  const Field settings(json);
  Suite suite{
      std::filesystem::canonical(folder).filename().string(),
      std::filesystem::weakly_canonical(folder / (settings["schemas"] ? settings["schemas"].text() : "schemas"))};
  for (const auto& file : std::filesystem::directory_iterator(suite.schema_folder)) {
    const bool is_csv = file.path().extension() == ".csv";
    Schema schema = import_schema_file(
        file, is_csv ? ImportOptions{.delimiter = ",", .encoding = "utf-8", .header_row = 1} : ImportOptions());
    const std::filesystem::path stem = file.path().stem();
    const std::string id = schema.id = stem.extension() == ".mkb" ? stem.stem() : stem;
    suite.schemas[id] = std::make_shared<const Schema>(std::move(schema));
  }
  read_gold(folder / "gold.tsv", suite);
  suite.protocols = {"cold"};
  std::set<std::string> used;
  for (const Mapping& task : suite.tasks) used.insert({task.source, task.target});
  if (settings["mediated"]) {
    suite.domains[settings["mediated"].text()] = settings["domain"] ? read_domain(settings["domain"]) : Domain();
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

std::vector<Split> splits_of(const Suite& suite, const std::string& protocol) {
  const std::vector<const Mapping*> tasks = shuffled_tasks(suite, 0);
  std::vector<Split> splits;
  const auto add_split = [&](auto is_test, auto is_known) {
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
    for (size_t draw = 1; draw <= kDraws && std::ssize(tasks) > told; ++draw) {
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
