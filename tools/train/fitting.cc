#include "tools/train/fitting.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "learners/fusion/context.h"
#include "learners/meta.h"
#include "schema/parallel.h"
#include "tools/train/boosting.h"

namespace mkb {
namespace {

const Boosting kFirstPass = {200, 0.1F, 0.25F, 10};
const Boosting kSecondPass = {100, 0.08F, 0.3F, 20};
constexpr float kFirstBias = -4;
constexpr float kClearlyBehind = -0.2F;
constexpr uint64_t kEasyRowsForOne = 8;

// Most wrong pairs are easy. One in kEasyRowsForOne stands for the others.
void add_first_rows(const TrainingCase& one, TrainingRows& rows) {
  const std::vector<float>& direct = one.sheet["all direct lead"].values;
  const std::vector<float>& memory = one.sheet["all memory lead"].values;
  const std::vector<float>& bridges = one.sheet["crossing"].values;
  for (size_t i = 0; i < one.truths.size(); ++i) {
    const bool hard =
        one.truths[i] == 1 || direct[i] > kClearlyBehind / 2 || memory[i] > kClearlyBehind / 2 || bridges[i] > 0.4F;
    if (one.truths[i] < 0 || (!hard && mix(one.input.source->fingerprint, i) % kEasyRowsForOne != 0)) continue;
    rows.add(one.sheet, i, one.truths[i] == 1, one.weight * (hard ? 1 : kEasyRowsForOne), kFirstBias);
  }
}

// One forest without each fold, and last one from all the cases.
template <class AddRows>
std::vector<Forest> fit_by_folds(const std::vector<int>& fold_of_case, const Sheet& form, const Boosting& boosting,
                                 AddRows add_rows) {
  const int fold_count = std::ranges::max(fold_of_case) + 1;
  std::vector<Forest> forests(fold_count + 1);
  parallel_for(forests.size(), [&](size_t fold) {
    TrainingRows rows;
    for (size_t i = 0; i < fold_of_case.size(); ++i) {
      if (fold_of_case[i] != static_cast<int>(fold) || fold_count == 1) add_rows(i, rows);
    }
    forests[fold] = fit_forest(rows, form, boosting);
  });
  return forests;
}

Calibration calibrate(const std::vector<TrainingCase>& cases, const std::vector<std::vector<float>>& log_odds) {
  std::vector<Outcome> outcomes;
  for (size_t i = 0; i < cases.size(); ++i) {
    for (size_t row = 0; row < log_odds[i].size(); ++row) {
      if (cases[i].truths[row] >= 0) outcomes.push_back({log_odds[i][row], cases[i].truths[row] == 1, cases[i].weight});
    }
  }
  return Calibration().updated(outcomes);
}

}  // namespace

Fit fit_model(const std::vector<TrainingCase>& cases, const std::map<std::string, int>& folds) {
  std::vector<int> fold_of_case(cases.size());
  std::ranges::transform(cases, fold_of_case.begin(), [&](const TrainingCase& one) { return folds.at(one.suite); });
  std::vector<Forest> firsts = fit_by_folds(fold_of_case, cases[0].sheet, kFirstPass,
                                            [&](size_t i, TrainingRows& rows) { add_first_rows(cases[i], rows); });
  for (Forest& forest : firsts) forest.bias = kFirstBias;

  Fit fit{.log_odds = std::vector<std::vector<float>>(cases.size())};
  std::vector<std::vector<size_t>> shortlists(cases.size());
  std::vector<Sheet> contexts(cases.size());
  parallel_for(cases.size(), [&](size_t i) {
    fit.log_odds[i] = firsts[fold_of_case[i]].predict(cases[i].sheet);
    shortlists[i] = shortlist(cases[i].sheet, fit.log_odds[i]);
    contexts[i] = with_context(cases[i].sheet, fit.log_odds[i], shortlists[i], cases[i].input);
  });
  const std::vector<Forest> seconds =
      fit_by_folds(fold_of_case, contexts[0], kSecondPass, [&](size_t i, TrainingRows& rows) {
        for (size_t at = 0; at < shortlists[i].size(); ++at) {
          const size_t row = shortlists[i][at];
          const bool hard = cases[i].truths[row] == 1 || fit.log_odds[i][row] > -5;
          if (cases[i].truths[row] < 0 || (!hard && mix(i, row) % kEasyRowsForOne != 0)) continue;
          rows.add(contexts[i], at, cases[i].truths[row] == 1, cases[i].weight * (hard ? 1 : kEasyRowsForOne),
                   fit.log_odds[i][row]);
        }
      });
  parallel_for(cases.size(), [&](size_t i) {
    const std::vector<float> corrections = seconds[fold_of_case[i]].predict(contexts[i]);
    for (size_t at = 0; at < corrections.size(); ++at) fit.log_odds[i][shortlists[i][at]] += corrections[at];
  });
  fit.model = {firsts.back(), seconds.back(), calibrate(cases, fit.log_odds)};
  return fit;
}

std::string fit_report(const std::vector<TrainingCase>& cases, const Fit& fit) {
  using Sums = Eigen::Array<double, 6, 1>;  // tasks, top-1, F1, true pairs, accepted, accepted and right
  std::map<std::string, std::map<std::string, Sums>> table;
  const Calibration& calibration = fit.model.calibration;
  const float gate = calibration.gate(0.97);
  for (size_t i = 0; i < cases.size(); ++i) {
    const TrainingCase& one = cases[i];
    if (one.altered) continue;
    std::map<int, std::pair<float, int>> firsts;
    Sums sums = Sums::Zero();
    double proposed = 0;
    for (size_t row = 0; row < one.truths.size(); ++row) {
      if (one.truths[row] < 0) continue;
      const float p = calibration.probability(fit.log_odds[i][row]);
      auto& first = firsts[one.sheet.pairs[row].source];
      if (p > first.first) first = {p, one.truths[row]};
      proposed += p >= 0.3F ? 1 : 0;
      sums += Sums(0, 0, p >= 0.3F ? one.truths[row] : 0, 0, p >= gate ? 1 : 0, p >= gate ? one.truths[row] : 0);
    }
    for (const auto& [source, first] : firsts) sums[1] += first.second / static_cast<double>(one.matchable);
    sums[0] = 1;
    sums[3] = static_cast<double>(one.true_pairs);
    sums[2] *= 2 / (proposed + sums[3]);
    table[one.protocol].try_emplace(one.suite, Sums::Zero()).first->second += sums;
  }
  std::string report =
      fmt::format("{:22}{:10}{:>7}{:>7}{:>10}{:>10}\n", "suite", "protocol", "top1", "f1", "accepted", "precision");
  for (const auto& [protocol, suites] : table) {
    const auto add_line = [&, &protocol = protocol](const std::string& suite, const Eigen::Array4d& figures) {
      report += fmt::format("{:22}{:10}{:7.3f}{:7.3f}{:10.3f}{:10.3f}\n", suite, protocol, figures[0], figures[1],
                            figures[2], figures[2] > 0 ? figures[3] / figures[2] : 1);
    };
    Eigen::Array4d mean = Eigen::Array4d::Zero();
    for (const auto& [suite, sums] : suites) {
      const Eigen::Array4d figures(sums[1] / sums[0], sums[2] / sums[0], sums[4] / sums[3], sums[5] / sums[3]);
      add_line(suite, figures);
      mean += figures / static_cast<double>(suites.size());
    }
    add_line("MEAN", mean);
  }
  return report + fmt::format("The gate is at {:.3f}.\n", gate);
}

}  // namespace mkb
