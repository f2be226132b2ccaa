// A store's folder: private to its user, with RocksDB's folder and a file that names the format. Failures are Errors.
#pragma once

#include <filesystem>
#include <functional>

#include "mkb/store/database.h"

namespace mkb {

inline constexpr int kStoreFormat = 1;

class Folder {
 public:
  // Refuses what is not a store or has a newer format. To write, it keeps other writers out for as long as it lives.
  Folder(const std::filesystem::path& path, Access access);

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path database() const;

  // A new store is marked once its database exists. So a marked one without a database is damaged, and not empty.
  bool marked() const;
  void mark() const;

 private:
  std::filesystem::path path_;
  std::shared_ptr<int> lock_;  // a file descriptor
};

// Makes a store in a missing or empty folder, where it appears only once `fill` has returned.
void make_store(const std::filesystem::path& path, const std::function<void(Database&)>& fill);

}  // namespace mkb
