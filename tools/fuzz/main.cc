// The entry points of libFuzzer. MKB_FUZZ_TARGET names the parser; without it, the program lists each with its seeds.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "tools/fuzz/targets.h"

namespace mkb {
namespace {

const FuzzTarget& chosen_target() {
  static const char* const kName = std::getenv("MKB_FUZZ_TARGET");
  static const auto kFound = std::ranges::find(fuzz_targets(), kName == nullptr ? "" : kName, &FuzzTarget::name);
  if (kFound != fuzz_targets().end()) return *kFound;
  for (const FuzzTarget& target : fuzz_targets()) {
    std::vector<std::string> seeds;
    std::ranges::copy(target.seeds(), std::back_inserter(seeds));
    fmt::print("{} {}\n", target.name, fmt::join(seeds, ","));
  }
  std::exit(kName == nullptr ? EXIT_SUCCESS : EXIT_FAILURE);
}

}  // namespace
}  // namespace mkb

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  mkb::chosen_target();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  mkb::chosen_target().accepts({reinterpret_cast<const char*>(data), size});
  return 0;
}
