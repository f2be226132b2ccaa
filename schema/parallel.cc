#include "schema/parallel.h"

#include <atomic>
#include <boost/scope_exit.hpp>
#include <future>
#include <thread>
#include <vector>

namespace mkb {
namespace {

// The cores that an outermost call and the calls inside it are not using.
thread_local std::atomic<int>* spare_cores = nullptr;

bool take_core(std::atomic<int>& spare) {
  int seen = spare;
  return seen > 0 && spare.compare_exchange_strong(seen, seen - 1);
}

}  // namespace

void parallel_for(size_t count, const std::function<void(size_t)>& work) {
  static const auto cores = static_cast<int>(std::thread::hardware_concurrency());
  std::atomic<int> own_spare = cores - 1;
  std::atomic<int>* const outer = spare_cores;
  std::atomic<int>& spare = outer != nullptr ? *outer : own_spare;
  std::atomic<size_t> next = 0;
  const auto drain = [&](const auto& before_each) {
    spare_cores = &spare;
    BOOST_SCOPE_EXIT_ALL(&) {
      next = count;
      spare_cores = outer;
    };
    for (size_t i = next++; i < count; i = next++) {
      before_each(i);
      work(i);
    }
  };
  const auto help = [&] {
    BOOST_SCOPE_EXIT_ALL(&) { ++spare; };
    drain([](size_t) {});
  };
  std::vector<std::future<void>> helpers;
  drain([&](size_t i) {
    for (size_t left = count - i; left > 1 && take_core(spare); --left) {
      helpers.push_back(std::async(std::launch::async, help));
    }
  });
  ++spare;  // while it waits
  BOOST_SCOPE_EXIT_ALL(&) { --spare; };
  for (auto& helper : helpers) helper.get();
}

}  // namespace mkb
