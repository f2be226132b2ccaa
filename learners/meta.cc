#include "learners/meta.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <ranges>

namespace mkb {
namespace {

constexpr double kLessonUnit = 1 << 20;
constexpr float kMetaGain = 0.55F;
constexpr float kMetaBias = -3.5F;
constexpr float kRejectionWeight = 3;
constexpr size_t kLessonCells = 200'000;  // scores held at once
constexpr size_t kMostNegatives = 800;    // of two large schemas, this many elements stand for all

using Curvature = Eigen::Matrix<float, kMetaInputs, kMetaInputs>;

float all_learners_weight() { return usual_meta_weights().head<kXmlLearner>().sum(); }

Lesson rounded(const MetaVector& gradient, const Curvature& curvature) {
  Lesson lesson;
  for (int row = 0, i = 0; row < gradient.size(); ++row) {
    lesson.gradient[row] = std::llround(gradient[row] * kLessonUnit);
    for (int column = 0; column <= row; ++column) {
      lesson.curvature[i++] = std::llround(curvature(row, column) * kLessonUnit);
    }
  }
  return lesson;
}

}  // namespace

const MetaVector& usual_meta_weights() {
  static const MetaVector kWeights = [] {
    MetaVector weights;
    for (int i = 0; i < kXmlLearner; ++i) weights[i] = kMetaGain * learners()[i].weight;
    weights[kXmlLearner] = kMetaBias;
    return weights;
  }();
  return kWeights;
}

void Lesson::add(const Lesson& other, int sign) {
  for (size_t i = 0; i < gradient.size(); ++i) gradient[i] += sign * other.gradient[i];
  for (size_t i = 0; i < curvature.size(); ++i) curvature[i] += sign * other.curvature[i];
}

MetaVector Lesson::weights(const MetaVector& prior, float shrinkage) const {
  MetaVector pull = shrinkage * (prior - usual_meta_weights());
  Curvature stiffness = shrinkage * Curvature::Identity();
  for (int row = 0, i = 0; row < pull.size(); ++row) {
    pull[row] += static_cast<float>(static_cast<double>(gradient[row]) / kLessonUnit);
    for (int column = 0; column <= row; ++column) {
      stiffness(row, column) += static_cast<float>(static_cast<double>(curvature[i++]) / kLessonUnit);
    }
  }
  MetaVector weights = usual_meta_weights() + stiffness.ldlt().solve(pull);
  weights.head<kXmlLearner>() = weights.head<kXmlLearner>().cwiseMax(0);  // likeness never speaks against a match
  return weights;
}

MetaVector meta_inputs(const Predictions& predictions, Eigen::Index query, Eigen::Index label) {
  const MetaVector& usual = usual_meta_weights();
  MetaVector inputs = MetaVector::Zero();
  float answered = 1e-6F;
  for (int i = 0; i < kXmlLearner; ++i) {
    const float score = predictions[i].classes(query, label);
    if (std::isnan(score)) continue;
    inputs[i] = score;
    answered += usual[i];
  }
  inputs *= all_learners_weight() / answered;
  inputs[kXmlLearner] = 1;
  return inputs;
}

Scores beliefs(const MetaVector& weights, const Predictions& predictions) {
  Scores sum = Scores::Zero(predictions[0].classes.rows(), predictions[0].classes.cols());
  Eigen::ArrayXf answered(sum.rows());
  const float all = all_learners_weight();
  for (Eigen::Index label = 0; label < sum.cols(); ++label) {
    answered = 1e-6F;
    for (int i = 0; i < kXmlLearner; ++i) {
      const float* scores = predictions[i].classes.col(label).data();
      const float weight = weights[i];
      const float usual = usual_meta_weights()[i];
      for (Eigen::Index query = 0; query < answered.size(); ++query) {
        sum(query, label) += std::isnan(scores[query]) ? 0 : weight * scores[query];
        answered[query] += std::isnan(scores[query]) ? 0 : usual;
      }
    }
    sum.col(label) *= all / answered;
  }
  return (sum + weights[kXmlLearner]).logistic();
}

std::map<int, Lesson> lessons_of(const Link& link, bool source_side) {
  const SchemaProfile& near = source_side ? *link.source : *link.target;
  const SchemaProfile& far = source_side ? *link.target : *link.source;
  std::map<int, std::map<int, bool>> verdicts;
  for (const bool matches : {true, false}) {
    for (const auto [source, target] : matches ? link.pairs : link.rejected) {
      verdicts[source_side ? source : target][source_side ? target : source] = matches;
    }
  }
  // The far schema's elements are numbered first, and then the near one's.
  const int total = far.size() + near.size();
  const int stride = 1 + total / static_cast<int>(kMostNegatives);

  std::map<int, Lesson> lessons;
  for (auto next = verdicts.begin(); next != verdicts.end();) {
    auto verdict = next;
    std::vector<Item> pupils;
    std::vector<int> asked;
    for (int number = 0; number < total; number += stride) asked.push_back(number);
    for (; next != verdicts.end() && pupils.size() * asked.size() < kLessonCells; ++next) {
      pupils.push_back(near.item(next->first));
      asked.push_back(far.size() + next->first);
      std::ranges::copy(next->second | std::views::keys, std::back_inserter(asked));
    }
    std::ranges::sort(asked);
    asked.erase(std::ranges::unique(asked).begin(), asked.end());
    std::vector<Item> queries(asked.size());
    std::ranges::transform(asked, queries.begin(), [&](int number) {
      return number < far.size() ? far.item(number) : near.item(number - far.size());
    });
    const Predictions predictions = predict_all({.items = pupils, .background = queries}, queries);
    const Scores usual = beliefs(usual_meta_weights(), predictions);
    for (int pupil = 0; verdict != next; ++verdict, ++pupil) {
      MetaVector gradient = MetaVector::Zero();
      Curvature curvature = Curvature::Zero();
      for (int query = 0; query < usual.rows(); ++query) {
        const auto decided = verdict->second.find(asked[query]);
        const bool judged = decided != verdict->second.end();
        const bool positive = judged ? decided->second : asked[query] == far.size() + verdict->first;
        const float believed = usual(query, pupil);
        if (!judged && believed < 0.1F) continue;
        const float weight = judged && !positive ? kRejectionWeight : 1;
        const MetaVector inputs = meta_inputs(predictions, query, pupil);
        const float error = (positive ? 1.0F : 0.0F) - believed;
        gradient += weight * error * inputs;
        // Never flatter than a quarter of the error, so that one surprise cannot throw the step far.
        curvature += weight * std::max(believed * (1 - believed), std::abs(error) / 4) * inputs * inputs.transpose();
      }
      lessons[verdict->first] = rounded(gradient, curvature);
    }
  }
  return lessons;
}

}  // namespace mkb
