#include "tools/train/regression.h"

#include <cmath>
#include <map>

#include "learners/fusion/logistic.h"
#include "schema/parallel.h"

namespace mkb {
namespace {

constexpr float kRidge = 60;
// Of the log-odds past which a pair is likely, a later pass takes back no more than this share. With more, further
// evidence could make a pair less likely.
constexpr float kMostSurplusTaken = 0.6F;
// Its value; that times its shift; its part below the mean; and its part above.
constexpr int kSignalInputs = 4;
constexpr float kBiasInput = 10;  // so that the penalty hardly holds the bias

// What is known for sure, but is too rare in the suites to be learnt from them: the least log-odds for a unit.
const std::map<std::string, float> kLeastEffects = {
    {"opposites", 4.5F}, {"wrong kind", 4.5F},    {"strays", 2.5F},       {"names opposed", 0.5F},
    {"numbers", 0.4F},   {"required kind", 1.0F}, {"same letters", 0.5F}, {"likeness to rejected", 2.5F}};

struct Layout {
  Pass pass;
  std::vector<size_t> absences;  // the signals that stand for all those that are absent in the same rows

  explicit Layout(const std::vector<TrainingRow>& rows);
  LogisticProblem problem(const std::vector<TrainingRow>& rows) const;
  Pass with(const Eigen::VectorXf& weights) const;
};

Layout::Layout(const std::vector<TrainingRow>& rows) : pass{.signature = rows[0].sheet->signature()} {
  std::map<uint64_t, size_t> patterns;
  for (size_t i = 0; i < rows[0].sheet->signals.size(); ++i) {
    Eigen::Array3d moments = Eigen::Array3d::Zero();
    uint64_t pattern = 0;
    for (size_t at = 0; at < rows.size(); ++at) {
      const double value = rows[at].sheet->signals[i].values[rows[at].row];
      if (std::isnan(value)) {
        pattern = mix(pattern, at);
      } else {
        moments += Eigen::Array3d(1, value, value * value);
      }
    }
    moments /= std::max(moments[0], 1.0);
    // A rare signal's spread is tiny, and must not push its values past where they are clamped.
    const double spread = std::max(std::sqrt(std::max(0.0, moments[2] - moments[1] * moments[1])),
                                   kLeastEffects.contains(rows[0].sheet->signals[i].name) ? 0.3 : 0.05);
    pass.effects.push_back({static_cast<float>(moments[1]), static_cast<float>(1 / spread)});
    if (pattern != 0 && patterns.emplace(pattern, i).second) absences.push_back(i);
  }
}

LogisticProblem Layout::problem(const std::vector<TrainingRow>& rows) const {
  LogisticProblem problem(std::ssize(rows), kSignalInputs * std::ssize(pass.effects) + 2 * (std::ssize(absences) + 1),
                          kRidge);

  const auto relevance = &(*rows[0].sheet)["relevance"] - rows[0].sheet->signals.data();
  for (Eigen::Index at = 0; at < problem.inputs.rows(); ++at) {
    const auto& [sheet, row, right, weight, fold] = rows[at];
    const float trust = trust_in_history(sheet->signals[relevance].values[row]);
    problem.labels[at] = right ? 1 : 0;
    float* next = problem.inputs.row(at).data();
    const auto add = [&](float value, float shift) {
      *next++ = value;
      *next++ = value * shift;
    };
    for (size_t i = 0; i < pass.effects.size(); ++i) {
      const Signal& signal = sheet->signals[i];
      const float value = pass.effects[i].standardised(signal.values[row]);
      add(value, shift_of(signal, trust));
      *next++ = std::min(value, 0.0F);
      *next++ = std::max(value, 0.0F);
    }
    for (const size_t i : absences) add(std::isnan(sheet->signals[i].values[row]) ? 1 : 0, trust);
    add(kBiasInput, trust / kBiasInput);
  }

  for (Eigen::Index i = 0; i < std::ssize(pass.effects); ++i) {
    const Signal& signal = rows[0].sheet->signals[i];
    if (signal.trend == kFree) continue;
    const float floor = kLeastEffects.contains(signal.name) ? kLeastEffects.at(signal.name) / pass.effects[i].scale : 0;
    Eigen::ArrayXf& bounds = signal.trend == kRises ? problem.least : problem.most;
    bounds.segment<kSignalInputs>(kSignalInputs * i) << static_cast<float>(signal.trend) * floor, 0, 0, 0;
    if (signal.name == "surplus")
      problem.least.segment<kSignalInputs>(kSignalInputs * i) << -kMostSurplusTaken / pass.effects[i].scale, 0, 0, 0;
  }
  return problem;
}

Pass Layout::with(const Eigen::VectorXf& weights) const {
  Pass fitted = pass;
  const float* next = weights.data();
  for (Pass::Effect& effect : fitted.effects) {
    effect.weight = next[0] + next[2];
    effect.shifting_weight = next[1];
    effect.bend = next[3] - next[2];
    next += kSignalInputs;
  }
  for (const size_t i : absences) {
    fitted.effects[i].absence = *next++;
    fitted.effects[i].shifting_absence = *next++;
  }
  fitted.bias = kBiasInput * next[0];
  fitted.shifting_bias = next[1];
  return fitted;
}

}  // namespace

std::vector<Pass> fit_passes(const std::vector<TrainingRow>& rows, int fold_count) {
  const Layout layout(rows);
  const LogisticProblem problem = layout.problem(rows);
  const auto say_without = [&](int fold) {
    Eigen::ArrayXf say(rows.size());
    for (Eigen::Index i = 0; i < say.size(); ++i) say[i] = rows[i].fold == fold && fold_count > 1 ? 0 : rows[i].weight;
    return say;
  };
  const Eigen::VectorXf all = problem.minimise(say_without(-1), problem.start(), 12);
  std::vector<Pass> passes(fold_count + 1, layout.with(all));
  parallel_for(fold_count, [&](size_t fold) {
    passes[fold] = layout.with(problem.minimise(say_without(static_cast<int>(fold)), all, 5));
  });
  return passes;
}

}  // namespace mkb
