// The quick part of fuzzing: each parser's seeds, among them the inputs that once broke it, and mutations of them.
#include <gtest/gtest.h>

#include <random>

#include "importers/files.h"
#include "tools/fuzz/targets.h"

namespace mkb {
namespace {

std::string mutated(std::string bytes, std::mt19937& random) {
  const size_t at = random() % bytes.size();
  const size_t size = 1 + random() % 16;
  switch (random() % 5) {
    case 0:
      return bytes.substr(0, at);
    case 1:
      return bytes.erase(at, size);
    case 2:
      return bytes.insert(at, bytes.substr(random() % bytes.size(), size));
    case 3:
      return bytes.replace(at, 1, 1, bytes[random() % bytes.size()]);
    default:
      return bytes.replace(at, 1, 1, static_cast<char>(random()));
  }
}

class Replay : public testing::TestWithParam<size_t> {};

TEST_P(Replay, ReadsOrRefusesEachSeedAndItsMutations) {
  constexpr size_t kMutations = 300;
  const FuzzTarget& target = fuzz_targets()[GetParam()];
  const std::vector<std::filesystem::path> seeds = target.seeds();
  std::mt19937 random(1);
  size_t accepted = 0;
  for (const std::filesystem::path& seed : seeds) {
    const std::string bytes(LocalFile(seed).bytes());
    ASSERT_NO_THROW(accepted += target.accepts(bytes) ? 1 : 0) << seed;
    for (size_t i = 0; i < kMutations / seeds.size(); ++i) {
      const std::string mutation = mutated(bytes, random);
      ASSERT_NO_THROW(target.accepts(mutation)) << testing::PrintToString(mutation);
    }
  }
  EXPECT_GT(accepted, 0) << "A parser needs a seed that it reads to the end.";
}

INSTANTIATE_TEST_SUITE_P(Parsers, Replay, testing::Range<size_t>(0, fuzz_targets().size()), [](const auto& test) {
  std::string name(fuzz_targets()[test.param].name);
  std::erase(name, '-');
  return name;
});

}  // namespace
}  // namespace mkb
