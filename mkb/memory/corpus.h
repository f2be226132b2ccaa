// The stored schemas, the mappings between them and each element's ensemble, with the indexes that find them.
// Every list here is ordered by content or by id, never by arrival. Not safe to change while it is read.
#pragma once

#include <map>
#include <unordered_map>

#include "learners/meta.h"
#include "mkb/memory/postings.h"

namespace mkb {

struct Stored;

struct Place {
  const Stored* schema;
  int element;

  bool operator==(const Place&) const = default;
  bool operator<(const Place& other) const;
};

// What mappings have taught one element. Its base learners' examples are its own profile and its partners'.
struct Ensemble {
  std::vector<Place> partners;
  Lesson lesson;
};

// The same for a schema's links that decide the same about the same elements, whatever the other schemas' ids.
inline uint64_t copy_key(const Link& link, bool source_side) { return mix(link.fingerprint, source_side ? 1 : 0); }

struct Stored {
  using LinksById = std::map<std::string, std::shared_ptr<const Link>>;  // by the other schema's id

  std::shared_ptr<const SchemaProfile> profile;
  std::shared_ptr<const Domain> domain;
  LinksById outgoing, incoming;
  std::map<uint64_t, LinksById> copies;  // by copy_key; only the first of each is learnt from
  std::map<int, Ensemble> ensembles;
  uint32_t number = 0;

  bool has_mappings() const { return !outgoing.empty() || !incoming.empty(); }
  std::span<const Place> partners(int element) const;
};

// All the stored elements with one path and one profile. They are one dimension, so copies outvote nothing.
struct Entry {
  std::vector<Place> mapped, unmapped;

  Place first() const { return mapped.empty() ? unmapped.front() : mapped.front(); }
};

// The terms under which an element is indexed and looked up.
std::vector<Feature> index_terms(const Item& item);

class Corpus {
 public:
  // A schema is added only if its id is free, and removed only once it has no links.
  void add_schema(const std::shared_ptr<SchemaProfile>& profile);  // which comes to share its twins' profiles
  void remove_schema(const std::string& id);
  void add_link(const std::shared_ptr<const Link>& link);
  void remove_link(const std::string& source, const std::string& target);
  void set_lesson(const std::string& id, int element, const Lesson& lesson);
  void set_domain(const std::string& id, std::shared_ptr<const Domain> domain);
  void settle();  // after changes, before reads

  const Stored* find(const std::string& id) const;
  const Stored* find(const SchemaProfile& profile) const;  // only if it is this very object that is stored
  const std::unordered_map<std::string, Stored>& schemas() const { return schemas_; }

  enum class Among { mapped, all };
  std::vector<const Entry*> entries_like(const Item& item, Among among, size_t limit) const;
  std::vector<const Stored*> schemas_like(const SchemaProfile& schema, Among among, size_t limit) const;
  const Entry& entry_of(Place place) const;

 private:
  // Objects by small numbers, which are used again.
  template <class T>
  struct Numbered {
    std::vector<T> all;
    std::vector<uint32_t> free;

    uint32_t add(T value);
  };

  void set_partner(Place place, Place partner, bool linked);
  void set_partners(const Link& link, bool source_side, bool linked);
  void set_copy(const std::shared_ptr<const Link>& link, bool source_side, bool linked);
  void index_if_mapped(const Stored& schema, bool was_mapped);

  std::unordered_map<std::string, Stored> schemas_;
  Numbered<const Stored*> numbered_schemas_;
  Numbered<Entry> entries_;
  boost::unordered_flat_map<uint64_t, uint32_t> entry_numbers_;
  Postings all_entries_, mapped_entries_, all_schemas_, mapped_schemas_;
};

}  // namespace mkb
