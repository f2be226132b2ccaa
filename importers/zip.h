// A ZIP held in memory. Nothing is written to disk, so a member's name is only a name. As on Windows and in a
// workbook, a name in another letter case finds it too.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "importers/files.h"

struct zip;

namespace mkb {

// Fills as much of the buffer as it can, and returns how much: 0 at the end.
using ByteStream = std::function<size_t(std::span<char>)>;

class Zip : public Files {
 public:
  // Keeps a view of `bytes`. Throws Error if they are not a whole ZIP.
  explicit Zip(std::string_view bytes);

  std::optional<std::string_view> read(const std::string& name) const override;

  // Unpacks a member as it is read. The stream must not outlive this object. Empty if there is no such member.
  ByteStream stream(const std::string& name) const;

  uint64_t size_of(const std::string& name) const { return find(name) == nullptr ? 0 : find(name)->size; }

  // Without folders, or the hidden files that archivers add.
  std::vector<std::string> names() const;

 private:
  struct Member {
    uint64_t index;
    uint64_t size;
  };

  const Member* find(const std::string& name) const;

  std::unique_ptr<zip, void (*)(zip*)> archive_;
  std::map<std::string, Member> members_, by_lower_name_;
  mutable std::map<uint64_t, std::string> unpacked_;
  mutable uint64_t unpacked_bytes_ = 0;
};

}  // namespace mkb
