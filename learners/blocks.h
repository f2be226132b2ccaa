#pragma once

#include <algorithm>

#include "schema/parallel.h"

namespace mkb {

// Calls work(0) ... work(count - 1) in parallel, where it takes `run` of them to be worth a thread.
template <class Work>
void parallel_in_runs(size_t count, size_t run, const Work& work) {
  parallel_for((count + run - 1) / run, [&](size_t share) {
    for (size_t i = share * run; i < std::min(count, (share + 1) * run); ++i) work(i);
  });
}

// Calls work(first, count) in parallel for runs of rows, so that no table of `width` columns grows large.
// The runs depend on the two sizes alone, so results do not depend on the number of cores.
inline void for_each_block(size_t rows, size_t width, const std::function<void(int, int)>& work) {
  constexpr size_t kCells = 600'000;
  const size_t blocks = std::min(rows, 1 + rows * width / kCells);
  parallel_for(blocks, [&](size_t block) {
    const size_t first = rows * block / blocks;
    work(static_cast<int>(first), static_cast<int>(rows * (block + 1) / blocks - first));
  });
}

}  // namespace mkb
