#pragma once

#include <cstddef>
#include <functional>

namespace mkb {

// Calls work(0) ... work(count - 1), in any order, on up to one thread for each core, and rethrows what one throws.
// Starting a thread takes tens of microseconds, so the whole should be worth more. Nested calls run on their caller.
void parallel_for(size_t count, const std::function<void(size_t)>& work);

}  // namespace mkb
