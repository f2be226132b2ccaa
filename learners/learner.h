// The base learners. Each is written once, for the knowledge base, the basic matcher and LSD alike.
//
// A learner's model is its examples' profiles, so there is nothing to fit or to keep in step: an example counts from
// the moment it is listed, and is forgotten exactly when it is not. Pure functions, safe to call from many threads.
#pragma once

#include <Eigen/Core>
#include <array>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "learners/profile.h"

namespace mkb {

// A row for each query. Scores run from 0 to 1.
using Scores = Eigen::ArrayXXf;

// The score of a learner that has nothing to go on.
inline constexpr float kAbstain = std::numeric_limits<float>::quiet_NaN();

// How likely an element of one type is to match an element of another, compared with one of its own type.
using TypeTable = std::array<std::array<float, kTypeCount>, kTypeCount>;
const TypeTable& usual_type_table();

struct Examples {
  std::span<const Item> items;
  // For each class, the indexes of its items. With none, each item is a class of its own.
  std::span<const std::vector<int>> classes;
  // Further items that only tell which terms are common, such as the rest of the queries' schema.
  std::span<const Item> background;
  const TypeTable* types = &usual_type_table();

  size_t class_count() const { return classes.empty() ? items.size() : classes.size(); }
};

struct Prediction {
  Scores classes;
  Scores items;  // from nearest-neighbour learners, where `classes` were given: the score of each example
};

struct Learner {
  std::string_view name;
  bool reads_data;  // rather than the schema
  float weight;     // among the others, before anything is learnt
  Prediction (*predict)(const Examples& examples, std::span<const Item> queries);
};

// Indexes into learners().
enum LearnerId {
  kNameLearner,
  kSpellingLearner,
  kPathLearner,
  kTextLearner,
  kDescriptionLearner,
  kContentLearner,
  kValueLearner,
  kBayesLearner,
  kFormatLearner,
  kInstanceLearner,
  kDistributionLearner,
  kTypeLearner,
  kStructureLearner,
  kXmlLearner,  // needs labels for the elements below, so only LSD runs it
  kLearnerCount
};

const std::array<Learner, kLearnerCount>& learners();

using Predictions = std::array<Prediction, kLearnerCount>;

// Every learner's prediction, up to kXmlLearner.
Predictions predict_all(const Examples& examples, std::span<const Item> queries);

// For each class, the highest score among its items.
Scores best_of_classes(const Scores& items, std::span<const std::vector<int>> classes);

// How alike each query is to each example, all nearest-neighbour learners considered.
Scores likeness(const Predictions& predictions);

}  // namespace mkb
