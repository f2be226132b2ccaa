#include "mkb/store/folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "schema/error.h"

namespace mkb {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMarkerFile = "MKB_FORMAT";
constexpr std::string_view kDatabaseFolder = "mkb.rocksdb";
constexpr std::string_view kUnfinishedFolder = ".mkb-unfinished";

[[noreturn]] void fail_on(const fs::path& path, std::error_code cause = {errno, std::generic_category()}) {
  throw Error(Fault::unavailable,
              fmt::format("Cannot use \"{}\": {}. Check the path, its permissions and the free space.", path.string(),
                          cause.message()));
}

// Turns the exceptions of std::filesystem into Errors.
void with_files(const std::function<void()>& work) {
  try {
    work();
  } catch (const fs::filesystem_error& error) {
    fail_on(error.path1(), error.code());
  }
}

std::shared_ptr<int> open_descriptor(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail_on(path);
  return {new int(descriptor), [](const int* held) {
            close(*held);
            delete held;
          }};
}

void sync_path(const fs::path& path) {
  if (fsync(*open_descriptor(path)) != 0) fail_on(path);
}

std::shared_ptr<int> lock_folder(const fs::path& path) {
  auto lock = open_descriptor(path);
  if (flock(*lock, LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno != EWOULDBLOCK) fail_on(path);
  throw Error(Fault::conflict, fmt::format("The store \"{}\" is in use by another process. Stop that one first or, if "
                                           "it is a server, send the request to it.",
                                           path.string()));
}

// A fresh volume has lost+found, and file managers leave hidden files.
bool is_vacant(const fs::path& path) {
  if (!fs::exists(path)) return true;
  return fs::is_directory(path) && std::ranges::all_of(fs::directory_iterator(path), [](const fs::path& entry) {
           return entry.filename() == "lost+found" || entry.filename().string().starts_with('.');
         });
}

void make_private_folder(const fs::path& path) {
  if (fs::create_directories(path)) sync_path(path / "..");
  fs::permissions(path, fs::perms::owner_all);
}

void check_marker(const fs::path& folder) {
  std::ifstream marker(folder / kMarkerFile);
  if (!marker) fail_on(folder / kMarkerFile);
  int format = 0;
  if (!(marker >> format) || format < 1) {
    throw Error(Fault::unavailable,
                fmt::format("The store \"{}\" is damaged: {} holds no format number. Restore a backup.",
                            folder.string(), kMarkerFile));
  }
  if (format > kStoreFormat) {
    throw Error(Fault::conflict, fmt::format("The store \"{}\" has the newer format {}, and this mkb reads format {}. "
                                             "Upgrade mkb.",
                                             folder.string(), format, kStoreFormat));
  }
}

}  // namespace

Folder::Folder(const fs::path& path, Access access) : path_(path) {
  with_files([&] {
    if (marked()) {
      check_marker(path);
    } else if (!fs::exists(database()) && !is_vacant(path)) {
      throw Error(Fault::invalid,
                  fmt::format("\"{}\" is not an mkb store, and it is not an empty folder. Name a store, "
                              "or a new folder.",
                              path.string()));
    } else if (!fs::exists(database()) && access != Access::create) {
      throw Error(Fault::not_found, fmt::format("There is no store in \"{}\". Check the path, or import a schema to "
                                                "start one.",
                                                path.string()));
    }
    if (is_writing(access)) {
      make_private_folder(path);
      lock_ = lock_folder(path);
    }
  });
}

fs::path Folder::database() const { return path_ / kDatabaseFolder; }

bool Folder::marked() const { return fs::exists(path_ / kMarkerFile); }

void Folder::mark() const {
  const fs::path draft = database() / kMarkerFile;
  if (!(std::ofstream(draft) << kStoreFormat << '\n' << std::flush)) fail_on(draft);
  sync_path(draft);
  with_files([&] { fs::rename(draft, path_ / kMarkerFile); });
  sync_path(path_);
}

void make_store(const fs::path& path, const std::function<void(Database&)>& fill) {
  with_files([&] {
    const auto require_vacant = [&] {
      if (is_vacant(path)) return;
      throw Error(Fault::conflict, fmt::format("\"{}\" is not an empty folder. Name a new one.", path.string()));
    };
    require_vacant();
    const bool existed = fs::exists(path);
    make_private_folder(path);
    const auto lock = lock_folder(path);
    require_vacant();
    const fs::path unfinished = path / kUnfinishedFolder;
    fs::remove_all(unfinished);
    try {
      Database database(unfinished, Access::create);
      fill(database);
    } catch (...) {
      fs::remove_all(unfinished);
      if (!existed) fs::remove(path);
      throw;
    }
    for (const std::string_view name : {kDatabaseFolder, kMarkerFile}) fs::rename(unfinished / name, path / name);
    fs::remove(unfinished);
    sync_path(path);
  });
}

}  // namespace mkb
