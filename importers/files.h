// The files of one upload, read-only: a single file, the members of a ZIP, or a local folder and what is below it.
// No name reaches anything else, whether through "..", an absolute path, a URL or a symbolic link.
// One object serves one import, on one thread.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace mkb {

inline constexpr size_t kMaxUnpackedBytes = size_t{1} << 30;  // all that one import unpacks from a ZIP or a workbook
inline constexpr size_t kMaxArchiveMembers = 100'000;

class Files {
 public:
  virtual ~Files() = default;

  // The bytes of a file, which live as long as this object, or nothing if the upload has no such file.
  // A name is relative to the top of the upload, with / between folders. Throws Error for a damaged or oversized ZIP.
  virtual std::optional<std::string_view> read(const std::string& name) const = 0;
};

// The bytes of a local file, mapped into memory, or copied if it is a pipe. Throws Error if it cannot be read.
class LocalFile {
 public:
  explicit LocalFile(const std::filesystem::path& file);
  LocalFile(const LocalFile&) = delete;
  LocalFile& operator=(const LocalFile&) = delete;
  ~LocalFile();

  std::string_view bytes() const { return mapped_.empty() ? std::string_view(copied_) : mapped_; }

 private:
  std::string_view mapped_;
  std::string copied_;
};

// Keeps a view of `bytes`, which must outlive it.
std::unique_ptr<Files> single_file(std::string name, std::string_view bytes);

// The folder that holds `file`, where the file itself goes by its last name. It alone may be a link or a pipe.
std::unique_ptr<Files> local_files(const std::filesystem::path& file);

// The name of the file that `reference` (such as "../common/types.xsd") means when it stands in the file `from`.
// Nothing for a URL, an absolute path, or a path that climbs out of the upload.
std::optional<std::string> resolve_reference(std::string_view from, std::string_view reference);

}  // namespace mkb
