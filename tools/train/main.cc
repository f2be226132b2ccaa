// mkb-train: fits the fusion model to a folder of suites.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <fstream>

#include "schema/error.h"
#include "tools/train/fitting.h"

namespace mkb {
namespace {

struct TrainOptions {
  std::filesystem::path suites, output, encoder, held_out_models;
  std::vector<std::string> hold_out;
  int folds = 4;
};

// Suites are relatives if they share their schemas, or if their names start with the same word.
std::vector<std::vector<std::string>> families_of(const std::vector<Suite>& suites) {
  std::vector<std::vector<const Suite*>> families;
  for (const Suite& suite : suites) {
    const auto related = [&](const Suite* other) {
      return other->schema_folder == suite.schema_folder ||
             other->name.substr(0, other->name.find('-')) == suite.name.substr(0, suite.name.find('-'));
    };
    std::vector<const Suite*> joined = {&suite};
    std::erase_if(families, [&](const auto& family) {
      if (std::ranges::none_of(family, related)) return false;
      joined.insert(joined.end(), family.begin(), family.end());
      return true;
    });
    families.push_back(std::move(joined));
  }
  std::vector<std::vector<std::string>> names(families.size());
  for (size_t i = 0; i < families.size(); ++i) {
    for (const Suite* suite : families[i]) names[i].push_back(suite->name);
  }
  return names;
}

// Deals the families out in turn, the largest first.
std::map<std::string, int> deal_folds(std::vector<std::vector<std::string>> families, int count) {
  std::ranges::stable_sort(families, std::greater(), &std::vector<std::string>::size);
  std::map<std::string, int> folds;
  std::vector<size_t> sizes(count);
  for (const auto& family : families) {
    const auto smallest = std::ranges::min_element(sizes);
    *smallest += family.size();
    for (const std::string& name : family) folds[name] = static_cast<int>(smallest - sizes.begin());
  }
  return folds;
}

void write_model(const FusionModel& model, const std::filesystem::path& file) {
  if (!(std::ofstream(file, std::ios::binary) << model.bytes() << std::flush)) {
    throw Error(Fault::invalid, fmt::format("{} cannot be written. Check that its folder exists.", file.string()));
  }
}

void train(const TrainOptions& options) {
  const auto encoder = options.encoder.empty() ? nullptr : std::make_unique<const Encoder>(options.encoder);
  std::vector<Suite> suites;
  for (const auto& folder : suite_folders(options.suites)) suites.push_back(read_suite(folder));
  auto families = families_of(suites);
  for (const std::string& name : options.hold_out) {
    if (std::ranges::count(suites, name, &Suite::name) == 0)
      throw Error(Fault::invalid, fmt::format("There is no suite \"{}\" to hold out.", name));
    std::erase_if(families, [&](const auto& family) { return std::ranges::count(family, name) > 0; });
  }
  const std::map<std::string, int> folds = deal_folds(families, options.folds);
  std::vector<TrainingCase> cases;
  for (const Suite& suite : suites) {
    if (folds.contains(suite.name)) std::ranges::move(collect_cases(suite, encoder.get()), std::back_inserter(cases));
  }
  if (cases.empty()) throw Error(Fault::invalid, "No task is left to train on. Hold fewer suites out.");
  const Fit fit = fit_model(cases, folds);
  write_model(fit.model, options.output);
  fmt::print("{}", fit_report(cases, fit));

  for (int fold = 0; !options.held_out_models.empty() && families.size() > 1 && fold < options.folds; ++fold) {
    auto rest = families;
    if (std::erase_if(rest, [&](const auto& family) { return folds.at(family[0]) == fold; }) == 0) continue;
    std::vector<TrainingCase> seen;
    std::ranges::copy_if(cases, std::back_inserter(seen),
                         [&](const TrainingCase& one) { return folds.at(one.suite) != fold; });
    const FusionModel model = fit_model(seen, deal_folds(rest, std::clamp(options.folds - 1, 2, 5))).model;
    std::filesystem::create_directories(options.held_out_models);
    for (const auto& [name, own] : folds) {
      if (own == fold) write_model(model, options.held_out_models / (name + ".bin"));
    }
  }
}

}  // namespace
}  // namespace mkb

int main(int argc, char** argv) try {
  mkb::TrainOptions options;
  CLI::App app("Fits mkb's fusion model. The same suites always give the same model.");
  app.add_option("SUITES", options.suites, "A folder of suites")->required();
  app.add_option("--output", options.output, "The model's file, for MKB_FUSION_MODEL")->required();
  app.add_option("--encoder", options.encoder, "The sentence encoder's folder");
  app.add_option("--hold-out", options.hold_out, "Suites to leave out, with their relatives");
  app.add_option("--folds", options.folds, "Of the suites, for cross-validation")
      ->check(CLI::Range(2, 20))
      ->capture_default_str();
  app.add_option("--held-out-models", options.held_out_models,
                 "A folder for SUITE.bin: a model that saw neither that suite nor its relatives");
  CLI11_PARSE(app, argc, argv);
  mkb::train(options);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "mkb-train: %s\n", error.what());
  return 1;
}
