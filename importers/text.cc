#include "importers/text.h"

#include <fmt/core.h>
#include <libxml/uri.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "schema/error.h"

namespace mkb {
namespace {

constexpr size_t kPieceBytes = 1 << 16;

// How many bytes from the start are well-formed UTF-8.
size_t utf8_prefix(std::string_view bytes) {
  size_t at = 0;
  while (at < bytes.size()) {
    uint64_t eight = UINT64_MAX;
    if (at + sizeof eight <= bytes.size()) std::memcpy(&eight, bytes.data() + at, sizeof eight);
    if ((eight & 0x8080808080808080) == 0) {
      at += sizeof eight;
      continue;
    }
    size_t next = at;
    UChar32 character = 0;
    U8_NEXT(bytes.data(), next, bytes.size(), character);
    if (character < 0) break;
    at = next;
  }
  return at;
}

[[noreturn]] void refuse_encoding(size_t line, const std::string& encoding) {
  throw Error(Fault::invalid, fmt::format("Line {} has bytes that are not {}. Name the file's encoding with encoding=, "
                                          "or save it again as UTF-8.",
                                          line, encoding));
}

icu::LocalUConverterPointer open_converter(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter(ucnv_open(encoding.c_str(), &status));
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status)) {
    throw Error(Fault::invalid, fmt::format("The encoding \"{}\" is not known. Give encoding= a name such as UTF-8, "
                                            "UTF-16LE, windows-1252 or Shift_JIS.",
                                            encoding));
  }
  return converter;
}

}  // namespace

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\uFEFF";
  while (text.starts_with(kMark)) text.remove_prefix(kMark.size());
  return text;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded(text.size() + 1, '\0');
  return xmlURIUnescapeString(std::string(text).c_str(), 0, decoded.data());
}

size_t line_at(std::string_view text, size_t offset) { return 1 + std::ranges::count(text.substr(0, offset), '\n'); }

std::string detect_encoding(std::string_view bytes) {
  const size_t valid = utf8_prefix(bytes);
  if (valid == bytes.size()) return "UTF-8";
  // The detector weighs only the start of what it is given, so that must be near the first telling byte.
  constexpr size_t kLead = 2048;
  const std::string_view sample = bytes.substr(valid < kLead ? 0 : valid / kLead * kLead - kLead, kPieceBytes);
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), sample.data(), static_cast<int32_t>(sample.size()), &status);
  const UCharsetMatch* match = ucsdet_detect(detector.getAlias(), &status);
  if (match == nullptr) refuse_encoding(line_at(bytes, valid), "UTF-8");
  return ucsdet_getName(match, &status);
}

void decode_pieces(std::string_view bytes, const std::string& encoding,
                   const std::function<bool(std::string_view)>& take) {
  if (ucnv_compareNames(encoding.c_str(), "UTF-8") == 0) {
    const std::string_view text = without_byte_order_mark(bytes);
    for (size_t at = 0; at < text.size();) {
      const size_t size = utf8_prefix(text.substr(at, kPieceBytes));
      if (size == 0) refuse_encoding(line_at(text, at), encoding);
      if (!take(text.substr(at, size))) return;
      at += size;
    }
    return;
  }
  const auto from = open_converter(encoding);
  const auto to = open_converter("UTF-8");
  std::string buffer(kPieceBytes, '\0');
  std::array<UChar, 4096> pivot{};
  UChar* pivot_from = pivot.data();
  UChar* pivot_to = pivot.data();
  const char* source = bytes.data();
  size_t line = 1;
  for (bool first = true, more = !bytes.empty(); more; first = false) {
    UErrorCode status = U_ZERO_ERROR;
    char* target = buffer.data();
    ucnv_convertEx(to.getAlias(), from.getAlias(), &target, buffer.data() + buffer.size(), &source,
                   bytes.data() + bytes.size(), pivot.data(), &pivot_from, &pivot_to, pivot.data() + pivot.size(),
                   static_cast<UBool>(first), 1, &status);
    const std::string_view piece(buffer.data(), target - buffer.data());
    line += std::ranges::count(piece, '\n');
    more = status == U_BUFFER_OVERFLOW_ERROR;
    if (!more && U_FAILURE(status)) refuse_encoding(line, encoding);
    if (!take(first ? without_byte_order_mark(piece) : piece)) return;
  }
}

std::string decode_text(std::string_view bytes, const std::string& encoding) {
  std::string text;
  text.reserve(bytes.size());
  decode_pieces(bytes, encoding.empty() ? detect_encoding(bytes) : encoding, [&](std::string_view piece) {
    text += piece;
    return true;
  });
  return text;
}

}  // namespace mkb
