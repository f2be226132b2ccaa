// Values to bytes and back, with cereal. The bytes are derived data or a model, in the machine's byte order.
#pragma once

#include <boost/iostreams/device/array.hpp>
#include <boost/iostreams/stream.hpp>
#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>
#include <string_view>

namespace mkb {

// Saves or loads a vector of plain structs as one block, which is many times faster than field by field.
template <class Archive, class List>
void archive_block(Archive& archive, List& list) {
  uint32_t size = list.size();
  archive(size);
  if constexpr (Archive::is_loading::value) list.resize(size);
  archive(cereal::binary_data(list.data(), size * sizeof(list[0])));
}

template <class... Values>
std::string to_bytes(const Values&... values) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(values...);
  return std::move(stream).str();
}

// Throws std::exception if the bytes end early.
template <class... Values>
void from_bytes(std::string_view bytes, Values&... values) {
  boost::iostreams::stream<boost::iostreams::array_source> stream(bytes.data(), bytes.size());
  cereal::BinaryInputArchive{stream}(values...);
}

}  // namespace mkb
