#include "learners/learner.h"

#include <cmath>

#include "learners/bag_models.h"
#include "learners/blocks.h"

namespace mkb {
namespace {

using MaxOfNumbers = Eigen::internal::scalar_max_op<float, float, Eigen::PropagateNumbers>;

Prediction nearest_of(Scores items, const Examples& examples) {
  if (examples.classes.empty()) return {std::move(items), {}};
  Scores classes = best_of_classes(items, examples.classes);
  return {std::move(classes), std::move(items)};
}

template <Channel channel>
Prediction nearest(const Examples& examples, std::span<const Item> queries) {
  return nearest_of(tf_idf_cosines(channel, examples, queries), examples);
}

template <Channel channel>
Prediction bayes(const Examples& examples, std::span<const Item> queries) {
  return {naive_bayes(channel, examples, queries), {}};
}

// Compares quantiles: the earth mover's distance, in units of the two spreads.
Prediction distribution(const Examples& examples, std::span<const Item> queries) {
  using Quantiles = Eigen::Map<const Eigen::Array<float, kQuantileCount, 1>>;
  const auto spread = [](const Profile& profile) {
    return (Quantiles(profile.quantiles.data()) - profile.quantiles[kQuantileCount / 2]).abs().sum();
  };
  std::vector<std::tuple<Eigen::Index, const Profile*, float>> asked;
  for (Eigen::Index query = 0; query < std::ssize(queries); ++query) {
    const Profile* profile = queries[query].profile;
    if (!profile->quantiles.empty()) asked.emplace_back(query, profile, spread(*profile));
  }
  Scores scores = Scores::Constant(std::ssize(queries), std::ssize(examples.items), kAbstain);
  for (Eigen::Index example = 0; example < scores.cols(); ++example) {
    const Profile& known = *examples.items[example].profile;
    if (known.quantiles.empty()) continue;
    const float known_spread = spread(known) + 0.01F * kQuantileCount;
    for (const auto& [query, profile, own_spread] : asked) {
      const float distance = (Quantiles(known.quantiles.data()) - Quantiles(profile->quantiles.data())).abs().sum();
      const float unit = known_spread + own_spread;
      scores(query, example) = profile->numeric == known.numeric ? unit / (unit + 2 * distance) : 0;
    }
  }
  return nearest_of(std::move(scores), examples);
}

// The global table's compatibility, averaged over the class's own distribution of types.
Prediction data_type(const Examples& examples, std::span<const Item> queries) {
  Scores scores(queries.size(), examples.class_count());
  std::vector<size_t> asked(queries.size());
  std::ranges::transform(queries, asked.begin(),
                         [](const Item& query) { return static_cast<size_t>(query.profile->type); });
  for (int label = 0; label < scores.cols(); ++label) {
    std::array<float, kTypeCount> sums{};
    float typed = 0;
    for (const int member : examples.classes.empty() ? std::span<const int>(&label, 1) : examples.classes[label]) {
      const Type type = examples.items[member].profile->type;
      if (type == Type::unknown) continue;
      ++typed;
      for (size_t i = 0; i < kTypeCount; ++i) sums[i] += (*examples.types)[static_cast<size_t>(type)][i];
    }
    for (float& sum : sums) sum = typed > 0 ? sum / typed : kAbstain;
    sums[static_cast<size_t>(Type::unknown)] = kAbstain;
    for (Eigen::Index query = 0; query < scores.rows(); ++query) scores(query, label) = sums[asked[query]];
  }
  return {std::move(scores), {}};
}

}  // namespace

const TypeTable& usual_type_table() {
  static const TypeTable kTable = [] {
    const auto is_time = [](Type type) { return type == Type::date || type == Type::time || type == Type::datetime; };
    const auto is_number = [](Type type) { return type == Type::integer || type == Type::decimal; };
    const auto compatibility = [&](Type a, Type b) {
      if (a == b) return 1.0F;
      if (a == Type::object || b == Type::object) return 0.05F;
      if ((is_time(a) && is_time(b)) || (is_number(a) && is_number(b))) return 0.8F;
      if (a == Type::string || b == Type::string) return 0.4F;
      return a == Type::integer || b == Type::integer ? 0.25F : 0.1F;
    };
    TypeTable table{};
    for (size_t a = 0; a < kTypeCount; ++a) {
      for (size_t b = 0; b < kTypeCount; ++b) table[a][b] = compatibility(static_cast<Type>(a), static_cast<Type>(b));
    }
    return table;
  }();
  return kTable;
}

const std::array<Learner, kLearnerCount>& learners() {
  static constexpr std::array<Learner, kLearnerCount> kLearners = {{
      {"name", false, 1.6F, nearest<kWords>},
      {"spelling", false, 1.4F, nearest<kGrams>},
      {"path", false, 1.6F, nearest<kPath>},
      {"text", false, 1.4F, nearest<kText>},
      {"description", false, 1.0F, bayes<kDescription>},
      {"content", true, 1.0F, nearest<kTokens>},
      {"value", true, 0.8F, bayes<kValues>},
      {"bayes", true, 0.8F, bayes<kTokens>},
      {"format", true, 0.7F, nearest<kShapes>},
      {"instance", true, 1.2F, bayes<kTraits>},
      {"distribution", true, 0.8F, distribution},
      {"type", false, 0.5F, data_type},
      {"structure", false, 0.8F, bayes<kNeighbours>},
      {"xml", true, 1.5F, bayes<kTree>},
  }};
  return kLearners;
}

Predictions predict_all(const Examples& examples, std::span<const Item> queries) {
  Predictions predictions;
  const bool worth_threads = examples.items.size() * (queries.size() + 50) > 20'000;
  parallel_in_runs(kXmlLearner, worth_threads ? 1 : kXmlLearner,
                   [&](size_t i) { predictions[i] = learners()[i].predict(examples, queries); });
  return predictions;
}

Scores best_of_classes(const Scores& items, std::span<const std::vector<int>> classes) {
  Scores best = Scores::Constant(items.rows(), std::ssize(classes), kAbstain);
  for (Eigen::Index label = 0; label < best.cols(); ++label) {
    for (const int member : classes[label]) {
      best.col(label) = best.col(label).binaryExpr(items.col(member), MaxOfNumbers());
    }
  }
  return best;
}

Scores likeness(const Predictions& predictions) {
  const auto of = [&](LearnerId id) -> const Scores& {
    return predictions[id].items.size() > 0 ? predictions[id].items : predictions[id].classes;
  };
  const float *name = of(kNameLearner).data(), *spelling = of(kSpellingLearner).data(), *path = of(kPathLearner).data(),
              *text = of(kTextLearner).data(), *content = of(kContentLearner).data(),
              *format = of(kFormatLearner).data(), *spread = of(kDistributionLearner).data();
  const auto known = [](float score) { return score > 0 ? score : 0; };
  Scores alike(of(kNameLearner).rows(), of(kNameLearner).cols());
  for (Eigen::Index i = 0; i < alike.size(); ++i) {
    const float names = 0.25F * (known(name[i]) + known(spelling[i]) + known(path[i]) + known(text[i]));
    const float values = 0.45F * known(content[i]) + 0.25F * format[i] + 0.3F * known(spread[i]);
    alike(i) = std::isnan(values) ? names : 0.55F * names + 0.45F * values;
  }
  return alike;
}

}  // namespace mkb
