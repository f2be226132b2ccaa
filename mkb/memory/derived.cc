#include "mkb/memory/derived.h"

#include <fmt/core.h>

#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>

#include "learners/archive.h"

namespace mkb {

template <class Archive>
void serialize(Archive& archive, Bags& bags) {
  archive_block(archive, bags.features);
  archive_block(archive, bags.ends);
}

template <class Archive>
void serialize(Archive& archive, Profile& profile) {
  archive(profile.fingerprint, profile.spelling, profile.type, profile.bags, profile.numeric, profile.count,
          profile.distinct, profile.looks, profile.expected);
  for (std::string* text : {&profile.name, &profile.description, &profile.sample}) archive_block(archive, *text);
  archive_block(archive, profile.quantiles);
}

template <class Archive>
void serialize(Archive& archive, SchemaProfile& schema) {
  archive(schema.id, schema.version, schema.fingerprint, schema.paths, schema.parents, schema.flags, schema.context);
  archive_block(archive, schema.topic);
  if constexpr (Archive::is_loading::value) {
    schema.profiles.reserve(schema.size());
    for (int element = 0; element < schema.size(); ++element) {
      auto profile = std::make_shared<Profile>();
      archive(*profile);
      schema.profiles.push_back(std::move(profile));
    }
  } else {
    for (const auto& profile : schema.profiles) archive(*profile);
  }
}

// Without its two schemas.
template <class Archive>
void serialize(Archive& archive, Link& link) {
  for (std::vector<Pair>* pairs : {&link.pairs, &link.rejected, &link.carried}) archive_block(archive, *pairs);
  archive(link.unmatched, link.reopened, link.constant, link.complete, link.fingerprint);
}

template <class Archive>
void serialize(Archive& archive, AccuracyPoint& point) {
  archive(point.mappings, point.elements, point.top1, point.accepted);
}

template <class Archive>
void serialize(Archive& archive, Subject& subject) {
  archive(subject.calibrations, subject.least_nearness);
}

template <class Archive>
void serialize(Archive& archive, Training& training) {
  archive(cereal::binary_data(training.weights.data(), sizeof(float) * kMetaInputs), training.types, training.models,
          training.subjects, training.subject_of, training.accuracy);
}

std::string profile_key(const std::string& id) { return "1" + id; }
std::string link_key(const std::string& source, const std::string& target) {
  return fmt::format("2{}/{}", source, target);
}
std::string lesson_key(const std::string& id, int element) { return fmt::format("3{}/{}", id, element); }

std::string record_of(const SchemaProfile& profile) { return to_bytes(profile); }
std::string record_of(const Link& link) { return to_bytes(link.source->id, link.target->id, link); }
std::string record_of(const Training& training) { return to_bytes(training); }

std::string record_of(const std::string& id, int element, const Lesson& lesson) {
  return to_bytes(id, element, lesson.gradient, lesson.curvature);
}

Training read_training(std::string_view record) {
  Training training;
  from_bytes(record, training);
  return training;
}

void restore_record(std::string_view key, std::string_view record, Corpus& corpus) {
  if (key.starts_with('1')) {
    const auto profile = std::make_shared<SchemaProfile>();
    from_bytes(record, *profile);
    corpus.add_schema(profile);
  } else if (key.starts_with('2')) {
    const auto link = std::make_shared<Link>();
    std::string source;
    std::string target;
    from_bytes(record, source, target, *link);
    link->source = corpus.schemas().at(source).profile;
    link->target = corpus.schemas().at(target).profile;
    corpus.add_link(link);
  } else {
    std::string id;
    int element = 0;
    Lesson lesson;
    from_bytes(record, id, element, lesson.gradient, lesson.curvature);
    corpus.set_lesson(id, element, lesson);
  }
}

std::shared_ptr<const Link> make_link(std::shared_ptr<const SchemaProfile> source,
                                      std::shared_ptr<const SchemaProfile> target, const LiveMapping& mapping) {
  const auto places_in = [](const SchemaProfile& schema) {
    boost::unordered_flat_map<std::string_view, int> places(schema.size());
    for (int element = 0; element < schema.size(); ++element) places[schema.paths[element]] = element;
    return places;
  };
  const auto sources = places_in(*source);
  const auto targets = places_in(*target);
  const auto pairs_of = [&](const auto& correspondences) {
    std::vector<Pair> pairs;
    pairs.reserve(correspondences.size());
    for (const Correspondence& pair : correspondences)
      pairs.push_back({sources.at(pair.source), targets.at(pair.target)});
    std::ranges::sort(pairs);
    return pairs;
  };
  Link link{std::move(source), std::move(target), pairs_of(mapping.decisions.correspondences),
            pairs_of(mapping.decisions.rejected), pairs_of(mapping.carried)};
  for (const std::string& path : mapping.decisions.unmatched) link.unmatched.push_back(sources.at(path));
  for (const std::string& path : mapping.reopened) link.reopened.push_back(sources.at(path));
  for (const auto& [path, rule] : mapping.decisions.rules) {
    if (rule.kind == Rule::Kind::constant) link.constant.push_back(targets.at(path));
  }
  for (std::vector<int>* list : {&link.unmatched, &link.reopened, &link.constant}) std::ranges::sort(*list);
  link.complete = true;
  for (int s = 0; s < link.source->size() && link.complete; ++s) {
    link.complete = !link.source->is(s, SchemaProfile::kHoldsValue) || std::ranges::binary_search(link.unmatched, s) ||
                    std::ranges::binary_search(link.pairs, s, {}, &Pair::source);
  }
  link.fingerprint = hash_text(to_bytes(link), mix(link.source->fingerprint, link.target->fingerprint));
  return std::make_shared<const Link>(std::move(link));
}

}  // namespace mkb
