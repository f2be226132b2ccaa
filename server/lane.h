// Lets only a few long requests run at once, so that they leave cores and memory for the short ones, which never wait.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "server/http/message.h"

namespace mkb {

class Lane {
 public:
  using Turn = std::shared_ptr<void>;  // lasts until its last copy is gone

  Lane() : Lane(std::max(2U, std::thread::hardware_concurrency() / 2), 32) {}
  Lane(size_t running, size_t waiting) : running_(running), waiting_(waiting) {}

  size_t width() const { return running_; }

  // Waits for a turn, in order of arrival. Throws Problem if too many are waiting already.
  Turn enter() {
    std::unique_lock lock(mutex_);
    if (came_ - left_ >= running_ + waiting_) throw Problem(503, "Too many long requests wait. Try again shortly.");
    const size_t ticket = came_++;
    moved_.wait(lock, [&] { return ticket < left_ + running_; });
    lock.unlock();
    return {this, [](Lane* lane) { lane->leave(); }};
  }

 private:
  void leave() {
    const std::lock_guard lock(mutex_);
    ++left_;
    moved_.notify_all();
  }

  size_t running_, waiting_;
  std::mutex mutex_;
  std::condition_variable moved_;
  size_t came_ = 0, left_ = 0;
};

}  // namespace mkb
