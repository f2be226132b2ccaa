#include "learners/fusion/adaptation.h"

#include <algorithm>

#include "learners/fusion/logistic.h"
#include "schema/parallel.h"

namespace mkb {
namespace {

constexpr float kWeightRidge = 30;
constexpr float kSlopeRidge = 60;
constexpr float kShiftRidge = 4;
constexpr float kHopeless = -7;  // wrong pairs with lower log-odds teach nothing
constexpr size_t kMostFolds = 4;

struct Lessons {
  LogisticProblem problem;
  Eigen::ArrayXi trials;  // of each row
};

// The inputs are the last pass's signals, then the log-odds and a constant.
Lessons lessons_in(const Calibration& shipped, std::span<const Trial> trials) {
  std::vector<std::pair<int, size_t>> rows;
  for (int trial = 0; trial < std::ssize(trials); ++trial) {
    const auto& [fusion, truths] = trials[trial];
    for (size_t place = 0; place < fusion.shortlist().size(); ++place) {
      const size_t pair = fusion.shortlist()[place];
      if (truths[pair] == 1 || (truths[pair] == 0 && fusion.raw_log_odds()[pair] > kHopeless))
        rows.emplace_back(trial, place);
    }
  }
  const auto signals = static_cast<Eigen::Index>(trials[0].fusion.context().signals.size());
  Lessons lessons{{std::ssize(rows), signals + 2, kWeightRidge}, Eigen::ArrayXi(rows.size())};
  LogisticProblem& problem = lessons.problem;
  const Pass& pass = trials[0].fusion.last_pass();
  for (Eigen::Index row = 0; const auto& [trial, place] : rows) {
    const auto& [fusion, truths] = trials[trial];
    const size_t pair = fusion.shortlist()[place];
    for (Eigen::Index i = 0; i < signals; ++i) {
      problem.inputs(row, i) = pass.effects[i].standardised(fusion.context().signals[i].values[place]);
    }
    problem.inputs.row(row).tail(2) << fusion.raw_log_odds()[pair], 1;
    problem.offsets[row] = shipped.scaled(fusion.raw_log_odds()[pair]);
    problem.labels[row] = truths[pair];
    lessons.trials[row++] = trial;
  }
  // Each signal keeps some of its weight, so that none comes to push the wrong way.
  problem.least[signals] = -0.3F * shipped.slope;
  for (Eigen::Index i = 0; i < signals; ++i) {
    const Trend trend = trials[0].fusion.context().signals[i].trend;
    if (trend != kFree)
      (trend == kRises ? problem.least : problem.most)[i] = -0.6F * shipped.slope * pass.effects[i].least_weight();
  }

  problem.ridge.tail(2) << kSlopeRidge, kShiftRidge;
  return lessons;
}

Calibration with_weights(Calibration calibration, const Eigen::VectorXf& weights) {
  calibration.weights.assign(weights.begin(), weights.end() - 2);
  calibration.slope += weights.tail(2)[0];
  calibration.shift += weights.tail(2)[1];
  return calibration;
}

}  // namespace

Trial::Trial(Fusion opinion, const Link& answer) : fusion(std::move(opinion)) {
  for (const Pair pair : fusion.pairs()) {
    const bool decided = std::ranges::binary_search(answer.pairs, pair.source, {}, &Pair::source) ||
                         std::ranges::binary_search(answer.unmatched, pair.source) ||
                         std::ranges::binary_search(answer.rejected, pair);
    truths.push_back(
        static_cast<int8_t>(decided ? static_cast<int>(std::ranges::binary_search(answer.pairs, pair)) : -1));
  }
}

Calibration adapt(const Calibration& shipped, float shipped_pairs, std::span<const Trial> trials) {
  const Lessons lessons = lessons_in(shipped, trials);
  const LogisticProblem& problem = lessons.problem;
  const Eigen::VectorXf all = problem.minimise(Eigen::ArrayXf::Ones(lessons.trials.size()), problem.start(), 5);
  std::vector<Calibration> folds(std::min(kMostFolds, trials.size()));
  parallel_for(folds.size(), [&](size_t fold) {
    const Eigen::ArrayXf say =
        lessons.trials.unaryExpr([&](int trial) { return trial % folds.size() == fold ? 0.0F : 1.0F; });
    folds[fold] = with_weights(shipped, problem.minimise(say, all, 3));
  });
  Calibration adapted = with_weights(shipped, all);
  adapted.record = shipped.record.thinned(shipped_pairs);
  for (size_t i = 0; i < trials.size(); ++i) {
    const auto& [fusion, truths] = trials[i];
    const std::vector<float> sureness = fusion.sureness(fusion.log_odds(folds[i % folds.size()]));
    for (size_t pair = 0; pair < truths.size(); ++pair) {
      if (truths[pair] >= 0) adapted.record.add({sureness[pair], truths[pair] == 1});
    }
  }
  return adapted;
}

}  // namespace mkb
