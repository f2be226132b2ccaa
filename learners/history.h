// The part of the store that bears on one match. It is immutable, so the match needs no lock.
#pragma once

#include <memory>
#include <vector>

#include "learners/learner.h"
#include "schema/domain.h"

namespace mkb {

struct Pair {
  int source;
  int target;

  auto operator<=>(const Pair&) const = default;
};

// A mapping between two profiled schemas. Each list is sorted.
struct Link {
  std::shared_ptr<const SchemaProfile> source, target;
  std::vector<Pair> pairs, rejected, carried;
  std::vector<int> unmatched, reopened;  // source elements; see LiveMapping
  std::vector<int> constant;             // target elements that a rule fills
  bool complete = false;                 // every source element that holds a value is decided
  uint64_t fingerprint = 0;

  // Seen from one of its two schemas: the other one, and a pair as if the mapping led from there onto `hub`.
  const SchemaProfile& far_from(const SchemaProfile& hub) const { return target.get() == &hub ? *source : *target; }
  Pair onto(const SchemaProfile& hub, Pair pair) const {
    return target.get() == &hub ? pair : Pair{pair.target, pair.source};
  }
};

using Links = std::vector<std::shared_ptr<const Link>>;

struct History {
  std::shared_ptr<const Link> own;  // what was decided for this very source and target
  Links of_target;                  // the target's other mappings that are most like the source, likest first
  Links target_sample;              // a few of the target's other mappings, the same whatever the source
  Links of_source;
  Links nearby;        // between schemas that resemble the two, nearest first
  float nearness = 0;  // of the first of those, from 0 to 1
};

struct MatchInput {
  std::shared_ptr<const SchemaProfile> source, target;
  History history;
  std::shared_ptr<const Domain> domain;  // if the target is one
  const TypeTable* types = &usual_type_table();
};

// The decided elements of the schemas that are mapped to or from a hub, as examples of the hub's elements.
struct TrainingSet {
  struct Origin {
    const SchemaProfile* schema;
    int element;
    int link;
  };

  std::vector<Item> items;
  std::vector<Origin> origins;            // of each item
  std::vector<std::vector<int>> labels;   // of each item; none for OTHER
  std::vector<std::vector<int>> classes;  // the items of each of the hub's elements, and last those of OTHER
  std::vector<std::vector<int>> refused;  // the items that were rejected for each of the hub's elements
  size_t link_count = 0;

  TrainingSet(const SchemaProfile& hub, const Links& links);
  void add(const SchemaProfile& schema, int element, std::vector<int> its_labels);
};

}  // namespace mkb
