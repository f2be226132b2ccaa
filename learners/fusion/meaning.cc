#include "learners/fusion/meaning.h"

namespace mkb {
namespace {

// The encoder's time grows with the tokens, and little is gained past these.
constexpr int kNameTokens = 16;
constexpr int kSampleTokens = 16;
constexpr int kWholeTokens = 32;

std::string whole_text(const SchemaProfile& schema, int element, bool one_root) {
  const Profile& profile = *schema.profiles[element];
  std::string text = profile.name;
  int above = schema.parents[element];
  for (int depth = 0; depth < 2 && above >= (one_root ? 1 : 0); ++depth, above = schema.parents[above]) {
    text.insert(0, schema.profiles[above]->name + " ");
  }
  if (!profile.description.empty()) text += ": " + profile.description;
  if (!profile.sample.empty() && !profile.numeric) text += ": " + profile.sample;
  return text;
}

}  // namespace

Meaning::Meaning(const Encoder& encoder, const MatchInput& input, std::span<const int> sources,
                 std::span<const int> targets) {
  std::vector<Sentence> sentences;
  const auto place = [&](std::string text, int tokens) {
    sentences.push_back({std::move(text), tokens});
    return static_cast<int>(sentences.size()) - 1;
  };
  const auto place_all = [&](const SchemaProfile& schema, std::span<const int> elements) {
    const bool one_root = std::ranges::count(schema.parents, -1) == 1;
    Places places(schema.size(), {-1, -1, -1});
    for (const int element : elements) {
      const Profile& profile = *schema.profiles[element];
      auto& own = places[element];
      own[kName] = place(profile.name, kNameTokens);
      if (!profile.sample.empty() && !profile.numeric) own[kSample] = place(profile.sample, kSampleTokens);
      std::string whole = whole_text(schema, element, one_root);
      own[kWhole] = whole == profile.name ? own[kName] : place(std::move(whole), kWholeTokens);
    }
    return places;
  };
  sources_ = place_all(*input.source, sources);
  targets_ = place_all(*input.target, targets);
  vectors_ = Eigen::MatrixXf::Map(encoder.encode(sentences).data(), static_cast<Eigen::Index>(encoder.dimensions()),
                                  std::ssize(sentences));
}

Scores Meaning::likeness(int first, int count, int target_count) const {
  if (sources_.empty()) return Scores::Zero(count, target_count);
  const auto blend = [&](const Places& places, int from, int size) {
    Eigen::MatrixXf blended = Eigen::MatrixXf::Zero(vectors_.rows(), size);
    for (int i = 0; i < size; ++i) {
      const auto& own = places[from + i];
      if (own[kName] >= 0) blended.col(i) = (vectors_.col(own[kName]) + vectors_.col(own[kWhole])).normalized();
    }
    return blended;
  };
  return blend(sources_, first, count).transpose() * blend(targets_, 0, target_count);
}

float Meaning::cosine(int source, Aspect own, int target, Aspect other) const {
  if (sources_.empty() || source < 0 || target < 0) return kAbstain;
  const int left = sources_[source][own];
  const int right = targets_[target][other];
  return left < 0 || right < 0 ? kAbstain : vectors_.col(left).dot(vectors_.col(right));
}

void Meaning::add_signals(Sheet& sheet, const MatchInput& input) const {
  const auto add = [&](std::string name, Aspect own, Aspect other) {
    sheet.add(std::move(name), Evidence::meaning, kRises, [&](int s, int t) { return cosine(s, own, t, other); });
  };
  add("name meaning", kName, kName);
  add("value meaning", kSample, kSample);
  add("meaning", kWhole, kWhole);
  add("values to meaning", kSample, kWhole);
  add("name to meaning", kName, kWhole);
  add("meaning to name", kWhole, kName);
  sheet.add("parent meaning", Evidence::meaning, kRises,
            [&](int s, int t) { return cosine(input.source->parents[s], kWhole, input.target->parents[t], kWhole); });

  // What a table is about is told by all its columns together, and not by its name alone.
  Eigen::MatrixXf subjects = Eigen::MatrixXf::Zero(vectors_.rows(), std::ssize(sources_) + 1);
  for (size_t s = 0; s < sources_.size(); ++s) {
    if (sources_[s][kWhole] >= 0) subjects.col(input.source->parents[s] + 1) += vectors_.col(sources_[s][kWhole]);
  }
  for (auto subject : subjects.colwise()) subject.normalize();
  sheet.add("subject meaning", Evidence::meaning, kRises, [&](int s, int t) {
    const int parent = input.target->parents[t];
    const bool known = !sources_.empty() && sources_[s][kWhole] >= 0 && parent >= 0 && targets_[parent][kWhole] >= 0;
    return known ? subjects.col(input.source->parents[s] + 1).dot(vectors_.col(targets_[parent][kWhole])) : kAbstain;
  });
}

}  // namespace mkb
