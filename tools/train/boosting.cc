#include "tools/train/boosting.h"

#include <fmt/format.h>
#include <xgboost/c_api.h>

#include <memory>
#include <nlohmann/json.hpp>

namespace mkb {
namespace {

using Handle = std::unique_ptr<void, int (*)(void*)>;

void check(int status) {
  if (status != 0) throw std::runtime_error(XGBGetLastError());
}

// Copies one of XGBoost's trees into a complete one, and returns the node's weight. An early leaf is repeated below.
float copy_node(const nlohmann::json& tree, size_t from, size_t to, Forest::Node* nodes) {
  const int left = tree["left_children"][from];
  Forest::Node& node = nodes[to];
  if (left < 0) {
    node.value = tree["split_conditions"][from];
    if (to < Forest::kNodes / 2) {
      for (const size_t child : {2 * to + 1, 2 * to + 2}) copy_node(tree, from, child, nodes);
    }
    return tree["sum_hessian"][from];
  }
  node.input = 2 * tree["split_indices"][from].get<uint32_t>() + (tree["default_left"][from] == 0 ? 1 : 0);
  node.threshold = tree["split_conditions"][from];
  const float left_weight = copy_node(tree, left, 2 * to + 1, nodes);
  const float right_weight = copy_node(tree, tree["right_children"][from], 2 * to + 2, nodes);
  node.value =
      (left_weight * nodes[2 * to + 1].value + right_weight * nodes[2 * to + 2].value) / (left_weight + right_weight);
  return left_weight + right_weight;
}

}  // namespace

void TrainingRows::add(const Sheet& sheet, size_t row, bool right, float weight, float margin) {
  for (const Signal& signal : sheet.signals) inputs.push_back(signal.values[row]);
  labels.push_back(right ? 1 : 0);
  weights.push_back(weight);
  margins.push_back(margin);
}

Forest fit_forest(const TrainingRows& rows, const Sheet& form, const Boosting& boosting) {
  void* made = nullptr;
  check(XGDMatrixCreateFromMat_omp(rows.inputs.data(), rows.labels.size(), form.signals.size(), kAbstain, &made, 1));
  const Handle matrix(made, XGDMatrixFree);
  for (const auto& [name, values] :
       {std::pair("label", &rows.labels), {"weight", &rows.weights}, {"base_margin", &rows.margins}}) {
    check(XGDMatrixSetFloatInfo(matrix.get(), name, values->data(), values->size()));
  }
  void* booster_made = nullptr;
  check(XGBoosterCreate(&made, 1, &booster_made));
  const Handle booster(booster_made, XGBoosterFree);

  std::vector<int> trends;
  trends.reserve(form.signals.size());
  for (const Signal& signal : form.signals) trends.push_back(signal.trend);
  const std::vector<std::pair<const char*, std::string>> parameters = {
      {"objective", "binary:logistic"},
      {"tree_method", "hist"},
      {"max_bin", "64"},
      {"max_depth", fmt::to_string(Forest::kDepth)},
      {"eta", fmt::to_string(boosting.rate)},
      {"colsample_bytree", fmt::to_string(boosting.signal_share)},
      {"min_child_weight", fmt::to_string(boosting.least_weight)},
      {"lambda", "20"},
      {"monotone_constraints", fmt::format("({})", fmt::join(trends, ","))},
      {"nthread", "1"},  // sums in one order
      {"seed", "1"},
      {"seed_per_iteration", "true"}};
  for (const auto& [name, value] : parameters) check(XGBoosterSetParam(booster.get(), name, value.c_str()));
  for (int round = 0; round < boosting.trees; ++round)
    check(XGBoosterUpdateOneIter(booster.get(), round, matrix.get()));

  bst_ulong size = 0;
  const char* text = nullptr;
  check(XGBoosterSaveModelToBuffer(booster.get(), R"({"format": "json"})", &size, &text));
  const auto model = nlohmann::json::parse(text, text + size);
  Forest forest{.signature = form.signature()};
  for (const auto& tree : model["learner"]["gradient_booster"]["model"]["trees"]) {
    forest.nodes.resize(forest.nodes.size() + Forest::kNodes);
    copy_node(tree, 0, 0, &forest.nodes[forest.nodes.size() - Forest::kNodes]);
  }
  return forest;
}

}  // namespace mkb
