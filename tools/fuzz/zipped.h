// Packs files into a ZIP in memory.
#pragma once

#include <zip.h>

#include <map>
#include <string>

namespace mkb {

inline std::string zipped(const std::map<std::string, std::string>& files) {
  zip_source_t* memory = zip_source_buffer_create(nullptr, 0, 0, nullptr);
  zip_source_keep(memory);
  zip_t* archive = zip_open_from_source(memory, ZIP_TRUNCATE, nullptr);
  for (const auto& [name, bytes] : files) {
    zip_source_t* member = zip_source_buffer(archive, bytes.data(), bytes.size(), 0);
    const zip_int64_t index = zip_file_add(archive, name.c_str(), member, 0);
    if (index < 0) zip_source_free(member);
    zip_set_file_compression(archive, index, ZIP_CM_STORE, 0);
  }
  if (zip_close(archive) != 0) zip_discard(archive);
  zip_stat_t packed;
  zip_source_stat(memory, &packed);
  std::string bytes(packed.size, '\0');
  zip_source_open(memory);
  zip_source_read(memory, bytes.data(), bytes.size());
  zip_source_close(memory);
  zip_source_free(memory);
  return bytes;
}

}  // namespace mkb
