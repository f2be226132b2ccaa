#include "importers/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <system_error>

#include "schema/error.h"

namespace mkb {
namespace {

namespace fs = std::filesystem;

class SingleFile : public Files {
 public:
  SingleFile(std::string name, std::string_view bytes) : name_(std::move(name)), bytes_(bytes) {}

  std::optional<std::string_view> read(const std::string& name) const override {
    return name == name_ ? std::optional(bytes_) : std::nullopt;
  }

 private:
  std::string name_;
  std::string_view bytes_;
};

class LocalFiles : public Files {
 public:
  explicit LocalFiles(const fs::path& file) : main_(file.filename()) {
    open_.try_emplace(main_, file);
    folder_ = fs::weakly_canonical(fs::absolute(file).parent_path());
  }

  std::optional<std::string_view> read(const std::string& name) const override {
    if (name == main_) return open_.at(main_).bytes();
    std::error_code missing;
    const fs::path file = fs::canonical(folder_ / name, missing);
    if (missing || *file.lexically_relative(folder_).begin() == ".." || !fs::is_regular_file(file)) return std::nullopt;
    return open_.try_emplace(file, file).first->second.bytes();
  }

 private:
  std::string main_;
  fs::path folder_;
  mutable std::map<std::string, LocalFile> open_;
};

}  // namespace

LocalFile::LocalFile(const fs::path& file) {
  const int descriptor = ::open(file.c_str(), O_RDONLY | O_CLOEXEC);
  ssize_t got = descriptor;
  if (descriptor >= 0) {
    const off_t size = ::lseek(descriptor, 0, SEEK_END);
    void* mapping = size > 0 ? ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : MAP_FAILED;
    if (mapping != MAP_FAILED) {
      mapped_ = {static_cast<const char*>(mapping), static_cast<size_t>(size)};
    } else {
      ::lseek(descriptor, 0, SEEK_SET);
      std::array<char, 1 << 16> buffer{};
      while ((got = ::read(descriptor, buffer.data(), buffer.size())) > 0) copied_.append(buffer.data(), got);
    }
  }
  const std::error_code cause(errno, std::generic_category());
  if (descriptor >= 0) ::close(descriptor);
  if (got < 0) {
    throw Error(Fault::invalid, fmt::format("Cannot read {}: {}. Check the path.", file.string(), cause.message()));
  }
}

LocalFile::~LocalFile() {
  if (!mapped_.empty()) ::munmap(const_cast<char*>(mapped_.data()), mapped_.size());
}

std::unique_ptr<Files> single_file(std::string name, std::string_view bytes) {
  return std::make_unique<SingleFile>(std::move(name), bytes);
}

std::unique_ptr<Files> local_files(const fs::path& file) { return std::make_unique<LocalFiles>(file); }

std::optional<std::string> resolve_reference(std::string_view from, std::string_view reference) {
  std::string relative(reference);
  std::ranges::replace(relative, '\\', '/');
  if (relative.empty() || relative.starts_with('/') || relative.find(':') < relative.find('/')) return std::nullopt;
  const fs::path name = (fs::path(from).parent_path() / relative).lexically_normal();
  if (*name.begin() == "..") return std::nullopt;
  return name.string();
}

}  // namespace mkb
