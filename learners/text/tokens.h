// Cuts text in any script into lower-case tokens. Safe to call from many threads.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "learners/text/term.h"

namespace mkb {

enum class Symbols { drop, keep };

// Splits at spaces, punctuation, changes of case and between letters and digits. Accents go, alphabets become Latin,
// and scripts without spaces are split by ICU's dictionaries. Each symbol is a token of its own, if kept.
std::vector<std::string> tokens_of(std::string_view text, Symbols symbols = Symbols::drop);

// The same for "shipping" and "ships".
Term stem_of(std::string_view token);

bool is_digits(std::string_view token);

// The pieces between separators, trimmed of spaces, without the empty ones.
std::vector<std::string_view> pieces_of(std::string_view text, char separator);

}  // namespace mkb
