#include "tools/train/regression.h"

#include <cmath>
#include <map>

#include "schema/parallel.h"

namespace mkb {
namespace {

constexpr float kRidge = 150;
constexpr float kBiasInput = 10;  // so that the penalty hardly holds the bias
constexpr float kCurvatureRows = 6000;
constexpr float kUnbounded = std::numeric_limits<float>::infinity();

// What is known for sure, but is too rare in the suites to be learnt from them: the least log-odds for a unit.
const std::map<std::string, float> kLeastEffects = {{"names opposed", 0.8F},
                                                    {"numbers", 0.8F},
                                                    {"required kind", 1.5F},
                                                    {"same letters", 0.5F},
                                                    {"likeness to rejected", 2.5F}};

using Design = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

struct Problem {
  Pass pass;
  std::vector<size_t> absences;  // the signals that stand for all those that are absent in the same rows
  Design inputs;
  Eigen::ArrayXf labels, least, most;

  explicit Problem(const std::vector<TrainingRow>& rows);
  void standardise(const std::vector<TrainingRow>& rows);
  Pass with(const Eigen::VectorXf& weights) const;
};

void Problem::standardise(const std::vector<TrainingRow>& rows) {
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

Problem::Problem(const std::vector<TrainingRow>& rows)
    : pass{.signature = rows[0].sheet->signature()}, labels(rows.size()) {
  standardise(rows);
  inputs.resize(std::ssize(rows), 2 * (std::ssize(pass.effects) + std::ssize(absences) + 1));
  const Sheet* last = nullptr;
  float trust = 0;
  for (Eigen::Index at = 0; at < inputs.rows(); ++at) {
    const auto& [sheet, row, right, weight, fold] = rows[at];
    if (std::exchange(last, sheet) != sheet) trust = trust_in_history(*sheet);
    labels[at] = right ? 1 : 0;
    float* next = inputs.row(at).data();
    const auto add = [&](float value, float shift) {
      *next++ = value;
      *next++ = value * shift;
    };
    for (size_t i = 0; i < pass.effects.size(); ++i) {
      const Signal& signal = sheet->signals[i];
      add(std::isnan(signal.values[row]) ? 0 : pass.effects[i].standardised(signal.values[row]),
          shift_of(signal, trust));
    }
    for (const size_t i : absences) add(std::isnan(sheet->signals[i].values[row]) ? 1 : 0, trust);
    add(kBiasInput, trust / kBiasInput);
  }
  least = Eigen::ArrayXf::Constant(inputs.cols(), -kUnbounded);
  most = -least;
  for (Eigen::Index i = 0; i < std::ssize(pass.effects); ++i) {
    const Signal& signal = rows[0].sheet->signals[i];
    if (signal.trend == kFree) continue;
    const float floor = kLeastEffects.contains(signal.name) ? kLeastEffects.at(signal.name) / pass.effects[i].scale : 0;
    Eigen::ArrayXf& bounds = signal.trend == kRises ? least : most;
    bounds[2 * i] = static_cast<float>(signal.trend) * floor;
    bounds[2 * i + 1] = 0;
  }
}

Pass Problem::with(const Eigen::VectorXf& weights) const {
  Pass fitted = pass;
  const float* next = weights.data();
  for (Pass::Effect& effect : fitted.effects) {
    effect.weight = *next++;
    effect.shifting_weight = *next++;
  }
  for (const size_t i : absences) {
    fitted.effects[i].absence = *next++;
    fitted.effects[i].shifting_absence = *next++;
  }
  fitted.bias = kBiasInput * next[0];
  fitted.shifting_bias = next[1];
  return fitted;
}

// From rows taken at even steps of their curvature, which is close enough to steer by and many times quicker.
Eigen::MatrixXf sampled_curvature(const Design& inputs, const Eigen::ArrayXf& curvatures) {
  const float step = curvatures.sum() / kCurvatureRows;
  Eigen::MatrixXf sample = Eigen::MatrixXf::Zero(inputs.cols(), static_cast<Eigen::Index>(kCurvatureRows));
  float owed = 0;
  for (Eigen::Index row = 0, taken = 0; row < inputs.rows() && taken < sample.cols(); ++row) {
    owed += curvatures[row];
    if (owed >= step) sample.col(taken++) = inputs.row(row) * std::sqrt(std::exchange(owed, 0));
  }
  Eigen::MatrixXf curvature = kRidge * Eigen::MatrixXf::Identity(inputs.cols(), inputs.cols());
  return curvature.selfadjointView<Eigen::Lower>().rankUpdate(sample);
}

// Newton's method. Each step is found within the bounds by coordinate descent, and halved until it helps.
Eigen::VectorXf minimise(const Problem& problem, const Eigen::ArrayXf& say, Eigen::VectorXf weights, int steps) {
  const auto loss = [&](const Eigen::ArrayXf& odds, const Eigen::VectorXf& at) {
    const Eigen::ArrayXf each = odds.max(0) + (1 + (-odds.abs()).exp()).log() - problem.labels * odds;
    return (say * each).cast<double>().sum() + kRidge * at.squaredNorm() / 2;
  };
  Eigen::ArrayXf odds = problem.inputs * weights;
  for (int step = 0; step < steps; ++step) {
    const Eigen::ArrayXf p = odds.logistic();
    Eigen::VectorXf slope = problem.inputs.transpose() * (say * (p - problem.labels)).matrix() + kRidge * weights;
    const Eigen::MatrixXf curvature = sampled_curvature(problem.inputs, say * p * (1 - p));
    Eigen::VectorXf move = Eigen::VectorXf::Zero(weights.size());
    for (int sweep = 0; sweep < 400; ++sweep) {
      for (Eigen::Index i = 0; i < move.size(); ++i) {
        const float now = weights[i] + move[i];
        const float change = std::clamp(now - slope[i] / curvature(i, i), problem.least[i], problem.most[i]) - now;
        move[i] += change;
        if (change != 0) slope += change * curvature.col(i);
      }
    }
    Eigen::ArrayXf odds_move = problem.inputs * move;
    const double before = loss(odds, weights);
    for (int halved = 0; halved < 10 && loss(odds + odds_move, weights + move) > before; ++halved) {
      move /= 2;
      odds_move /= 2;
    }
    weights += move;
    odds += odds_move;
  }
  return weights;
}

}  // namespace

std::vector<Pass> fit_passes(const std::vector<TrainingRow>& rows, int fold_count) {
  const Problem problem(rows);
  const auto say_without = [&](int fold) {
    Eigen::ArrayXf say(rows.size());
    for (Eigen::Index i = 0; i < say.size(); ++i) say[i] = rows[i].fold == fold && fold_count > 1 ? 0 : rows[i].weight;
    return say;
  };
  const Eigen::VectorXf start = Eigen::ArrayXf::Zero(problem.inputs.cols()).max(problem.least).min(problem.most);
  const Eigen::VectorXf all = minimise(problem, say_without(-1), start, 12);
  std::vector<Pass> passes(fold_count + 1, problem.with(all));
  parallel_for(fold_count, [&](size_t fold) {
    passes[fold] = problem.with(minimise(problem, say_without(static_cast<int>(fold)), all, 5));
  });
  return passes;
}

}  // namespace mkb
