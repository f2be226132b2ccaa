// Keeps the facts on disk and the Memory in RAM in step: through each write, at a start, and after a fault.
// Safe from any thread.
#pragma once

#include <deque>
#include <future>
#include <mutex>

#include "mkb/knowledge_base.h"
#include "mkb/store/facts.h"

namespace mkb {

// One atomic write in the making. `facts` does not show it.
struct Change {
  // Takes the next revision. The record can be filled in until the change is committed.
  AuditRecord& audit(Action action, const std::string& schema = {}, const std::string& target = {});

  const Facts facts;
  const std::string who;
  Batch batch;
  FactChange lesson;  // what the Memory is told
  std::deque<AuditRecord> records;
};

// Throws Fault::outdated unless `revision`, which is 0 for what does not exist, is the one that the author expects.
void check_expected(const Author& author, uint64_t revision, std::string_view what);

Statistics statistics_of(const Totals& totals, const Database* database);

class Ledger {
 public:
  explicit Ledger(const OpenOptions& options);

  // A reader loads it only when it is first asked for, since listing and exporting need only the facts.
  const Memory& memory() const;
  Facts read() const { return Facts(database_ ? database_->snapshot() : Snapshot()); }
  Statistics statistics() const;

  void require_writable() const;

  // Lets `make` fill in a change, and commits it unless it is empty. If `make` throws, nothing is written.
  void write(const std::string& who, const std::function<void(Change&)>& make);

  // Does nothing unless a write has failed.
  void recover() {
    write({}, [](Change&) {});
  }

  void compact(std::atomic<bool>& cancelled);

 private:
  void restore();
  void rebuild(const OpenOptions& options);
  Memory::Update stage(FactChange lesson, Batch& batch) const;

  const std::unique_ptr<Database> database_;
  const bool writable_;
  Memory memory_;
  std::shared_future<void> learnt_;
  std::mutex writing_;
  // The update of a write that failed, with its revision. Recovery tells whether the disk has it.
  std::optional<std::pair<uint64_t, Memory::Update>> in_doubt_;
};

}  // namespace mkb
