// mkb evaluate.
#include <fmt/format.h>

#include "codec/match_json.h"
#include "mkb/decisions.h"
#include "tools/cli/backend.h"
#include "tools/cli/terminal.h"
#include "tools/evaluate/experiment.h"

namespace mkb::cli {
namespace {

Suite suite_of_store(const Arguments& arguments) {
  const KnowledgeBase store({.folder = data_folder(arguments), .access = Access::read_only, .auto_retrain = false});
  Suite suite{.name = "store", .protocols = {"sources"}};
  PageRequest page;
  do {
    const Page<MappingInfo> listed = store.mappings(page);
    for (const MappingInfo& info : listed.items) {
      suite.tasks.push_back(store.mapping(info.source, info.target).decisions);
      for (const std::string& id : {info.source, info.target}) {
        if (suite.schemas.contains(id)) continue;
        StoredSchema stored = store.schema(id);
        if (stored.info.domain) suite.domains[id] = live_domain(store.domain(id));
        suite.schemas[id] = std::make_shared<const Schema>(std::move(stored.schema));
      }
    }
    page.after = listed.next;
  } while (!page.after.empty());
  suite.judges_inner_elements = maps_inner_elements(suite);
  return suite;
}

struct Result {
  std::string suite, protocol, variant;
  Figures figures;
};

// Gives each suite the same weight.
std::vector<Result> means_of(const std::vector<Result>& results) {
  std::vector<Result> means;
  for (const Result& result : results) {
    const auto alike = [&](const Result& other) {
      return other.protocol == result.protocol && other.variant == result.variant;
    };
    const auto count = static_cast<double>(std::ranges::count_if(results, alike));
    if (count < 2) continue;
    if (std::ranges::none_of(means, alike)) means.push_back({"MEAN", result.protocol, result.variant, {}});
    Figures& mean = std::ranges::find_if(means, alike)->figures;
    mean.tasks += result.figures.tasks;
    for (double Figures::*figure :
         {&Figures::top1, &Figures::mrr, &Figures::f1, &Figures::gained, &Figures::lost, &Figures::elements,
          &Figures::corrections, &Figures::accepted, &Figures::accepted_right}) {
      mean.*figure += result.figures.*figure / count;
    }
  }
  return means;
}

Json json_of(const Result& result, const std::vector<Variant>& variants) {
  const Figures& figures = result.figures;
  Json json = {{"suite", result.suite},  {"protocol", result.protocol}, {"variant", result.variant},
               {"tasks", figures.tasks}, {"top1", figures.top1},        {"mrr", figures.mrr},
               {"f1", figures.f1}};
  if (variants.size() > 1) {
    json.update({{"gained", figures.gained}, {"lost", figures.lost}});
  } else {
    json.erase("variant");
  }
  if (variants[0].corrects) json.update({{"elements", figures.elements}, {"corrections", figures.corrections}});
  if (variants[0].options.method == Method::automatic) {
    json["accept_precision"] = figures.accepted > 0 ? figures.accepted_right / figures.accepted : 1.0;
    json["accept_recall"] = figures.accepted_right;
  }
  return json;
}

void print_results(const Json& results) {
  Row heading;
  for (const auto& column : results[0].items()) heading.emplace_back(column.key());
  std::vector<Row> rows;
  for (const Json& result : results) {
    Row& row = rows.emplace_back();
    for (const Json& cell : result) {
      row.emplace_back(cell.is_string()         ? cell.get<std::string>()
                       : cell.is_number_float() ? fmt::format("{:.3f}", cell.get<double>())
                                                : cell.dump());
    }
  }
  print_table(heading, std::move(rows));
}

Exit run_evaluate(const Arguments& arguments) {
  const Json request = {{"method", arguments.text("--method", "auto")}};
  const auto variants =
      experiment_variants(arguments.text("--experiment", "accuracy"), read_match_options(Field(request)));
  const auto most_splits = static_cast<size_t>(arguments.integer("--splits", 1, 1'000'000, 200));
  Laboratory laboratory(model_options(arguments));
  std::vector<Result> results;
  const auto measure = [&](const Suite& suite) {
    for (const std::string& protocol : arguments.has("--protocol") ? arguments.texts("--protocol") : suite.protocols) {
      ProgressBar bar(suite.name + " " + protocol);
      const auto figures = laboratory.measure(suite, protocol, variants, most_splits, [&](double share) {
        bar.show(share);
        return true;
      });
      for (size_t v = 0; v < variants.size() && figures[v].tasks > 0; ++v)
        results.push_back({suite.name, protocol, variants[v].name, figures[v]});
    }
  };
  if (!arguments.has("SUITE")) measure(suite_of_store(arguments));
  for (const std::string& given : arguments.texts("SUITE")) {
    for (const auto& folder : suite_folders(given)) measure(read_suite(folder));
  }
  if (results.empty()) {
    throw Error(Fault::invalid,
                "There is nothing to measure. It takes confirmed mappings: onto a domain for lsd, and "
                "more than three for the protocol few.");
  }
  std::ranges::copy(means_of(results), std::back_inserter(results));
  Json answer = Json::array();
  for (const Result& result : results) answer.push_back(json_of(result, variants));
  if (!answered_in_json(arguments, answer)) print_results(answer);
  return kDone;
}

}  // namespace

Command evaluate_command() {
  return {"evaluate",
          "Measure a method on suites of tasks, or on a store by leaving each source out",
          {{"SUITE", "", "A suite's folder, or a folder of suites; with none, the store in --data", Option::any},
           {"--method", "NAME", "auto (default), basic, mkb, combination or lsd"},
           {"--protocol", "NAME", "cold, one, few, unseen, warm or sources; by default, all that fit", Option::any},
           {"--experiment", "NAME",
            "accuracy (default), methods, growth, stages, lesions, information, samples or feedback"},
           {"--splits", "N", "Measure at most this many splits of each protocol (default 200)"},
           data_option(),
           encoder_option()},
          {"--data kb", "examples/listings --method lsd --experiment lesions"},
          run_evaluate};
}

}  // namespace mkb::cli
