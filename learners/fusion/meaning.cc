#include "learners/fusion/meaning.h"

namespace mkb {
namespace {

// The encoder's time grows with the tokens, and little is gained past these.
constexpr int kNameTokens = 16;
constexpr int kSampleTokens = 10;
constexpr int kWholeTokens = 28;
constexpr size_t kWholeSampleBytes = 15;  // and on to the end of that value

// A word that weighs less is in too many of its schema's elements to tell them apart.
constexpr float kCommonWeight = 0.45F;

void add_words(std::span<const Word> words, bool as_typed, float least_weight, std::string& text) {
  for (const Word& word : words) {
    const std::string& spelt = as_typed && !word.doubtful.empty() ? word.doubtful : word.text;
    if (word.weight >= least_weight && !(as_typed && (" " + text).ends_with(" " + spelt)))
      (text += text.empty() ? "" : " ") += spelt;
  }
}

std::string whole_text(const std::vector<Text>& texts, int element, const Profile& profile) {
  const Text& own = texts[element];
  std::string text;
  for (size_t up = std::min<size_t>(own.ancestors.size(), 3); up-- > 0;) {
    add_words(texts[own.ancestors[up]].own_name(), true, up == 0 ? 0 : kCommonWeight, text);
  }
  add_words(own.own_name(), true, 0, text);
  if (!profile.description.empty()) text += ": " + profile.description;
  if (!profile.sample.empty() && !profile.numeric)
    text += ": " + profile.sample.substr(0, profile.sample.find(", ", kWholeSampleBytes));
  return text;
}

}  // namespace

Meaning::Meaning(const Encoder& encoder, const MatchInput& input, const Wording& wording, std::span<const int> sources,
                 std::span<const int> targets) {
  std::vector<Sentence> sentences;
  const auto place = [&](std::string text, int tokens) {
    sentences.push_back({std::move(text), tokens});
    return static_cast<int>(sentences.size()) - 1;
  };
  const auto place_all = [&](const SchemaProfile& schema, const std::vector<Text>& texts,
                             std::span<const int> elements) {
    Places places(schema.size(), {-1, -1, -1});
    for (const int element : elements) {
      const Profile& profile = *schema.profiles[element];
      auto& own = places[element];
      std::string name;
      add_words(texts[element].name, false, 0, name);
      own[kName] = place(name, kNameTokens);

      if (!profile.sample.empty() && !profile.numeric) own[kSample] = place(profile.sample, kSampleTokens);
      std::string whole = whole_text(texts, element, profile);
      own[kWhole] = whole == name ? own[kName] : place(std::move(whole), kWholeTokens);
    }
    return places;
  };
  sources_ = place_all(*input.source, wording.sources, sources);
  targets_ = place_all(*input.target, wording.targets, targets);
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
  // What all of a schema's elements have in common, such as their subject or their style, tells none of them apart.
  const auto centred = [&](const Places& places) {
    Eigen::MatrixXf own = Eigen::MatrixXf::Zero(vectors_.rows(), std::ssize(places));
    float count = 4;
    for (Eigen::Index i = 0; i < own.cols(); ++i) {
      if (places[i][kWhole] < 0) continue;
      own.col(i) = vectors_.col(places[i][kWhole]);
      ++count;
    }
    own.colwise() -= Eigen::VectorXf(0.8F * own.rowwise().sum() / count);
    own.colwise().normalize();
    return own;
  };
  const Eigen::MatrixXf left = centred(sources_);
  const Eigen::MatrixXf right = centred(targets_);
  sheet.add("centred meaning", Evidence::meaning, kRises, [&](int s, int t) {
    return sources_.empty() || sources_[s][kWhole] < 0 || targets_[t][kWhole] < 0 ? kAbstain
                                                                                  : left.col(s).dot(right.col(t));
  });
  const auto add = [&](std::string name, Aspect own, Aspect other) {
    sheet.add(std::move(name), Evidence::meaning, kRises, [&](int s, int t) { return cosine(s, own, t, other); });
  };
  add("name meaning", kName, kName);
  add("value meaning", kSample, kSample);
  add("meaning", kWhole, kWhole);
  add("values to meaning", kSample, kWhole);
  add("name to meaning", kName, kWhole);
  add("meaning to name", kWhole, kName);

  add("values to name", kSample, kName);
  add_subject_signals(sheet, input);
}

// What a table is about is told by all its columns together, and not by its name alone.
void Meaning::add_subject_signals(Sheet& sheet, const MatchInput& input) const {
  const auto sums = [&](const Places& places, const SchemaProfile& schema, Aspect aspect, bool centre) {
    Eigen::MatrixXf subjects = Eigen::MatrixXf::Zero(vectors_.rows(), std::ssize(places) + 1);
    Eigen::VectorXf mean = Eigen::VectorXf::Zero(vectors_.rows());
    float count = 4;
    for (size_t e = 0; e < places.size() && centre; ++e)
      if (places[e][aspect] >= 0) {
        mean += vectors_.col(places[e][aspect]);
        ++count;
      }
    for (size_t e = 0; e < places.size(); ++e) {
      if (places[e][aspect] >= 0)
        subjects.col(schema.parents[e] + 1) += vectors_.col(places[e][aspect]) - mean * 0.8F / count;
    }
    for (auto subject : subjects.colwise()) subject.normalize();
    return subjects;
  };
  const auto add = [&](std::string name, Aspect own, Aspect other) {
    const Eigen::MatrixXf subjects = sums(sources_, *input.source, own, false);
    sheet.add(std::move(name), Evidence::meaning, kRises, [&](int s, int t) {
      const int parent = input.target->parents[t];
      const bool known = !sources_.empty() && sources_[s][kWhole] >= 0 && parent >= 0 && targets_[parent][other] >= 0;
      const float value =
          known ? subjects.col(input.source->parents[s] + 1).dot(vectors_.col(targets_[parent][other])) : 0;
      return value != 0 ? value : kAbstain;
    });
  };
  add("subject meaning", kWhole, kWhole);
  add("subject values", kSample, kName);

  const Eigen::MatrixXf left = sums(sources_, *input.source, kWhole, false);
  const Eigen::MatrixXf right = sums(targets_, *input.target, kWhole, true);
  sheet.add("group meaning", Evidence::meaning, kRises, [&](int s, int t) {
    const int parent = input.target->parents[t];
    return sources_.empty() || parent < 0 ? kAbstain
                                          : left.col(input.source->parents[s] + 1).dot(right.col(parent + 1));
  });
}

}  // namespace mkb
