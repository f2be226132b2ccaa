#include "mkb/memory/staging.h"

#include "learners/constraints/handler.h"
#include "schema/parallel.h"

namespace mkb {
namespace {

using Staged = Memory::Update::Staged;

void stage_removals(const Corpus& corpus, const FactChange& change, Staged& staged) {
  const auto remove_link = [&](const std::string& source, const std::string& target) {
    const Stored* stored = corpus.find(source);
    if (stored != nullptr && stored->outgoing.contains(target))
      staged.removed_links[{source, target}] = stored->outgoing.at(target);
  };
  const auto remove_schema = [&](const std::string& id) {
    const Stored* stored = corpus.find(id);
    if (stored == nullptr) return;
    staged.removed_schemas.insert(id);
    for (const auto& [target, link] : stored->outgoing) remove_link(id, target);
    for (const auto& [source, link] : stored->incoming) remove_link(source, id);
  };
  std::ranges::for_each(change.removed_schemas, remove_schema);
  for (const auto& schema : change.schemas) remove_schema(schema->id);
  for (const auto& [source, target] : change.removed_mappings) remove_link(source, target);
  for (const LiveMapping& mapping : change.mappings) remove_link(mapping.decisions.source, mapping.decisions.target);
  for (const std::string& id : change.removed_domains) {
    if (corpus.find(id) != nullptr && !staged.removed_schemas.contains(id)) staged.domains[id] = nullptr;
  }
}

// A mapping's lessons depend on its two schemas alone, so those of a removed one are worked out again and taken off.
void stage_lessons(const Corpus& corpus, Staged& staged) {
  struct Teaching {
    const Link* link;
    bool source_side;
    int sign;
    std::map<int, Lesson> lessons;
  };
  // Copies teach once, so only the first of them to come and the last to go change anything.
  std::map<std::pair<const SchemaProfile*, uint64_t>, Teaching> changes;
  for (const bool source_side : {true, false}) {
    const auto count = [&](const Link& link, int sign) {
      const SchemaProfile* near = (source_side ? link.source : link.target).get();
      changes.try_emplace({near, copy_key(link, source_side)}, Teaching{&link, source_side, 0, {}})
          .first->second.sign += sign;
    };
    for (const auto& [ids, link] : staged.removed_links) {
      if (!staged.removed_schemas.contains(source_side ? ids.first : ids.second)) count(*link, -1);
    }
    for (const auto& link : staged.links) count(*link, 1);
  }
  std::vector<Teaching> teachings;
  for (auto& [key, teaching] : changes) {
    const Stored* stored = corpus.find(*key.first);
    const auto before =
        stored != nullptr && stored->copies.contains(key.second) ? std::ssize(stored->copies.at(key.second)) : 0;
    teaching.sign = static_cast<int>(before + teaching.sign > 0) - static_cast<int>(before > 0);
    if (teaching.sign != 0) teachings.push_back(std::move(teaching));
  }
  parallel_for(teachings.size(),
               [&](size_t i) { teachings[i].lessons = lessons_of(*teachings[i].link, teachings[i].source_side); });
  for (const Teaching& teaching : teachings) {
    const SchemaProfile& schema = teaching.source_side ? *teaching.link->source : *teaching.link->target;
    const Stored* stored = corpus.find(schema);
    for (const auto& [element, lesson] : teaching.lessons) {
      const auto [sum, added] = staged.lessons.try_emplace({schema.id, element});
      if (added && stored != nullptr && stored->ensembles.contains(element))
        sum->second = stored->ensembles.at(element).lesson;
      sum->second.add(lesson, teaching.sign);
    }
  }
}

}  // namespace

Memory::Update stage_change(const Corpus& corpus, FactChange change) {
  Memory::Update update{{}, std::make_shared<Staged>()};
  Staged& staged = *update.staged;
  std::vector<DerivedRecord>& records = update.records;
  staged.revision = change.revision;
  stage_removals(corpus, change, staged);
  for (const auto& [ids, link] : staged.removed_links) records.push_back({link_key(ids.first, ids.second), {}});
  for (const std::string& id : staged.removed_schemas) {
    records.push_back({profile_key(id), {}});
    for (const auto& [element, ensemble] : corpus.find(id)->ensembles) records.push_back({lesson_key(id, element), {}});
  }

  const size_t first = records.size();
  std::vector<std::shared_ptr<SchemaProfile>> profiles(change.schemas.size());
  records.resize(first + profiles.size());
  parallel_for(profiles.size(), [&](size_t i) {
    profiles[i] = std::make_shared<SchemaProfile>(profile_schema(*change.schemas[i]));
    records[first + i] = {profile_key(profiles[i]->id), record_of(*profiles[i])};
  });
  for (const auto& profile : profiles) staged.schemas[profile->id] = profile;
  const auto profile_of = [&](const std::string& id) -> std::shared_ptr<const SchemaProfile> {
    return staged.schemas.contains(id) ? staged.schemas.at(id) : corpus.schemas().at(id).profile;
  };

  for (const LiveMapping& mapping : change.mappings) {
    const Mapping& decisions = mapping.decisions;
    staged.links.push_back(make_link(profile_of(decisions.source), profile_of(decisions.target), mapping));
    records.push_back({link_key(decisions.source, decisions.target), record_of(*staged.links.back())});
  }
  stage_lessons(corpus, staged);
  for (const auto& [place, lesson] : staged.lessons) {
    records.push_back({lesson_key(place.first, place.second), {}});
    if (lesson != Lesson()) records.back().value = record_of(place.first, place.second, lesson);
  }
  for (auto& [id, domain] : change.domains) {
    const auto schema = profile_of(id);
    check_constraints(domain.constraints, {schema->paths, schema->parents});
    check_domain_words(domain, *schema);
    staged.domains[id] = std::make_shared<const Domain>(std::move(domain));
  }
  if (change.training) {
    staged.training = std::make_shared<const Training>(read_training(*change.training));
    records.push_back({std::string(kTrainingKey), std::move(change.training)});
  }
  return update;
}

void apply_change(const Staged& staged, Corpus& corpus) {
  for (const auto& [ids, link] : staged.removed_links) corpus.remove_link(ids.first, ids.second);
  for (const std::string& id : staged.removed_schemas) corpus.remove_schema(id);
  for (const auto& [id, profile] : staged.schemas) corpus.add_schema(profile);
  for (const auto& link : staged.links) corpus.add_link(link);
  for (const auto& [place, lesson] : staged.lessons) corpus.set_lesson(place.first, place.second, lesson);
  for (const auto& [id, domain] : staged.domains) corpus.set_domain(id, domain);
  corpus.settle();
}

}  // namespace mkb
