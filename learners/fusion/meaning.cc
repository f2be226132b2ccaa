#include "learners/fusion/meaning.h"

#include "learners/encoder/layers.h"
#include "schema/parallel.h"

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
                 std::span<const int> targets)
    : width_(static_cast<Eigen::Index>(encoder.dimensions())) {
  std::vector<Sentence> sentences;
  const auto place = [&](std::string text, int tokens) {
    sentences.push_back({std::move(text), tokens});
    return static_cast<int>(sentences.size()) - 1;
  };
  const auto side_of = [&](const SchemaProfile& schema, const std::vector<Text>& texts, std::span<const int> elements) {
    Side side{.places = {texts.size(), {-1, -1, -1}}, .encoded = {elements.begin(), elements.end()}};
    for (const int element : elements) {
      const Profile& profile = *schema.profiles[element];
      auto& own = side.places[element];
      std::string name;
      add_words(texts[element].name, false, 0, name);
      own[kName] = place(name, kNameTokens);
      if (!profile.sample.empty() && !profile.numeric) own[kSample] = place(profile.sample, kSampleTokens);
      std::string whole = whole_text(texts, element, profile);
      own[kWhole] = whole == name ? own[kName] : place(std::move(whole), kWholeTokens);
    }
    return side;
  };
  sources_ = side_of(*input.source, wording.sources, sources);
  targets_ = side_of(*input.target, wording.targets, targets);
  vectors_ = encoder.encode(sentences);
  in_parallel([&] { derive(*input.target, targets_); }, [&] { derive(*input.source, sources_); });
}

void Meaning::derive(const SchemaProfile& schema, Side& side) const {
  const auto of = [&](int element, Aspect aspect) {
    return Eigen::VectorXf::Map(vector_of(side, element, aspect), width_);
  };
  // What all of a schema's elements have in common, such as their subject or their style, tells none of them apart.
  Eigen::VectorXf common = Eigen::VectorXf::Zero(width_);
  boost::unordered_flat_map<int, int> groups;
  side.columns = side.groups = std::vector(schema.size(), -1);
  for (int column = 0; const int element : side.encoded) {
    common += of(element, kWhole);
    side.columns[element] = column++;
    side.groups[element] = groups.try_emplace(schema.parents[element], groups.size()).first->second;
  }
  common *= 0.8F / static_cast<float>(side.encoded.size() + 4);
  side.blended.resize(width_, std::ssize(side.encoded));
  side.centred.resizeLike(side.blended);
  side.subjects = side.centred_subjects = side.samples = Eigen::MatrixXf::Zero(width_, std::ssize(groups));
  for (const int element : side.encoded) {
    side.blended.col(side.columns[element]) = of(element, kName) + of(element, kWhole);
    side.centred.col(side.columns[element]) = of(element, kWhole) - common;
    side.subjects.col(side.groups[element]) += of(element, kWhole);
    side.centred_subjects.col(side.groups[element]) += side.centred.col(side.columns[element]);
    if (side.places[element][kSample] >= 0) side.samples.col(side.groups[element]) += of(element, kSample);
  }
  // A sum of nothing becomes NaN, and so abstains.
  for (Eigen::MatrixXf* sums : {&side.blended, &side.centred, &side.subjects, &side.centred_subjects, &side.samples}) {
    for (auto sum : sums->colwise()) sum *= 1 / std::sqrt(cosine(sum.data(), sum.data()));
  }
}

const float* Meaning::vector_of(const Side& side, int element, Aspect aspect) const {
  const bool known = element >= 0 && !side.places.empty() && side.places[element][aspect] >= 0;
  return known ? &vectors_[side.places[element][aspect] * width_] : nullptr;
}

float Meaning::cosine(const float* a, const float* b) const {
  return a == nullptr || b == nullptr || std::isnan(*a) || std::isnan(*b) ? kAbstain : dot_product(a, b, width_);
}

Scores Meaning::likeness(int first, int count, int target_count) const {
  Scores alike = Scores::Zero(count, target_count);
  const auto from = std::ranges::lower_bound(sources_.encoded, first);
  const auto to = std::ranges::lower_bound(sources_.encoded, first + count);
  for (const int t : targets_.encoded) {
    for (const int s : std::span(from, to)) {
      alike(s - first, t) = dot_product(sources_.blended.col(sources_.columns[s]).data(),
                                        targets_.blended.col(targets_.columns[t]).data(), width_);
    }
  }
  return alike;
}

void Meaning::add_signals(Sheet& sheet, const SchemaProfile& target) const {
  const auto column = [](const Eigen::MatrixXf& vectors, const std::vector<int>& places, int element) {
    return places.empty() || places[element] < 0 ? nullptr : vectors.col(places[element]).data();
  };
  const auto add = [&](std::string name, auto source_vector, auto target_vector) {
    sheet.add(std::move(name), Evidence::meaning, kRises,
              [&](int s, int t) { return cosine(source_vector(s), target_vector(t)); });
  };
  const auto own = [&](const Side& side, Aspect aspect) {
    return [&, aspect](int element) { return vector_of(side, element, aspect); };
  };
  const auto centred = [&](const Side& side) {
    return [&](int element) { return column(side.centred, side.columns, element); };
  };
  add("centred meaning", centred(sources_), centred(targets_));
  add("name meaning", own(sources_, kName), own(targets_, kName));
  add("value meaning", own(sources_, kSample), own(targets_, kSample));
  add("meaning", own(sources_, kWhole), own(targets_, kWhole));
  add("name to meaning", own(sources_, kName), own(targets_, kWhole));
  add("meaning to name", own(sources_, kWhole), own(targets_, kName));
  add("values to name", own(sources_, kSample), own(targets_, kName));

  // What a table is about is told by all its columns together, and not by its name alone.
  const auto subject = [&](int s) { return column(sources_.subjects, sources_.groups, s); };
  const auto parent = [&](Aspect aspect) {
    return [&, aspect](int t) { return vector_of(targets_, target.parents[t], aspect); };
  };
  add("subject meaning", subject, parent(kWhole));
  add(
      "subject values", [&](int s) { return column(sources_.samples, sources_.groups, s); }, parent(kName));
  add("group meaning", subject,
      [&](int t) { return target.parents[t] < 0 ? nullptr : column(targets_.centred_subjects, targets_.groups, t); });
}

}  // namespace mkb
