// Builds a schema from nested data (XML, JSON) as it streams past: each distinct path is an element.
// A record, for sampling, is one occurrence of an outermost element that repeats.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "importers/sampler.h"
#include "schema/schema.h"

namespace mkb {

class DataOutline {
 public:
  DataOutline();

  // Enters a child of the current element. Throws Error past kMaxElements or kMaxDepth.
  void open(std::string_view name);
  void close() { open_.pop_back(); }

  // Starts a new occurrence of the current element, which is thereby repeated. At the top, it starts a new record.
  void repeat();
  void mark_repeated() { elements_[open_.back().node].repeated = true; }

  void value(std::string_view text);

  std::vector<Element> take();

 private:
  struct NameHash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  struct Node {
    boost::unordered_flat_map<std::string, uint32_t, NameHash, std::equal_to<>> children;
    uint32_t parent = 0;
    uint64_t last_seen_in = 0;  // the occurrence of its parent
    bool recurs = false;        // has occurred twice in one parent
    bool is_record = false;
  };
  struct Occurrence {
    uint32_t node;
    uint64_t serial;
  };
  struct Event {
    uint32_t node;
    std::string value;  // empty where an occurrence starts
  };

  void note(uint32_t node, std::string_view value);
  void sample(uint32_t node, std::string_view value);
  void end_wait();

  std::vector<Node> nodes_;        // the first is the document
  std::vector<Element> elements_;  // one for each node
  std::vector<Occurrence> open_;
  uint64_t serial_ = 1;
  std::vector<Event> waiting_;  // the first events wait until it is known which elements repeat
  bool waits_ = true;
  size_t path_bytes_ = 0;
  Sampler sampler_;
};

}  // namespace mkb
