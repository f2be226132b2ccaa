// Real RocksDB on a disk that fills up, fails to sync, or loses power.
#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include <mutex>

#include "tests/store/support.h"

namespace mkb {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

enum class Trouble { full, sync, power };

class FaultyDisk : public rocksdb::FileSystemWrapper {
 public:
  FaultyDisk() : FileSystemWrapper(FileSystem::Default()) {}
  const char* Name() const override { return "FaultyDisk"; }

  // The trouble starts after that many more appends and syncs, and lasts until mend().
  void plan(Trouble trouble, int after) {
    trouble_ = trouble;
    calm_ = after;
  }
  void mend() { calm_ = INT32_MAX; }
  bool troubled() const { return calm_ < 0; }

  // Of what was not synced, keeps nothing or a torn half.
  void lose_unsynced(bool torn) {
    for (const auto& [file, synced] : synced_) {
      if (!std::filesystem::exists(file)) continue;
      std::filesystem::resize_file(file, torn ? (*synced + std::filesystem::file_size(file)) / 2 : synced->load());
    }
    synced_.clear();
  }

  IOStatus NewWritableFile(const std::string& name, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* file, IODebugContext* debug) override {
    if (powerless()) return IOStatus::IOError("no power");
    IOStatus status = target()->NewWritableFile(name, options, file, debug);
    const std::lock_guard lock(mutex_);
    if (status.ok()) *file = std::make_unique<File>(std::move(*file), *this, synced_[name] = std::make_shared<Size>(0));
    return status;
  }

  IOStatus RenameFile(const std::string& from, const std::string& to, const IOOptions& options,
                      IODebugContext* debug) override {
    if (powerless()) return IOStatus::IOError("no power");
    const std::lock_guard lock(mutex_);
    if (synced_.contains(from)) synced_[to] = synced_[from];
    return target()->RenameFile(from, to, options, debug);
  }

  IOStatus DeleteFile(const std::string& name, const IOOptions& options, IODebugContext* debug) override {
    return powerless() ? IOStatus::IOError("no power") : target()->DeleteFile(name, options, debug);
  }

 private:
  using Size = std::atomic<uint64_t>;

  class File : public rocksdb::FSWritableFileOwnerWrapper {
   public:
    File(std::unique_ptr<FSWritableFile> file, FaultyDisk& disk, std::shared_ptr<Size> synced)
        : FSWritableFileOwnerWrapper(std::move(file)), disk_(disk), synced_(std::move(synced)) {}

    IOStatus Append(const rocksdb::Slice& data, const IOOptions& options, IODebugContext* debug) override {
      if (--disk_.calm_ >= 0 || disk_.trouble_ == Trouble::sync) return target()->Append(data, options, debug);
      if (disk_.powerless()) return IOStatus::IOError("no power");
      target()->Append({data.data(), data.size() / 2}, options, debug);
      return IOStatus::NoSpace("injected");
    }
    IOStatus Append(const rocksdb::Slice& data, const IOOptions& options, const rocksdb::DataVerificationInfo&,
                    IODebugContext* debug) override {
      return Append(data, options, debug);
    }
    // The real sync is left out: what counts as synced here is what survives lose_unsynced().
    IOStatus Sync(const IOOptions& options, IODebugContext* debug) override {
      if (--disk_.calm_ < 0 && disk_.trouble_ != Trouble::full) return IOStatus::IOError("injected sync failure");
      *synced_ = target()->GetFileSize(options, debug);
      return IOStatus::OK();
    }
    IOStatus Fsync(const IOOptions& options, IODebugContext* debug) override { return Sync(options, debug); }

   private:
    FaultyDisk& disk_;
    std::shared_ptr<Size> synced_;
  };

  bool powerless() const { return troubled() && trouble_ == Trouble::power; }

  std::atomic<Trouble> trouble_ = Trouble::full;
  std::atomic<int> calm_ = INT32_MAX;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Size>> synced_;
};

// RocksDB sleeps for a second after each failure in the background.
class ImpatientEnv : public rocksdb::EnvWrapper {
 public:
  using EnvWrapper::EnvWrapper;
  void SleepForMicroseconds(int time) override { target()->SleepForMicroseconds(std::min(time, 1000)); }
};

class Faults : public StoreTest {
 protected:
  Faults() {
    options.env = &env;
    open_with_schemas();
  }
  ~Faults() override { kb.reset(); }

  // Writes and compacts until something fails, and returns the message.
  std::string work_until_failure() {
    try {
      for (int step = 0;; ++step) {
        const std::string id = "s" + std::to_string(attempts++);
        kb->put_schema(leads(id));
        kb->put_mapping(edit_of({{"/ph", "/phone"}}, {}, {}, id));
        acknowledged.push_back(id);
        if (step == 0) kb->compact();
      }
    } catch (const Error& error) {
      EXPECT_EQ(error.fault(), Fault::unavailable) << error.what();
      return error.what();
    }
  }

  // Nothing acknowledged is lost, and what is in RAM is what is on the disk.
  void expect_sound() {
    for (const std::string& id : acknowledged) EXPECT_EQ(kb->mapping(id, "crm").decisions.correspondences.size(), 1);
    EXPECT_THAT(check_store(options.folder).problems, IsEmpty());
    EXPECT_EQ(kb->match("leads", "crm").revision, kb->statistics().revision);
    const KnowledgeBase rebuilt({.folder = options.folder, .access = Access::read_only, .rebuild = true});
    EXPECT_THAT(scores_of(*kb, "leads", "crm"), Near(scores_of(rebuilt, "leads", "crm")));
  }

  void power_cycle(bool torn) {
    disk->plan(Trouble::power, -1);
    kb.reset();
    disk->lose_unsynced(torn);
    disk->mend();
    reopen();
  }

  void sweep(Trouble trouble, const std::string& words) {
    for (int after = 0; after < 30; after += after < 6 ? 1 : 3) {
      SCOPED_TRACE(after);
      disk->plan(trouble, after);
      EXPECT_THAT(work_until_failure(), HasSubstr(words));
      EXPECT_THAT([&] { kb->put_schema(leads("refused")); }, Fails(Fault::unavailable, words));
      EXPECT_THAT(kb->statistics().fault, HasSubstr("injected"));
      EXPECT_EQ(kb->schema("crm").schema.elements.size(), 3);
      EXPECT_EQ(kb->match("leads", "crm").matches.size(), 3);
      disk->mend();
      kb->put_domain("crm", {.synonyms = {{"try", std::to_string(after)}}});
      EXPECT_EQ(kb->statistics().fault, "");
      expect_sound();
    }
    power_cycle(false);
    expect_sound();
  }

  std::shared_ptr<FaultyDisk> disk = std::make_shared<FaultyDisk>();
  ImpatientEnv env{rocksdb::NewCompositeEnv(disk)};
  std::vector<std::string> acknowledged;
  int attempts = 0;
};

TEST_F(Faults, AFullDiskStopsWritesOnlyWhileItLasts) { sweep(Trouble::full, "Free some disk space"); }

TEST_F(Faults, AFailedSyncStopsWritesOnlyWhileItLasts) { sweep(Trouble::sync, "Check the disk"); }

TEST_F(Faults, APowerCutLosesNothingAcknowledged) {
  for (int after = 0; after < 30; after += after < 6 ? 1 : 3) {
    SCOPED_TRACE(after);
    disk->plan(Trouble::power, after);
    work_until_failure();
    power_cycle(/*torn=*/after % 4 == 1);
    expect_sound();
  }
}

TEST_F(Faults, ItRecoversWithNobodyWriting) {
  options.pause = std::chrono::milliseconds(5);
  reopen();
  disk->plan(Trouble::sync, 0);
  work_until_failure();
  disk->mend();
  EXPECT_TRUE(eventually([&] {
    return kb->statistics().fault.empty() && kb->match("leads", "crm").revision == kb->statistics().revision;
  }));
  expect_sound();
}

}  // namespace
}  // namespace mkb
