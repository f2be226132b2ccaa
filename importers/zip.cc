#include "importers/zip.h"

#include <fmt/core.h>
#include <zip.h>

#include "schema/error.h"
#include "schema/text.h"

namespace mkb {
namespace {

[[noreturn]] void refuse_member(const std::string& name, std::string_view cause) {
  throw Error(Fault::invalid,
              fmt::format("Cannot unpack {}: {}. Save or pack the file again, with no password.", name, cause));
}

}  // namespace

Zip::Zip(std::string_view bytes) : archive_(nullptr, zip_discard) {
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, &error);
  archive_.reset(zip_open_from_source(source, ZIP_RDONLY, &error));
  zip_error_fini(&error);
  if (!archive_) {
    zip_source_free(source);
    throw Error(Fault::invalid, bytes.starts_with("PK")
                                    ? "The file's ZIP directory, at its end, is missing or damaged. The file may have "
                                      "been cut short: save or copy it again."
                                    : "The file is not a ZIP or an XLSX workbook. Correct its extension, or name its "
                                      "real format with format=.");
  }
  const uint64_t count = zip_get_num_entries(archive_.get(), 0);
  if (count > kMaxArchiveMembers) {
    throw Error(Fault::too_large,
                fmt::format("The ZIP has more than {} files. Pack only the schema's.", kMaxArchiveMembers));
  }
  for (uint64_t index = 0; index < count; ++index) {
    zip_stat_t member;
    if (zip_stat_index(archive_.get(), index, 0, &member) != 0) continue;
    const std::optional<std::string> name = resolve_reference("", member.name);
    if (name && !name->ends_with('/')) members_[*name] = by_lower_name_[ascii_lower(*name)] = {index, member.size};
  }
}

const Zip::Member* Zip::find(const std::string& name) const {
  if (const auto exact = members_.find(name); exact != members_.end()) return &exact->second;
  const auto found = by_lower_name_.find(ascii_lower(name));
  return found == by_lower_name_.end() ? nullptr : &found->second;
}

ByteStream Zip::stream(const std::string& name) const {
  const Member* member = find(name);
  if (member == nullptr) return nullptr;
  if (member->size > kMaxUnpackedBytes - unpacked_bytes_) {
    throw Error(Fault::too_large, fmt::format("With {}, the file unpacks to more than {} MB. Send a part of the data.",
                                              name, kMaxUnpackedBytes >> 20));
  }
  unpacked_bytes_ += member->size;
  zip_file_t* opened = zip_fopen_index(archive_.get(), member->index, 0);
  if (opened == nullptr) refuse_member(name, zip_strerror(archive_.get()));
  return [name, file = std::shared_ptr<zip_file_t>(opened, zip_fclose),
          left = member->size](std::span<char> buffer) mutable {
    const zip_int64_t got = zip_fread(file.get(), buffer.data(), buffer.size());
    if (got < 0) refuse_member(name, zip_file_strerror(file.get()));
    if (static_cast<uint64_t>(got) > left) refuse_member(name, "it is longer than the ZIP says");
    left -= got;
    return static_cast<size_t>(got);
  };
}

std::optional<std::string_view> Zip::read(const std::string& name) const {
  const Member* member = find(name);
  if (member == nullptr) return std::nullopt;
  if (const auto kept = unpacked_.find(member->index); kept != unpacked_.end()) return kept->second;
  const ByteStream next = stream(name);
  std::string bytes;
  bytes.reserve(member->size);
  std::vector<char> buffer(1 << 16);
  while (const size_t got = next(buffer)) bytes.append(buffer.data(), got);
  return unpacked_[member->index] = std::move(bytes);
}

std::vector<std::string> Zip::names() const {
  std::vector<std::string> names;
  for (const auto& [name, member] : members_) {
    if (!name.starts_with("__MACOSX/") && name[name.rfind('/') + 1] != '.') names.push_back(name);
  }
  return names;
}

}  // namespace mkb
