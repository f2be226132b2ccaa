// Every parser as a function of bytes, for libFuzzer and for the tests that replay its seeds.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>
#include <vector>

namespace mkb {

struct FuzzTarget {
  std::string_view name;
  std::string_view extensions;  // of the fixtures that seed it
  std::function<void(std::string_view)> parse;

  // False if the parser refuses the bytes with one of the project's own errors. Any other exception is a fault.
  bool accepts(std::string_view bytes) const;

  // Those fixtures, and the files in tools/fuzz/seeds/NAME, in a fixed order.
  std::vector<std::filesystem::path> seeds() const;
};

const std::vector<FuzzTarget>& fuzz_targets();

}  // namespace mkb
