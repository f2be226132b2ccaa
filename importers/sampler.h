// Keeps a bounded sample of a stream of records, whatever its length. The same stream gives the same sample.
//
// The sample is up to kMaxSamples whole records, drawn evenly from all of the stream. It always has the first record,
// and the first values of every element, however rare. Very wide or long records make it smaller.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "schema/schema.h"

namespace mkb {

inline constexpr size_t kMaxSampleBytes = size_t{16} << 20;

class Sampler {
 public:
  // A schema with many tables gives each table a sampler, and a share of the bytes.
  explicit Sampler(size_t max_bytes = kMaxSampleBytes) : max_bytes_(max_bytes) {}

  // Adds a value to the current record, in which an element may have several. `element` indexes the argument of `fill`.
  // The value must be UTF-8. A blank one is ignored, and a long one is cut to kMaxValueBytes.
  void add(size_t element, std::string_view value);
  void end_record();

  // Ends the current record, and sets `values` and `records`, in the order of the stream. Call it once.
  void fill(std::span<Element> elements);

 private:
  struct Cell {
    uint32_t element;
    uint32_t size;
  };
  struct Record {
    uint64_t number = 0;
    uint64_t lot = 0;  // the lowest lots stay
    std::vector<Cell> cells;
    std::string text;  // of the cells, end to end

    size_t bytes() const { return text.size() + cells.size() * sizeof(std::string); }
  };
  struct Tally {
    uint64_t record = UINT64_MAX;  // the last one with a value of this element
    uint32_t in_record = 0;
    uint32_t records = 0;  // counted only while it is rare
  };

  void pin_first_values();

  size_t max_bytes_;
  size_t drawn_bytes_ = 0;
  size_t pinned_bytes_ = 0;
  uint64_t cutoff_ = UINT64_MAX;  // the lowest lot that was ever dropped
  bool current_is_rare_ = false;
  Record current_;
  std::vector<Record> pinned_;  // kept for a rare element's sake
  std::vector<Record> drawn_;   // a heap, with the highest lot on top
  std::vector<Tally> tallies_;
};

}  // namespace mkb
