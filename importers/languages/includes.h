// What the importers that follow references between files have in common.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "importers/files.h"

namespace mkb {

inline constexpr size_t kMaxNotes = 20;  // of one kind
inline constexpr std::string_view kIncludeFix =
    "Put it beside the main file, or upload both in a ZIP. Nothing is read from the network or another folder.";

struct Included {
  std::string name;
  std::string_view bytes;
};

bool is_url(std::string_view reference);

// The file of the upload that `reference` means in the file `from`. A URL means the file with its last name.
std::optional<Included> find_included(const Files& files, std::string_view from, std::string_view reference);

// Adds a note unless it is there already. Past kMaxNotes, one more says that the list is cut.
void add_note(std::vector<std::string>& notes, std::string note);

// Words with one space between them.
std::string single_spaced(std::string_view text);

}  // namespace mkb
