#include "tools/train/fitting.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "learners/fusion/context.h"
#include "learners/fusion/logistic.h"
#include "learners/meta.h"
#include "schema/parallel.h"
#include "tools/train/regression.h"

namespace mkb {
namespace {

constexpr int kPasses = 2;
// A user's domain may be harder than the mean of these, so the gate counts each error as more than one.
constexpr float kErrorMargin = 1.1F;
constexpr uint64_t kEasyRowsForOne = 8;

// Most wrong pairs are easy. One in kEasyRowsForOne stands for the others.
void add_row(const TrainingCase& one, const Sheet& sheet, size_t row, int truth, bool hard, int fold,
             std::vector<TrainingRow>& rows) {
  hard = hard || truth == 1;
  if (truth < 0 || (!hard && mix(one.input.source->fingerprint, row) % kEasyRowsForOne != 0)) return;
  rows.push_back({&sheet, row, truth == 1, one.weight * (hard ? 1.0F : float{kEasyRowsForOne}), fold});
}

void add_first_rows(const TrainingCase& one, int fold, std::vector<TrainingRow>& rows) {
  const std::vector<float>& direct = one.sheet["all direct lead"].values;
  const std::vector<float>& memory = one.sheet["all memory lead"].values;
  const std::vector<float>& bridges = one.sheet["crossing"].values;
  for (size_t i = 0; i < one.truths.size(); ++i) {
    add_row(one, one.sheet, i, one.truths[i], direct[i] > -0.04F || memory[i] > -0.04F || bridges[i] > 0.5F, fold,
            rows);
  }
}

std::vector<float> calibrated(const Calibration& calibration, std::vector<float> log_odds) {
  for (float& odds : log_odds) odds = calibration.scaled(odds);
  return log_odds;
}

// Where there are few cases of a stage, its slope stays near 1 and its gate stays shut.
Calibration calibrate(const std::vector<TrainingCase>& cases, const std::vector<std::vector<float>>& log_odds,
                      size_t stage) {
  std::vector<size_t> own;
  std::vector<std::array<float, 3>> rows;
  for (size_t i = 0; i < cases.size(); ++i) {
    if (FusionModel::stage_of(cases[i].input.history) != stage) continue;
    own.push_back(i);
    for (size_t row = 0; row < log_odds[i].size(); ++row) {
      if (cases[i].truths[row] >= 0)
        rows.push_back({log_odds[i][row], static_cast<float>(cases[i].truths[row]), cases[i].weight});
    }
  }
  LogisticProblem problem(std::ssize(rows), 2, 10);
  Eigen::ArrayXf say(rows.size());
  for (Eigen::Index row = 0; const auto& [odds, truth, weight] : rows) {
    problem.inputs.row(row) << odds, 1;
    std::tie(problem.offsets[row], problem.labels[row], say[row]) = std::tie(odds, truth, weight);
    ++row;
  }
  const Eigen::VectorXf change = problem.minimise(say, problem.start(), 6);
  Calibration calibration{1 + change[0], change[1]};
  for (const size_t i : own) {
    const std::vector<float> sureness = sureness_of(cases[i].sheet, calibrated(calibration, log_odds[i]));
    for (size_t row = 0; row < sureness.size(); ++row) {
      const bool right = cases[i].truths[row] == 1;
      if (cases[i].truths[row] >= 0)
        calibration.record.add({sureness[row], right, cases[i].weight * (right ? 1 : kErrorMargin)});
    }
  }
  return calibration;
}

}  // namespace

Fit fit_model(const std::vector<TrainingCase>& cases, const std::map<std::string, int>& folds) {
  std::vector<int> fold_of_case(cases.size());
  std::ranges::transform(cases, fold_of_case.begin(), [&](const TrainingCase& one) { return folds.at(one.suite); });
  const int fold_count = std::ranges::max(fold_of_case) + 1;
  std::vector<TrainingRow> rows;
  for (size_t i = 0; i < cases.size(); ++i) add_first_rows(cases[i], fold_of_case[i], rows);
  std::vector<Pass> passes = fit_passes(rows, fold_count);
  Fit fit{{{passes.back()}}, std::vector<std::vector<float>>(cases.size())};
  parallel_for(cases.size(), [&](size_t i) { fit.log_odds[i] = passes[fold_of_case[i]].predict(cases[i].sheet); });

  std::vector<std::vector<size_t>> shortlists(cases.size());
  std::vector<Sheet> contexts(cases.size());
  for (int pass = 1; pass < kPasses; ++pass) {
    parallel_for(cases.size(), [&](size_t i) {
      shortlists[i] = shortlist_of(cases[i].sheet, fit.log_odds[i]);
      contexts[i] = with_context(cases[i].sheet, fit.log_odds[i], shortlists[i], cases[i].input);
    });
    rows.clear();
    for (size_t i = 0; i < cases.size(); ++i) {
      for (size_t at = 0; const size_t row : shortlists[i]) {
        add_row(cases[i], contexts[i], at++, cases[i].truths[row], fit.log_odds[i][row] > -4, fold_of_case[i], rows);
      }
    }
    passes = fit_passes(rows, fold_count);
    fit.model.passes.push_back(passes.back());
    parallel_for(cases.size(), [&](size_t i) {
      revise(cases[i].sheet, fit.log_odds[i], shortlists[i], passes[fold_of_case[i]].predict(contexts[i]));
    });
  }
  for (size_t stage = 0; Calibration & calibration : fit.model.calibrations)
    calibration = calibrate(cases, fit.log_odds, stage++);
  return fit;
}

std::string fit_report(const std::vector<TrainingCase>& cases, const Fit& fit) {
  using Sums = Eigen::Array<double, 6, 1>;  // tasks, top-1, F1, true pairs, accepted, accepted and right
  std::map<std::string, std::map<std::string, Sums>> table;

  for (size_t i = 0; i < cases.size(); ++i) {
    const TrainingCase& one = cases[i];
    if (one.altered) continue;
    const Calibration& calibration = fit.model.calibration(one.input.history);
    const float gate = calibration.record.gate(0.97);
    const std::vector<float> log_odds = calibrated(calibration, fit.log_odds[i]);
    const std::vector<float> sureness = sureness_of(one.sheet, log_odds);
    std::map<int, std::pair<float, int>> firsts;
    Sums sums = Sums::Zero();
    double proposed = 0;
    for (size_t row = 0; row < one.truths.size(); ++row) {
      if (one.truths[row] < 0) continue;
      const float p = sigmoid(log_odds[row]);
      auto& first = firsts[one.sheet.pairs[row].source];
      if (p > first.first) first = {p, one.truths[row]};
      proposed += p >= 0.3F ? 1 : 0;
      sums += Sums(0, 0, p >= 0.3F ? one.truths[row] : 0, 0, sureness[row] >= gate ? 1 : 0,
                   sureness[row] >= gate ? one.truths[row] : 0);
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
  return report;
}

}  // namespace mkb
