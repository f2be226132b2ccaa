// An ordered map from keys to bytes, kept by RocksDB in a store's folder. It knows nothing of what they mean.
//
// Snapshots may be taken and read from any thread. One thread at a time writes and recovers. Every failure is an Error.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rocksdb {
class Env;
}

namespace mkb {

enum class Access {
  create,     // read and write; makes the store if the folder is missing or empty
  write,      // read and write a store that exists
  read_only,  // read the store as it is now, also while another process writes to it; changes no file
  salvage,    // the same, but a damaged log of the latest writes is read as far as it is sound
};

inline bool is_writing(Access access) { return access == Access::create || access == Access::write; }

// RocksDB's column families. Large values are kept apart, so that finding a small one never reads them.
enum class Family { facts, schemas, derived };

struct Key {
  Family family;
  std::string text;
};

struct Write {
  Key key;
  std::optional<std::string> value;  // none: delete it
};

struct Connection;
class Folder;

// The map as it was at one moment. It holds up compaction and recovery, so do not keep it.
class Snapshot {
 public:
  Snapshot() = default;  // of an empty map
  explicit Snapshot(std::shared_ptr<Connection> connection);

  std::optional<std::string> get(const Key& key) const;

  // Visits in order the keys that start with `prefix`, until told false. `rest` is what follows the prefix.
  // If `after` is not empty, it starts with the first whose rest is greater.
  using Visitor = std::function<bool(std::string_view rest, std::string_view value)>;
  void scan(const Key& prefix, const Visitor& visit, std::string_view after = {}) const;

 private:
  struct Moment;
  std::shared_ptr<const Moment> moment_;
};

class Database {
 public:
  Database(const std::filesystem::path& folder, Access access, rocksdb::Env* env = nullptr);
  ~Database();

  Snapshot snapshot() const;

  // All or none, and synced. One that throws may yet be found whole after recover().
  void write(const std::vector<Write>& writes);

  // Why it takes no writes until recover() succeeds; empty if it does. Reads go on meanwhile.
  std::string fault() const;
  void recover();

  // Empties the family without reading it, so damage does not matter. No snapshot may exist.
  void clear(Family family);

  // Rewrites the files without what was deleted or replaced before the call. Safe beside writes. False if cancelled.
  bool compact(std::atomic<bool>& cancelled);

  uint64_t disk_bytes() const;

 private:
  std::shared_ptr<Connection> connection() const;

  std::unique_ptr<Folder> folder_;
  rocksdb::Env* env_;
  mutable std::mutex mutex_;  // guards the pointer
  std::shared_ptr<Connection> connection_;
};

}  // namespace mkb
