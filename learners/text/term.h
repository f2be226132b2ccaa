// Text is compared by hash. Hashes are stored, so changing one needs a new kDerivedVersion.
#pragma once

#include <cstdint>
#include <string_view>

namespace mkb {

using Term = uint32_t;

uint64_t hash_text(std::string_view text, uint64_t seed = 0);

inline Term term_of(std::string_view text) { return static_cast<Term>(hash_text(text)); }

// The hash of an ordered pair.
constexpr uint64_t mix(uint64_t first, uint64_t second) {
  uint64_t bits = (first + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9 ^ second;
  bits = (bits ^ bits >> 31) * 0x94d049bb133111eb;
  return bits ^ bits >> 29;
}

constexpr Term mix_terms(uint64_t first, uint64_t second) { return static_cast<Term>(mix(first, second)); }

}  // namespace mkb
