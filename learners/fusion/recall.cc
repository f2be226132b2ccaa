#include "learners/fusion/recall.h"

#include <algorithm>
#include <cmath>

#include "learners/best.h"

namespace mkb {
namespace {

constexpr float kVoteSharpness = 14;
constexpr size_t kFavourites = 4;
constexpr size_t kSettlingPrecedents = 2;

}  // namespace

Recall::Recall(const MatchInput& input, DomainSynonyms& synonyms, StackingCache& stackings)
    : input_(input), training_(*input.target, input.history.of_target), users_(training_.classes.size()) {
  if (size() == 0) return;
  synonyms.expand(training_.items);
  stacking_ = stackings.get(input, LearnerChoice().set());
  float matched = 0;
  float pairs = 0;
  float uses = 0;
  for (int item = 0; item < static_cast<int>(size()); ++item) {
    by_spelling_[training_.items[item].profile->spelling].push_back(item);
    matched += training_.labels[item].empty() ? 0 : 1;
    pairs += static_cast<float>(training_.labels[item].size());
  }
  for (size_t label = 0; label + 1 < users_.size(); ++label) {
    int last = -1;
    for (const int item : training_.classes[label]) {
      const int link = training_.origins[item].link;
      users_[label] += std::exchange(last, link) != link ? 1 : 0;
    }
    uses += users_[label];
  }
  matched_share_ = matched / static_cast<float>(size());

  sources_per_target_ = pairs / uses;
}

std::span<const int> Recall::namesakes(int source) const {
  const auto found = by_spelling_.find(input_.source->profiles[source]->spelling);
  return found == by_spelling_.end() ? std::span<const int>() : found->second;
}

bool Recall::settles(int source) const {
  const auto known = namesakes(source);
  if (known.size() < kSettlingPrecedents) return false;
  const auto agreeing =
      std::ranges::count_if(known, [&](int item) { return training_.labels[item] == training_.labels[known[0]]; });
  return 5 * agreeing >= 4 * std::ssize(known);
}

Recall::Block Recall::recall(std::span<const Item> source, int first, int count) const {
  Block block{.first = first};
  if (size() == 0) return block;
  block.predictions =
      predict_all({training_.items, training_.classes, source, input_.types}, source.subspan(first, count));
  Scores alike = likeness(block.predictions);
  block.alike = best_of_classes(alike, training_.classes);
  block.refused = best_of_classes(alike, training_.refused);
  block.lsd = stacking_->combine(block.predictions);

  Scores nearest = Scores::Zero(count, static_cast<Eigen::Index>(training_.link_count));
  for (Eigen::Index item = 0; item < alike.cols(); ++item) {
    auto column = nearest.col(training_.origins[item].link);
    column = column.max(alike.col(item));
  }
  const Eigen::ArrayXf relevance = nearest.colwise().mean();
  block.relevance = relevance.maxCoeff();
  for (Eigen::Index item = 0; item < alike.cols(); ++item) {
    alike.col(item) = 0.7F * alike.col(item) + 0.3F * relevance[training_.origins[item].link];
  }
  block.relevant = best_of_classes(alike, training_.classes);

  const Scores weights = (kVoteSharpness * (alike - 1)).exp();
  const Eigen::ArrayXf say = (kVoteSharpness * relevance).exp();
  block.votes = Scores::Zero(count, block.alike.cols());
  block.usage = Eigen::ArrayXf::Zero(block.alike.cols());
  for (Eigen::Index label = 0; label < block.votes.cols(); ++label) {
    int last = -1;
    for (const int item : training_.classes[label]) {
      const int link = training_.origins[item].link;
      block.votes.col(label) += weights.col(item);
      if (std::exchange(last, link) != link) block.usage[label] += say[link];
    }
  }
  block.votes.colwise() /= weights.rowwise().sum();
  block.usage /= say.sum();
  return block;
}

void Recall::add_signals(Sheet& sheet, const Block& block) const {
  const int other = input_.target->size();
  const auto add = [&](std::string name, Trend trend, auto measure) {
    sheet.add(std::move(name), Evidence::memory, trend,
              [&](int s, int t) { return size() == 0 ? kAbstain : static_cast<float>(measure(s - block.first, t)); });
  };
  // A target that was never used has no history, which is not the same as a history that speaks against it.
  const auto add_if_used = [&](std::string name, const Scores& scores) {
    add(std::move(name), kRises, [&](int row, int t) { return users_[t] > 0 ? scores(row, t) : kAbstain; });
  };
  for (int i = 0; i < kXmlLearner; ++i)
    add_if_used("past " + std::string(learners()[i].name), block.predictions[i].classes);
  add_if_used("past likeness", block.alike);
  add_if_used("relevant likeness", block.relevant);
  add_if_used("votes", block.votes);
  add_if_used("lsd", block.lsd);
  // What speaks for one target speaks a little for those that are named like it, and for its siblings.
  const auto favourites =
      best_of_rows((block.votes.sqrt() * block.alike).leftCols(size() == 0 ? 0 : other), kFavourites);
  const SchemaProfile& target = *input_.target;
  add("analogy", kRises, [&](int row, int t) {
    float best = 0;
    for (const auto [like, score] : favourites[row]) {
      best = std::max(best, score * affinity(target.profiles[t]->bags[kWords], target.profiles[like]->bags[kWords]));
    }
    return best;
  });
  add("kin", kRises, [&](int row, int t) {
    float best = 0;
    for (const auto [like, score] : favourites[row])
      best = std::max(best, target.parents[t] == target.parents[like] ? score : 0);
    return target.parents[t] < 0 ? kAbstain : best;
  });
  add("likeness to unmatched", kFalls, [&](int row, int) { return block.alike(row, other); });
  add("votes for unmatched", kFalls, [&](int row, int) { return block.votes(row, other); });
  add("lsd for unmatched", kFalls, [&](int row, int) { return block.lsd(row, other); });

  sheet.add("likeness to rejected", Evidence::memory, kFalls, [&](int s, int t) {
    const float alike = size() == 0 ? kAbstain : block.refused(s - block.first, t);
    return alike > 0.5F ? std::max(0.0F, 2 * alike - std::fmax(1.0F, 2 * block.alike(s - block.first, t) - 0.3F)) : 0;
  });
  add("usage", kRises,
      [&](int, int t) { return (users_[t] + 0.25F) / (static_cast<float>(training_.link_count) + 1); });
  add("relevant usage", kRises, [&](int, int t) { return block.usage[t]; });
  add("sources of target", kFree,
      [&](int, int t) { return static_cast<float>(training_.classes[t].size()) / users_[t]; });

  std::vector<std::pair<float, float>> verdicts;  // of the elements of the same name: for the pair, and against
  for (const auto [s, t] : sheet.pairs) {
    auto& [agreeing, differing] = verdicts.emplace_back(0, 0);
    for (const int item : namesakes(s)) ++(std::ranges::count(training_.labels[item], t) > 0 ? agreeing : differing);
  }
  const auto add_verdict = [&](const std::string& name, Trend trend, auto measure) {
    auto next = verdicts.begin();
    add(name, trend, [&](int, int) { return std::apply(measure, *next++); });
  };
  add_verdict("namesakes for", kRises, [](float agreeing, float) { return std::log1p(agreeing); });
  add_verdict("namesakes against", kFalls, [](float, float differing) { return std::log1p(differing); });
  add_verdict("namesakes", kRises,
              [](float agreeing, float differing) { return (agreeing + 0.25F) / (agreeing + differing + 0.5F); });

  add("relevance", kFree, [&](int, int) { return block.relevance; });
  add("matched share", kRises, [&](int, int) { return matched_share_; });

  add("sources per target", kFree, [&](int, int) { return sources_per_target_; });
}

}  // namespace mkb
