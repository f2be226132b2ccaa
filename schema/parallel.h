#pragma once

#include <array>
#include <cstddef>
#include <functional>

namespace mkb {

// Calls work(0) ... work(count - 1), in any order, on up to one thread for each core, and rethrows what one throws.
// Starting a thread takes tens of microseconds, so the whole should be worth more. Nested calls share the cores.
void parallel_for(size_t count, const std::function<void(size_t)>& work);

// Runs the jobs side by side. Give the longest first.
template <class... Jobs>
void in_parallel(const Jobs&... jobs) {
  const std::array<std::function<void()>, sizeof...(jobs)> all = {jobs...};
  parallel_for(all.size(), [&](size_t i) { all[i](); });
}

}  // namespace mkb
