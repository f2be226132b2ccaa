// Small operations on UTF-8 text, in which only ASCII letters have case.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mkb {

inline constexpr size_t kMaxValueBytes = 2000;  // of one sample value

// Without the white space at its ends, no-break spaces included.
std::string_view trimmed(std::string_view text);

std::string ascii_lower(std::string_view text);

// In lower case, with no ASCII character but letters and digits, for comparing names: "Ship-To" is "shipto".
std::string folded(std::string_view text);

// Up to twenty of them, for a message.
std::string first_few(std::span<const std::string> items, std::string_view separator = ", ");

// The parts between separators, empty ones too.
std::vector<std::string_view> split(std::string_view text, char separator);

// At most `max_bytes` from the start, ending with a whole character.
std::string_view clipped(std::string_view text, size_t max_bytes);

}  // namespace mkb
