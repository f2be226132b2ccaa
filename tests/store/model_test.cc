// Long random runs of writes, undos, jobs and restarts, against a model that is a few maps.
#include <random>

#include "tests/store/support.h"

namespace mkb {
namespace {

// For each source element: its targets, where "" means unmatched, and its rejected targets.
struct Verdict {
  Paths targets, rejected;
};
using Verdicts = std::map<std::string, Verdict>;

class RandomRun : public StoreTest, public testing::WithParamInterface<int> {
 protected:
  size_t below(size_t count) { return chance() % count; }
  std::string any_id() { return std::string(1, static_cast<char>('a' + below(5))); }
  std::string any_of(const Paths& paths) { return *std::next(paths.begin(), static_cast<int>(below(paths.size()))); }

  static Schema schema_of(const std::string& id, const Paths& paths) {
    Schema schema{.id = id};
    for (const std::string& path : paths) schema.elements.push_back({.path = path, .values = {id + path}});
    return schema;
  }

  // The decisions whose elements exist now. The others wait in the model, as stale ones do in the store.
  Mapping expected(const std::string& source, const std::string& target) {
    Mapping mapping{source, target};
    for (const auto& [path, verdict] : mappings[{source, target}]) {
      if (!schemas[source].contains(path)) continue;
      for (const std::string& to : verdict.targets) {
        if (to.empty() && std::ranges::includes(seen_targets[{source, target, path}], schemas[target])) {
          mapping.unmatched.insert(path);
          seen_targets[{source, target, path}] = schemas[target];
        }
        if (schemas[target].contains(to)) mapping.correspondences.insert({path, to});
      }
      for (const std::string& to : verdict.rejected) {
        if (schemas[target].contains(to)) mapping.rejected.insert({path, to});
      }
    }
    return mapping;
  }

  void put_schema() {
    const std::string id = any_id();
    Paths paths = {"/name"};
    for (const char* path : {"/city", "/phone", "/mail"}) {
      if (below(4) > 0) paths.insert(path);
    }
    EXPECT_EQ(kb->put_schema(schema_of(id, paths)).changed, schemas[id] != paths);
    schemas[id] = paths;
  }

  void decide(const std::string& source, const std::string& target) {
    const bool replace = below(5) == 0;
    Verdicts next = replace || !mappings.contains({source, target}) ? Verdicts() : mappings[{source, target}];
    const std::string path = any_of(schemas[source]), to = any_of(schemas[target]), also = any_of(schemas[target]);
    const Paths seen_before = seen_targets[{source, target, path}];
    MappingEdit edit{{source, target}};
    Verdict& verdict = next[path];
    if (const size_t kind = below(6); kind < 3) {
      edit.decisions.correspondences = {{path, to}, {path, also}};
      verdict.targets = {to, also};
      for (const std::string& confirmed : verdict.targets) verdict.rejected.erase(confirmed);
    } else if (kind == 3) {
      edit.decisions.rejected = {{path, to}};
      verdict.targets.erase(to);
      verdict.rejected.insert(to);
    } else if (kind == 4) {
      edit.decisions.unmatched = {path};
      verdict.targets = {""};
      seen_targets[{source, target, path}] = schemas[target];
    } else {
      edit.withdraw = {path};
      verdict = {};
    }
    const uint64_t before = kb->statistics().revision;
    const uint64_t revision = (replace ? kb->put_mapping(edit) : kb->patch_mapping(edit)).revision;
    if (revision > before && below(5) == 0) {
      kb->undo(revision);
      seen_targets[{source, target, path}] = seen_before;
    } else {
      mappings[{source, target}] = next;
    }
  }

  void step() {
    const std::string id = any_id(), other = any_id();
    const size_t kind = below(100);
    if (kind < 20 || !schemas.contains(id)) {
      put_schema();
    } else if (kind < 23) {
      kb->delete_schema(id);
      schemas.erase(id);
      domains.erase(id);
      std::erase_if(mappings, [&](const auto& entry) { return entry.first.first == id || entry.first.second == id; });
    } else if (kind < 28 && domains.erase(id) > 0) {
      kb->delete_domain(id);
    } else if (kind < 28) {
      domains.insert(kb->put_domain(id, {}).id);
    } else if (kind < 30) {
      reopen();
    } else if (kind < 33) {
      kb->start_retraining();
    } else if (kind < 38 && mappings.erase({id, other}) > 0) {
      kb->delete_mapping(id, other);
      if (below(2) == 0) kb->undo(kb->undo(kb->history({}, id, other).items.at(0).revision).revision);
    } else if (id != other && schemas.contains(other)) {
      decide(id, other);
    }
  }

  void compare() {
    const Statistics statistics = kb->statistics();
    ASSERT_EQ(statistics.schemas, schemas.size());
    ASSERT_EQ(statistics.domains, domains.size());
    ASSERT_EQ(statistics.mappings, mappings.size());
    for (const auto& [ids, verdicts] : mappings) {
      ASSERT_EQ(kb->mapping(ids.first, ids.second).decisions, expected(ids.first, ids.second));
    }
  }

  std::mt19937 chance{static_cast<unsigned>(GetParam())};
  std::map<std::string, Paths> schemas;
  std::map<std::pair<std::string, std::string>, Verdicts> mappings;
  std::map<std::array<std::string, 3>, Paths> seen_targets;  // when an element last counted as unmatched
  Paths domains;
};

TEST_P(RandomRun, AgreesWithTheModel) {
  options.pause = std::chrono::milliseconds(2);
  reopen();
  for (int i = 0; i < 600; ++i) {
    step();
    ASSERT_NO_FATAL_FAILURE(compare()) << "after step " << i;
  }
  reopen();
  EXPECT_THAT(check_store(options.folder).problems, IsEmpty());

  // What was learnt step by step is what the facts alone give.
  const KnowledgeBase rebuilt({.folder = options.folder, .access = Access::read_only, .rebuild = true});
  for (const auto& [source, source_paths] : schemas) {
    for (const auto& [target, target_paths] : schemas) {
      if (source != target) {
        EXPECT_THAT(scores_of(*kb, source, target), Near(scores_of(rebuilt, source, target)));
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomRun, testing::Values(1, 2, 3));

}  // namespace
}  // namespace mkb
