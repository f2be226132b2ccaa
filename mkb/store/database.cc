#include "mkb/store/database.h"

#include <fmt/core.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>

#include <map>
#include <thread>
#include <utility>

#include "mkb/store/folder.h"
#include "schema/error.h"

namespace mkb {
namespace {

constexpr size_t kMegabyte = size_t{1} << 20;

// RocksDB's own log would quote keys, and would make opening slower.
class NoLog : public rocksdb::Logger {
 public:
  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

rocksdb::DBOptions database_options(Access access, rocksdb::Env* env) {
  rocksdb::DBOptions options;
  options.env = env;
  options.create_if_missing = access == Access::create;
  options.create_missing_column_families = true;
  options.info_log = std::make_shared<NoLog>();
  options.stats_dump_period_sec = options.stats_persist_period_sec = 0;
  options.allow_fallocate = false;
  options.max_file_opening_threads = 1;
  options.max_total_wal_size = 64 * kMegabyte;
  options.max_bgerror_resume_count = 0;
  // The default would drop, without a word, the acknowledged writes that follow a damaged one.
  options.wal_recovery_mode = access == Access::salvage ? rocksdb::WALRecoveryMode::kPointInTimeRecovery
                                                        : rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  return options;
}

// In the order of Family.
std::vector<rocksdb::ColumnFamilyDescriptor> family_descriptors() {
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = rocksdb::NewLRUCache(16 * kMegabyte, /*num_shard_bits=*/2);
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.checksum = rocksdb::kXXH3;
  rocksdb::ColumnFamilyOptions options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.compression = rocksdb::kLZ4Compression;
  options.write_buffer_size = 16 * kMegabyte;
  // It rewrites a bulk import far fewer times than levelled compaction does.
  options.compaction_style = rocksdb::kCompactionStyleUniversal;
  options.level0_file_num_compaction_trigger = 8;
  options.compaction_options_universal.size_ratio = 50;
  options.compaction_options_universal.min_merge_width = 4;
  return {{rocksdb::kDefaultColumnFamilyName, options}, {"schemas", options}, {"derived", options}};
}

// Changes whenever a writer adds or drops a file.
std::map<std::string, uintmax_t> manifest_sizes(const std::filesystem::path& database) {
  std::map<std::string, uintmax_t> sizes;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(database, ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with("MANIFEST")) sizes[name] = entry.file_size(ignored);
  }
  return sizes;
}

}  // namespace

// Keeps the first failure of a write, a flush or a compaction. The one way back from any of them is to open again.
class FaultWatch : public rocksdb::EventListener {
 public:
  void note(const std::string& fault) {
    const std::lock_guard lock(mutex_);
    if (fault_.empty()) fault_ = fault;
  }
  std::string fault() const {
    const std::lock_guard lock(mutex_);
    return fault_;
  }
  void OnBackgroundError(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status* status) override {
    note(status->ToString());
  }
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status /*status*/,
                            bool* automatic) override {
    *automatic = false;
  }

 private:
  mutable std::mutex mutex_;
  std::string fault_;
};

// One opening of RocksDB.
struct Connection {
  Connection(const Folder& folder, Access access, rocksdb::Env* env)
      : name(folder.path()), writable(is_writing(access)) {
    rocksdb::DBOptions options = database_options(access, env);
    options.listeners = {watch};
    const rocksdb::Status status = writable ? open(options, folder.database()) : open_beside_writer(options, folder);
    // RocksDB reports a file that is gone in any of these ways.
    const bool missing = status.IsNotFound() || status.IsPathNotFound() || status.IsInvalidArgument();
    check(missing ? rocksdb::Status::Corruption(status.ToString()) : status, "opened");
  }
  ~Connection() { close(); }

  rocksdb::Status open(const rocksdb::DBOptions& options, const std::string& path) {
    return writable ? rocksdb::DB::Open(options, path, family_descriptors(), &families, &db)
                    : rocksdb::DB::OpenForReadOnly(options, path, family_descriptors(), &families, &db);
  }

  // A writer may move its log into a table between our reading the list of tables and our reading the log.
  rocksdb::Status open_beside_writer(const rocksdb::DBOptions& options, const Folder& folder) {
    for (int attempt = 0; attempt < 100; ++attempt) {
      const auto before = manifest_sizes(folder.database());
      rocksdb::Status status = open(options, folder.database());
      if (manifest_sizes(folder.database()) == before) return status;
      close();
    }
    return rocksdb::Status::Busy("another process keeps changing it");
  }

  void close() {
    for (rocksdb::ColumnFamilyHandle* family : std::exchange(families, {})) db->DestroyColumnFamilyHandle(family);
    delete std::exchange(db, nullptr);
  }

  void check(const rocksdb::Status& status, std::string_view done) const {
    if (status.ok()) return;
    if (status.IsCorruption()) {
      throw Error(
          Fault::unavailable,
          fmt::format("The store \"{}\" is damaged ({}). Run `mkb check` on it; if that cannot mend it, restore "
                      "a backup.",
                      name, status.ToString()));
    }
    throw Error(Fault::unavailable,
                fmt::format("The store \"{}\" cannot be {} ({}). {}, then try again.", name, done, status.ToString(),
                            status.IsNoSpace() ? "Free some disk space" : "Check the disk"));
  }

  void check_written(const rocksdb::Status& status) const {
    if (!status.ok()) watch->note(status.ToString());
    check(status, "written");
  }

  rocksdb::ColumnFamilyHandle*& operator[](Family family) { return families[static_cast<size_t>(family)]; }

  const std::string name;
  const bool writable;
  const std::shared_ptr<FaultWatch> watch = std::make_shared<FaultWatch>();
  rocksdb::DB* db = nullptr;
  std::vector<rocksdb::ColumnFamilyHandle*> families;
};

struct Snapshot::Moment {
  explicit Moment(std::shared_ptr<Connection> open) : connection(std::move(open)) {
    if (connection->writable) options.snapshot = connection->db->GetSnapshot();
  }
  ~Moment() {
    if (options.snapshot) connection->db->ReleaseSnapshot(options.snapshot);
  }

  std::shared_ptr<Connection> connection;
  rocksdb::ReadOptions options;
};

Snapshot::Snapshot(std::shared_ptr<Connection> connection) : moment_(std::make_shared<Moment>(std::move(connection))) {}

std::optional<std::string> Snapshot::get(const Key& key) const {
  if (!moment_) return std::nullopt;
  Connection& connection = *moment_->connection;
  std::string value;
  const rocksdb::Status status = connection.db->Get(moment_->options, connection[key.family], key.text, &value);
  if (status.IsNotFound()) return std::nullopt;
  connection.check(status, "read");
  return value;
}

void Snapshot::scan(const Key& prefix, const Visitor& visit, std::string_view after) const {
  if (!moment_) return;
  Connection& connection = *moment_->connection;
  // Without a bound, RocksDB would walk over all the deleted keys that follow the prefix.
  std::string end = prefix.text.substr(0, prefix.text.find_last_not_of('\xff') + 1);
  if (!end.empty()) ++end.back();
  const rocksdb::Slice bound(end);
  rocksdb::ReadOptions options = moment_->options;
  options.iterate_upper_bound = end.empty() ? nullptr : &bound;
  options.fill_cache = prefix.family == Family::facts;

  const std::unique_ptr<rocksdb::Iterator> at(connection.db->NewIterator(options, connection[prefix.family]));
  at->Seek(after.empty() ? prefix.text : prefix.text + std::string(after) + '\0');
  while (at->Valid() && at->key().starts_with(prefix.text) &&
         visit(at->key().ToStringView().substr(prefix.text.size()), at->value().ToStringView())) {
    at->Next();
  }
  connection.check(at->status(), "read");
}

Database::Database(const std::filesystem::path& folder, Access access, rocksdb::Env* env)
    : folder_(std::make_unique<Folder>(folder, access)), env_(env ? env : rocksdb::Env::Default()) {
  const bool marked = folder_->marked();
  connection_ =
      std::make_shared<Connection>(*folder_, marked && access == Access::create ? Access::write : access, env_);
  if (!marked && connection_->writable) folder_->mark();
}

// With the log emptied, the next opening has nothing to replay. If this fails, the log still holds everything.
Database::~Database() {
  if (connection_->writable && fault().empty()) connection_->db->Flush({}, connection_->families);
}

std::shared_ptr<Connection> Database::connection() const {
  const std::lock_guard lock(mutex_);
  return connection_;
}

Snapshot Database::snapshot() const { return Snapshot(connection()); }

void Database::write(const std::vector<Write>& writes) {
  const auto open = connection();
  size_t bytes = 0;
  for (const auto& [key, value] : writes) bytes += 16 + key.text.size() + (value ? value->size() : 0);
  rocksdb::WriteBatch batch(bytes);
  for (const auto& [key, value] : writes) {
    rocksdb::ColumnFamilyHandle* family = (*open)[key.family];
    open->check(value ? batch.Put(family, key.text, *value) : batch.Delete(family, key.text), "written");
  }
  rocksdb::WriteOptions options;
  options.sync = true;
  open->check_written(open->db->Write(options, &batch));
}

std::string Database::fault() const { return connection()->watch->fault(); }

// After a failed sync nobody knows what the log holds. Opening again reads what is there and writes it to new files.
// That fails for as long as the disk does, so readers first move to a read-only opening.
void Database::recover() {
  const auto replace = [&](std::shared_ptr<Connection> next) {
    const std::lock_guard lock(mutex_);
    return std::exchange(connection_, std::move(next));
  };
  if (connection()->writable) {
    auto reading = std::make_shared<Connection>(*folder_, Access::read_only, env_);
    reading->watch->note(fault());
    const std::shared_ptr<Connection> failed = replace(std::move(reading));
    while (failed.use_count() > 1) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  replace(std::make_shared<Connection>(*folder_, Access::write, env_));
}

void Database::clear(Family family) {
  Connection& open = *connection_;
  const rocksdb::ColumnFamilyDescriptor descriptor = family_descriptors()[static_cast<size_t>(family)];
  open.check_written(open.db->DropColumnFamily(open[family]));
  rocksdb::ColumnFamilyHandle* fresh = nullptr;
  open.check_written(open.db->CreateColumnFamily(descriptor.options, descriptor.name, &fresh));
  open.db->DestroyColumnFamilyHandle(std::exchange(open[family], fresh));
}

bool Database::compact(std::atomic<bool>& cancelled) {
  const auto open = connection();
  // Compaction keeps whatever an older snapshot can see.
  const uint64_t now = open->db->GetLatestSequenceNumber();
  for (uint64_t oldest = 0;
       open->db->GetIntProperty(rocksdb::DB::Properties::kOldestSnapshotSequence, &oldest) && oldest && oldest < now;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  open->check_written(open->db->Flush({}, open->families));  // which deletes the log
  rocksdb::CompactRangeOptions options;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForce;
  options.canceled = &cancelled;
  for (rocksdb::ColumnFamilyHandle* family : open->families) {
    const rocksdb::Status status = open->db->CompactRange(options, family, nullptr, nullptr);
    if (cancelled) return false;
    open->check_written(status);
  }
  return true;
}

uint64_t Database::disk_bytes() const {
  uint64_t bytes = 0;
  std::error_code gone;
  for (const auto& entry : std::filesystem::directory_iterator(folder_->database(), gone)) {
    const uintmax_t size = entry.file_size(gone);
    if (!gone) bytes += size;
  }
  return bytes;
}

}  // namespace mkb
