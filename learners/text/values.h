// What a single value looks like, and what a name says that its values should look like.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "learners/text/words.h"

namespace mkb {

inline constexpr size_t kKindCount = 24;
using Kinds = uint32_t;  // one bit for each kind

// In the plural, for a sentence: "phone numbers".
std::string_view kind_name(size_t kind);

// The kinds that can be told from a value for sure, so that a value which does not fit speaks against them.
Kinds strict_kinds();

// Of these kinds, the ones that rule each other out: the strict ones, and yes and no. A year counts as a date.
Kinds exclusive_kinds(Kinds kinds);

Kinds kinds_of_value(std::string_view value);
Kinds kinds_of_name(const Phrase& name);

// Reads "1,200.50", "1.200,50", "$12", "3e4" and "15%".
std::optional<double> number_in(std::string_view value);

// True for the usual ways to write that there is no value: "NA", "null", "-".
bool is_blank(std::string_view value);

// "(206) 555-0100" is "(999) 999-9999", or "(9) 9-9" if coarse. Runs of letters are always cut to one.
std::string shape_of(std::string_view value, bool coarse);

}  // namespace mkb
