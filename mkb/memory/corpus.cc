#include "mkb/memory/corpus.h"

#include <algorithm>

namespace mkb {
namespace {

constexpr size_t kEntryBudget = 1200;
constexpr size_t kSchemaBudget = 20'000;
constexpr size_t kTopicTerms = 48;

uint64_t entry_key(const SchemaProfile& schema, int element) {
  return hash_text(schema.paths[element], schema.profiles[element]->fingerprint);
}

std::vector<Feature> terms_at(Place place) { return index_terms(place.schema->profile->item(place.element)); }

Postings::Posting posting_of(const Stored& schema) { return {term_of(schema.profile->id), schema.number}; }

std::vector<Feature> topic_terms(const SchemaProfile& schema) { return make_bag(schema.topic, kTopicTerms); }

void insert_place(std::vector<Place>& places, Place place) {
  places.insert(std::upper_bound(places.begin(), places.end(), place), place);
}

void erase_place(std::vector<Place>& places, Place place) {
  places.erase(std::lower_bound(places.begin(), places.end(), place));
}

}  // namespace

bool Place::operator<(const Place& other) const {
  return std::tie(schema->profile->id, element) < std::tie(other.schema->profile->id, other.element);
}

std::span<const Place> Stored::partners(int element) const {
  const auto found = ensembles.find(element);
  return found == ensembles.end() ? std::span<const Place>() : found->second.partners;
}

std::vector<Feature> index_terms(const Item& item) {
  std::vector<Feature> terms = {{mix_terms(0, item.profile->spelling), 1}};
  terms.reserve(24);
  // A bag is in the order of its hashes, so its first terms are a sample that like bags are likely to share.
  const auto sample = [&](Channel channel, size_t count, float weight) {
    for (const Feature feature : item.bags[channel].first(std::min(count, item.bags[channel].size()))) {
      terms.push_back({mix_terms(channel == kText ? kWords : channel, feature.term), weight});
    }
  };
  for (const Feature word : item.bags[kWords]) terms.push_back({mix_terms(kWords, word.term), word.weight});
  if (!item.bags[kDescription].empty()) sample(kText, 4, 0.1F);
  sample(kGrams, 2, 0.05F);
  sample(item.profile->numeric ? kShapes : kTokens, 3, 0.15F);
  return make_bag(std::move(terms), 14);
}

template <class T>
uint32_t Corpus::Numbered<T>::add(T value) {
  if (free.empty()) {
    all.push_back(std::move(value));
    return all.size() - 1;
  }
  const uint32_t number = free.back();
  free.pop_back();
  all[number] = std::move(value);
  return number;
}

void Corpus::add_schema(const std::shared_ptr<SchemaProfile>& profile) {
  Stored& schema = schemas_[profile->id];
  schema.profile = profile;
  schema.number = numbered_schemas_.add(&schema);
  all_schemas_.add(posting_of(schema), topic_terms(*profile));
  for (int element = 0; element < profile->size(); ++element) {
    const uint64_t key = entry_key(*profile, element);
    const auto [found, added] = entry_numbers_.try_emplace(key);
    if (added) {
      found->second = entries_.add({});
      all_entries_.add({static_cast<uint32_t>(key), found->second}, terms_at({&schema, element}));
    } else {
      const Place twin = entries_.all[found->second].first();
      profile->profiles[element] = twin.schema->profile->profiles[twin.element];
    }
    insert_place(entries_.all[found->second].unmapped, {&schema, element});
  }
}

void Corpus::remove_schema(const std::string& id) {
  const Stored& schema = schemas_.at(id);
  for (int element = 0; element < schema.profile->size(); ++element) {
    const uint64_t key = entry_key(*schema.profile, element);
    const uint32_t number = entry_numbers_.at(key);
    Entry& entry = entries_.all[number];
    erase_place(entry.unmapped, {&schema, element});
    if (!entry.unmapped.empty() || !entry.mapped.empty()) continue;
    all_entries_.remove({static_cast<uint32_t>(key), number}, terms_at({&schema, element}));
    entry_numbers_.erase(key);
    entries_.free.push_back(number);
  }
  all_schemas_.remove(posting_of(schema), topic_terms(*schema.profile));
  numbered_schemas_.free.push_back(schema.number);
  schemas_.erase(std::string(id));
}

void Corpus::set_partner(Place place, Place partner, bool linked) {
  auto& ensembles = schemas_.at(place.schema->profile->id).ensembles;
  Ensemble& ensemble = ensembles[place.element];
  (linked ? insert_place : erase_place)(ensemble.partners, partner);
  if (ensemble.partners.size() != (linked ? 1 : 0)) return;
  if (!linked && ensemble.lesson == Lesson()) ensembles.erase(place.element);

  const uint64_t key = entry_key(*place.schema->profile, place.element);
  const Postings::Posting posting{static_cast<uint32_t>(key), entry_numbers_.at(key)};
  Entry& entry = entries_.all[posting.id];
  erase_place(linked ? entry.unmapped : entry.mapped, place);
  insert_place(linked ? entry.mapped : entry.unmapped, place);
  if (linked && entry.mapped.size() == 1) mapped_entries_.add(posting, terms_at(place));
  if (entry.mapped.empty()) mapped_entries_.remove(posting, terms_at(place));
}

void Corpus::set_partners(const Link& link, bool source_side, bool linked) {
  const Stored* source = &schemas_.at(link.source->id);
  const Stored* target = &schemas_.at(link.target->id);
  for (const auto [s, t] : link.pairs) {
    const Place from{source, s};
    const Place to{target, t};
    set_partner(source_side ? from : to, source_side ? to : from, linked);
  }
}

void Corpus::set_copy(const std::shared_ptr<const Link>& link, bool source_side, bool linked) {
  auto& all = schemas_.at((source_side ? link->source : link->target)->id).copies;
  Stored::LinksById& copies = all[copy_key(*link, source_side)];
  const auto first = [&] { return copies.empty() ? nullptr : copies.begin()->second; };
  const std::shared_ptr<const Link> before = first();
  const std::string& far = (source_side ? link->target : link->source)->id;
  if (linked) {
    copies[far] = link;
  } else {
    copies.erase(far);
  }
  const std::shared_ptr<const Link> after = first();
  if (after && after != before) set_partners(*after, source_side, true);
  if (before && after != before) set_partners(*before, source_side, false);
  if (!after) all.erase(copy_key(*link, source_side));
}

void Corpus::index_if_mapped(const Stored& schema, bool was_mapped) {
  if (schema.has_mappings() && !was_mapped) mapped_schemas_.add(posting_of(schema), topic_terms(*schema.profile));
  if (!schema.has_mappings() && was_mapped) mapped_schemas_.remove(posting_of(schema), topic_terms(*schema.profile));
}

void Corpus::add_link(const std::shared_ptr<const Link>& link) {
  Stored& source = schemas_.at(link->source->id);
  Stored& target = schemas_.at(link->target->id);
  const std::pair were_mapped(source.has_mappings(), target.has_mappings());
  source.outgoing[link->target->id] = target.incoming[link->source->id] = link;
  index_if_mapped(source, were_mapped.first);
  index_if_mapped(target, were_mapped.second);
  for (const bool source_side : {true, false}) set_copy(link, source_side, true);
}

void Corpus::remove_link(const std::string& source_id, const std::string& target_id) {
  Stored& source = schemas_.at(source_id);
  Stored& target = schemas_.at(target_id);
  const std::shared_ptr<const Link> link = source.outgoing.at(target_id);
  source.outgoing.erase(link->target->id);
  target.incoming.erase(link->source->id);
  index_if_mapped(source, true);
  index_if_mapped(target, true);
  for (const bool source_side : {true, false}) set_copy(link, source_side, false);
}

void Corpus::set_lesson(const std::string& id, int element, const Lesson& lesson) {
  auto& ensembles = schemas_.at(id).ensembles;
  Ensemble& ensemble = ensembles[element];
  ensemble.lesson = lesson;
  if (ensemble.partners.empty() && lesson == Lesson()) ensembles.erase(element);
}

void Corpus::set_domain(const std::string& id, std::shared_ptr<const Domain> domain) {
  schemas_.at(id).domain = std::move(domain);
}

void Corpus::settle() {
  for (Postings* index : {&all_entries_, &mapped_entries_, &all_schemas_, &mapped_schemas_}) index->settle();
}

const Stored* Corpus::find(const std::string& id) const {
  const auto found = schemas_.find(id);
  return found == schemas_.end() ? nullptr : &found->second;
}

const Stored* Corpus::find(const SchemaProfile& profile) const {
  const Stored* stored = find(profile.id);
  return stored != nullptr && stored->profile.get() == &profile ? stored : nullptr;
}

std::vector<const Entry*> Corpus::entries_like(const Item& item, Among among, size_t limit) const {
  std::vector<const Entry*> found;
  for (const uint32_t number :
       (among == Among::all ? all_entries_ : mapped_entries_).find(index_terms(item), limit, kEntryBudget)) {
    found.push_back(&entries_.all[number]);
  }
  return found;
}

std::vector<const Stored*> Corpus::schemas_like(const SchemaProfile& schema, Among among, size_t limit) const {
  std::vector<const Stored*> found;
  for (const uint32_t number :
       (among == Among::all ? all_schemas_ : mapped_schemas_).find(schema.topic, limit, kSchemaBudget)) {
    found.push_back(numbered_schemas_.all[number]);
  }
  return found;
}

const Entry& Corpus::entry_of(Place place) const {
  return entries_.all[entry_numbers_.at(entry_key(*place.schema->profile, place.element))];
}

}  // namespace mkb
