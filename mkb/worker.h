// The background thread of a knowledge base. It runs the retraining jobs, and sees to what is due: recovery after a
// fault, compaction after a deletion, and retraining after enough changes. Safe from any thread.
#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "mkb/ledger.h"

namespace mkb {

// Trains on the caller's thread, and stores the result. False if `progress` cancelled it.
bool retrain_ledger(Ledger& ledger, const Progress& progress, const std::string& who);

class Worker {
 public:
  Worker(Ledger& ledger, const OpenOptions& options);
  ~Worker();

  Job start(const std::string& who, bool automatic);
  Job cancel(uint64_t id);
  Job job(uint64_t id);
  std::vector<Job> jobs();

 private:
  using Clock = std::chrono::steady_clock;
  struct Entry {
    Job job;
    std::string who;
    bool cancelled = false;
  };

  Entry& entry(uint64_t id);
  void run();
  void run_job(Entry& entry);
  void keep_up();
  void say(const std::string& message) const;

  Ledger& ledger_;
  const OpenOptions options_;

  // Only the thread uses these.
  uint64_t seen_revision_ = 0;
  int waits_ = 0;  // how many pauses something has been due for
  Clock::time_point rest_until_;

  std::mutex mutex_;  // guards the entries
  std::condition_variable wake_;
  std::deque<std::shared_ptr<Entry>> entries_;  // newest first; only the newest can be queued
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace mkb
