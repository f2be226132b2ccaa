#include "schema/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace mkb {

void parallel_for(size_t count, const std::function<void(size_t)>& work) {
  static const size_t cores = std::thread::hardware_concurrency();
  thread_local bool nested = false;
  if (nested || count < 2) {
    for (size_t i = 0; i < count; ++i) work(i);
    return;
  }
  std::atomic<size_t> next = 0;
  const auto drain = [&] {
    nested = true;
    try {
      for (size_t i = next++; i < count; i = next++) work(i);
    } catch (...) {
      nested = false;
      next = count;
      throw;
    }
    nested = false;
  };
  std::vector<std::future<void>> helpers;
  for (size_t i = 1; i < std::min(cores, count); ++i) helpers.push_back(std::async(std::launch::async, drain));
  drain();
  for (auto& helper : helpers) helper.get();
}

}  // namespace mkb
