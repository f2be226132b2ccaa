#include "schema/parallel.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <mutex>
#include <set>
#include <thread>

namespace mkb {
namespace {

void dawdle() { std::this_thread::sleep_for(std::chrono::microseconds(200)); }

TEST(ParallelFor, DoesEachPieceOnce) {
  for (const size_t count : {0, 1, 2, 1000}) {
    std::vector<int> done(count);
    parallel_for(count, [&](size_t i) { ++done.at(i); });
    EXPECT_THAT(done, testing::Each(1));
  }
}

TEST(ParallelFor, NestedCallsShareTheCores) {
  std::vector<int> done(size_t{4} * 5 * 3);
  std::atomic<unsigned> busy = 0;
  parallel_for(4, [&](size_t i) {
    parallel_for(5, [&](size_t j) {
      parallel_for(3, [&](size_t k) {
        EXPECT_LE(++busy, std::thread::hardware_concurrency());
        dawdle();
        ++done[(i * 5 + j) * 3 + k];
        --busy;
      });
    });
  });
  EXPECT_THAT(done, testing::Each(1));
}

TEST(ParallelFor, RethrowsOnceNoWorkIsRunningAndCanBeUsedAgain) {
  for (size_t faulty = 0; faulty < 12; ++faulty) {
    std::atomic<int> busy = 0;
    const auto work = [&](size_t piece) {
      if (piece == faulty) throw std::runtime_error("broken");
      ++busy;
      dawdle();
      --busy;
    };
    EXPECT_THAT([&] { parallel_for(3, [&](size_t i) { parallel_for(4, [&](size_t j) { work(4 * i + j); }); }); },
                testing::ThrowsMessage<std::runtime_error>("broken"));
    EXPECT_EQ(busy, 0);
  }
  std::mutex mutex;
  std::set<std::thread::id> threads;
  const size_t wanted = std::min(2U, std::thread::hardware_concurrency());
  const auto arrived = [&] {
    const std::scoped_lock lock(mutex);
    threads.insert(std::this_thread::get_id());
    return threads.size();
  };
  parallel_for(2, [&](size_t) {
    for (int attempt = 0; attempt < 100'000 && arrived() < wanted; ++attempt) dawdle();
  });
  EXPECT_EQ(threads.size(), wanted);
}

TEST(InParallel, RunsEveryJob) {
  std::array<int, 3> done{};
  in_parallel([&] { done[0] = 1; }, [&] { done[1] = 2; }, [&] { done[2] = 3; });
  EXPECT_THAT(done, testing::ElementsAre(1, 2, 3));
}

}  // namespace
}  // namespace mkb
