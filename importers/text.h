// From bytes to UTF-8, through ICU.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace mkb {

// UTF-8 if the bytes are that, and otherwise what ICU's detector says.
std::string detect_encoding(std::string_view bytes);

// Hands over the text in pieces, without a byte order mark, until `take` returns false. A piece may end inside a
// character. Throws Error for an unknown encoding, or for bytes that are not in it.
void decode_pieces(std::string_view bytes, const std::string& encoding,
                   const std::function<bool(std::string_view)>& take);

// The whole text. An empty `encoding` is detected.
std::string decode_text(std::string_view bytes, const std::string& encoding = "");

std::string_view without_byte_order_mark(std::string_view text);

// "a%20b" is "a b". The result need not be UTF-8.
std::string percent_decoded(std::string_view text);

// The number, from 1, of the line that holds a byte.
size_t line_at(std::string_view text, size_t offset);

}  // namespace mkb
