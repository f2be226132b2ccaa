#include "mkb/worker.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace mkb {
namespace {

constexpr size_t kJobsKept = 100;
constexpr int kMaxWaits = 20;
constexpr int kRestFactor = 4;  // so that upkeep takes no more than a fifth of the time
constexpr uint64_t kMinChanges = 20;

// Once a tenth of the decisions are new, or the last training saw something that has been deleted.
bool retraining_is_due(const Totals& totals) {
  return totals.changes - totals.trained_changes >= std::max(kMinChanges, totals.decisions / 10) ||
         (totals.trained_revision > 0 && totals.deleted_revision > totals.trained_from);
}

}  // namespace

bool retrain_ledger(Ledger& ledger, const Progress& progress, const std::string& who) {
  // Between writes, the Memory has all that the totals count.
  Totals start;
  ledger.write(who, [&](const Change& change) { start = change.batch.totals; });
  std::optional<std::string> result = ledger.memory().train(progress);
  if (!result) return false;
  ledger.write(who, [&](Change& change) {
    Totals& totals = change.batch.totals;
    if (totals.trained_from > start.revision) return;  // another one began later and has finished first
    totals.trained_revision = change.audit(Action::retrain).revision;
    totals.trained_from = start.revision;
    totals.trained_changes = start.changes;
    change.batch.put_training({kDerivedVersion, *result});
    change.lesson.training = std::move(result);
  });
  return true;
}

Worker::Worker(Ledger& ledger, const OpenOptions& options) : ledger_(ledger), options_(options) {
  if (!options.folder.empty() && is_writing(options.access)) thread_ = std::thread(&Worker::run, this);
}

Worker::~Worker() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
}

Job Worker::start(const std::string& who, bool automatic) {
  ledger_.require_writable();
  const std::lock_guard lock(mutex_);
  if (entries_.empty() || entries_.front()->job.state != JobState::queued) {
    const uint64_t id = entries_.empty() ? 1 : entries_.front()->job.id + 1;
    entries_.push_front(
        std::make_shared<Entry>(Entry{{.id = id, .automatic = automatic, .created = now_in_milliseconds()}, who}));
    if (entries_.size() > kJobsKept) entries_.pop_back();
    wake_.notify_one();
  }
  return entries_.front()->job;
}

Worker::Entry& Worker::entry(uint64_t id) {
  const auto found = std::ranges::find(entries_, id, [](const auto& entry) { return entry->job.id; });
  if (found != entries_.end()) return **found;
  throw Error(Fault::not_found,
              fmt::format("There is no job {}. Only the last {} since the start are kept; list them.", id, kJobsKept));
}

Job Worker::cancel(uint64_t id) {
  const std::lock_guard lock(mutex_);
  Entry& found = entry(id);
  found.cancelled = true;
  if (found.job.state == JobState::queued) {
    found.job.state = JobState::cancelled;
    found.job.finished = now_in_milliseconds();
  }
  return found.job;
}

Job Worker::job(uint64_t id) {
  const std::lock_guard lock(mutex_);
  return entry(id).job;
}

std::vector<Job> Worker::jobs() {
  const std::lock_guard lock(mutex_);
  std::vector<Job> jobs(entries_.size());
  std::ranges::transform(entries_, jobs.begin(), [](const auto& entry) { return entry->job; });
  return jobs;
}

void Worker::run() {
  while (!stopping_) {
    std::unique_lock lock(mutex_);
    const auto queued = [&] { return !entries_.empty() && entries_.front()->job.state == JobState::queued; };
    wake_.wait_for(lock, options_.pause, [&] { return stopping_ || queued(); });
    const std::shared_ptr<Entry> next = queued() ? entries_.front() : nullptr;
    if (next) next->job.state = JobState::running;
    lock.unlock();
    if (next) run_job(*next);
    try {
      if (!stopping_) keep_up();
    } catch (const std::exception& error) {
      say(error.what());
    }
  }
}

void Worker::run_job(Entry& entry) {
  const auto progress = [&](double share) {
    const std::lock_guard lock(mutex_);
    entry.job.progress = std::clamp(share, entry.job.progress, 1.0);
    return !entry.cancelled && !stopping_;
  };
  const Clock::time_point began = Clock::now();
  JobState state = JobState::failed;
  std::string error;
  try {
    state = retrain_ledger(ledger_, progress, entry.who) ? JobState::done : JobState::cancelled;
  } catch (const std::exception& failure) {
    error = failure.what();
  }
  // One that did not finish is still due, and must not start again at once.
  rest_until_ =
      Clock::now() + kRestFactor * (Clock::now() - began) + (state == JobState::done ? 0 : kMaxWaits) * options_.pause;
  say(fmt::format("Retraining job {}: {}.{}{}", entry.job.id, job_state_name(state), error.empty() ? "" : " ", error));

  const std::lock_guard lock(mutex_);
  entry.job.state = state;
  entry.job.error = error;
  entry.job.finished = now_in_milliseconds();
  if (state == JobState::done) entry.job.progress = 1;
}

void Worker::keep_up() {
  ledger_.recover();
  const Totals totals = ledger_.read().totals();
  const bool retrain = options_.auto_retrain && retraining_is_due(totals);
  const bool paused = std::exchange(seen_revision_, totals.revision) == totals.revision;
  waits_ = retrain || totals.erase_revision != 0 ? waits_ + 1 : 0;
  if (waits_ == 0 || (!paused && waits_ < kMaxWaits) || Clock::now() < rest_until_) return;
  waits_ = 0;
  if (totals.erase_revision != 0) {
    const Clock::time_point began = Clock::now();
    rest_until_ = began + kMaxWaits * options_.pause;  // in case it fails
    ledger_.compact(stopping_);
    rest_until_ = Clock::now() + kRestFactor * (Clock::now() - began);
    if (!stopping_) say("Compacted the store, to erase what was deleted.");
  }
  if (retrain) start({}, true);
}

void Worker::say(const std::string& message) const {
  if (options_.log) options_.log(message);
}

}  // namespace mkb
