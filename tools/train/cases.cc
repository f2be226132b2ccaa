#include "tools/train/cases.h"

#include <fmt/core.h>

#include <cmath>

#include "learners/fusion/evidence.h"
#include "mkb/memory/derived.h"
#include "schema/parallel.h"
#include "schema/path.h"

namespace mkb {
namespace {

// How a protocol's tasks are put to the matcher, and how much they count.
struct Setting {
  std::string protocol;
  size_t elements;  // source elements, after which no further task is taken
  float weight;
  bool encodes = true;
  Suite (*alter)(Suite) = nullptr;
};

// The sources' names become meaningless, as in files without a header, so that the model learns to do without.
Suite with_hidden_names(Suite suite) {
  for (Mapping& task : suite.tasks) {
    Schema schema = *suite.schemas.at(task.source);
    std::map<std::string, std::string> renamed = {{"", ""}};
    for (Element& element : schema.elements) {
      const std::string name = fmt::format("f{}", hash_text(element.path, hash_text(schema.id)) % 1'000'000'000);
      element.path = renamed[element.path] = child_path(renamed.at(std::string(parent_path(element.path))), name);
      element.description.clear();
    }
    Mapping hidden{task.source, task.target};
    for (const auto& [source, target] : task.correspondences)
      hidden.correspondences.insert({renamed.at(source), target});
    for (const std::string& source : task.unmatched) hidden.unmatched.insert(renamed.at(source));
    task = std::move(hidden);
    suite.schemas[task.source] = std::make_shared<const Schema>(std::move(schema));
  }
  return suite;
}

// The mediated schema, or else every one, loses some of its leaves. Their sources then match
// nothing, so that the model learns that the best candidate may still be wrong.
Suite with_thinned_schemas(Suite suite) {
  const auto is_lost = [&](const std::string& id, const Element& element) {
    return element.leaf && (suite.domains.empty() || suite.domains.contains(id)) &&
           hash_text(element.path, hash_text(id)) % 5 < 2;
  };
  std::set<std::pair<std::string, std::string>> lost;
  for (auto& [id, whole] : suite.schemas) {
    Schema schema = *whole;
    std::erase_if(schema.elements, [&, &id = id](const Element& element) {
      return is_lost(id, element) && lost.emplace(id, element.path).second;
    });
    if (schema.elements.empty()) schema.elements.push_back({.path = "/"});
    link_elements(schema);
    whole = std::make_shared<const Schema>(std::move(schema));
  }
  for (Mapping& task : suite.tasks) {
    std::erase_if(task.correspondences, [&](const Correspondence& pair) {
      return lost.contains({task.source, pair.source}) || lost.contains({task.target, pair.target});
    });
    mark_unmatched(task, *suite.schemas.at(task.source));
  }
  return suite;
}

std::vector<Setting> settings_of(const Suite& suite) {
  std::vector<Setting> settings;
  for (const std::string& protocol : suite.protocols) {
    const bool cold = protocol == "cold";
    settings.push_back({protocol, cold ? size_t{1000} : size_t{700}, cold ? 1.5F : 1.0F});
    settings.push_back({.protocol = protocol, .elements = 100, .weight = 0.25F, .encodes = false});
    settings.push_back({.protocol = protocol, .elements = 200, .weight = 0.15F, .alter = with_thinned_schemas});
  }
  if (suite.domains.empty()) return settings;
  settings.push_back({"one", 150, 0.3F});
  const auto& elements = suite.schemas.at(suite.tasks.at(0).source)->elements;
  if (std::ranges::any_of(elements, [](const Element& element) { return element.values.size() > 10; })) {
    settings.push_back({.protocol = "few", .elements = 150, .weight = 0.25F, .alter = with_hidden_names});
  }
  return settings;
}

void judge(const Suite& suite, const Link& truth, TrainingCase& one) {
  for (const Pair pair : one.sheet.pairs) {
    const bool judged = suite.judges_inner_elements || truth.source->is(pair.source, SchemaProfile::kLeaf);
    one.truths.push_back(
        static_cast<int8_t>(judged ? static_cast<int>(std::ranges::binary_search(truth.pairs, pair)) : -1));
  }
  one.true_pairs = truth.pairs.size();
  for (size_t i = 0; i < truth.pairs.size(); ++i)
    one.matchable += i == 0 || truth.pairs[i].source != truth.pairs[i - 1].source ? 1 : 0;
}

class Collector {
 public:
  explicit Collector(const Suite& suite) : suite_(suite) {
    for (const auto& [id, schema] : suite.schemas)
      corpus_.add_schema(std::make_shared<SchemaProfile>(profile_schema(*schema)));
  }

  // Takes the splits' tests in turn, so that a small budget still meets many histories.
  std::vector<TrainingCase> collect(const Setting& setting, const Encoder* encoder) {
    const std::vector<Split> splits = splits_of(suite_, setting.protocol);
    std::vector<std::vector<const Mapping*>> taken(splits.size());
    for (size_t turn = 0, elements = 0; turn < suite_.tasks.size(); ++turn) {
      for (size_t i = 0; i < splits.size() && elements < setting.elements; ++i) {
        if (turn >= splits[i].tests.size()) continue;
        elements += suite_.schemas.at(taken[i].emplace_back(splits[i].tests[turn])->source)->elements.size();
      }
    }
    std::vector<TrainingCase> cases;
    Links truths;
    for (size_t i = 0; i < splits.size() && !taken[i].empty(); ++i) {
      for (const Mapping* task : splits[i].known) corpus_.add_link(link_of(*task));
      corpus_.settle();
      for (const Mapping* task : taken[i]) {
        const Link& truth = *truths.emplace_back(link_of(*task));
        cases.push_back({suite_.name, setting.protocol, !setting.encodes || setting.alter != nullptr,
                         gather_input(corpus_, truth.source, truth.target)});
      }
      for (const Mapping* task : splits[i].known) corpus_.remove_link(task->source, task->target);
    }
    parallel_for(cases.size(), [&](size_t i) {
      cases[i].sheet = gather_evidence(cases[i].input, setting.encodes ? encoder : nullptr, stackings_);
      judge(suite_, *truths[i], cases[i]);
    });
    // Every suite has about the same say, whatever its size; a tiny one a little less.
    float pairs = 0;
    for (const TrainingCase& one : cases) pairs += static_cast<float>(one.true_pairs);
    for (TrainingCase& one : cases) one.weight = setting.weight * 300 / (pairs + 80);
    return cases;
  }

 private:
  std::shared_ptr<const Link> link_of(const Mapping& task) const {
    return make_link(corpus_.find(task.source)->profile, corpus_.find(task.target)->profile, {task});
  }

  const Suite& suite_;
  Corpus corpus_;
  StackingCache stackings_;
};

}  // namespace

std::vector<TrainingCase> collect_cases(const Suite& suite, const Encoder* encoder) {
  std::vector<TrainingCase> cases;
  Collector collector(suite);
  for (const Setting& setting : settings_of(suite)) {
    auto more = setting.alter != nullptr ? Collector(setting.alter(suite)).collect(setting, encoder)
                                         : collector.collect(setting, encoder);
    std::ranges::move(more, std::back_inserter(cases));
  }
  return cases;
}

}  // namespace mkb
