#include "schema/text.h"

namespace mkb {

std::string_view trimmed(std::string_view text) {
  static constexpr std::string_view kNoBreakSpace = "\u00A0";
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && (is_space(text.front()) || text.starts_with(kNoBreakSpace))) {
    text.remove_prefix(is_space(text.front()) ? 1 : kNoBreakSpace.size());
  }
  while (!text.empty() && (is_space(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(is_space(text.back()) ? 1 : kNoBreakSpace.size());
  }
  return text;
}

std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

std::string folded(std::string_view text) {
  std::string lower = ascii_lower(text);
  std::erase_if(lower, [](unsigned char c) { return c < 0x80 && (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return lower;
}

std::string first_few(std::span<const std::string> items, std::string_view separator) {
  constexpr size_t kShown = 20;
  std::string list;
  for (size_t i = 0; i < items.size() && i < kShown; ++i) list.append(i == 0 ? "" : separator).append(items[i]);
  return items.size() > kShown ? list + " and " + std::to_string(items.size() - kShown) + " more" : list;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.push_back(text.substr(0, end));
  }
  return parts;
}

std::string_view clipped(std::string_view text, size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  while (max_bytes > 0 && (text[max_bytes] & 0xC0) == 0x80) --max_bytes;
  return text.substr(0, max_bytes);
}

}  // namespace mkb
