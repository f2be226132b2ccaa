#include "importers/languages/includes.h"

#include <algorithm>

#include "importers/text.h"
#include "schema/text.h"

namespace mkb {

bool is_url(std::string_view reference) {
  return reference.starts_with("http://") || reference.starts_with("https://") || reference.starts_with("urn:");
}

std::optional<Included> find_included(const Files& files, std::string_view from, std::string_view reference) {
  const bool url = is_url(reference);
  if (url) reference.remove_prefix(reference.find_last_of("/:") + 1);
  for (const std::string& spelling : {std::string(reference), percent_decoded(reference)}) {
    const auto name = resolve_reference(from, spelling);
    if (!name || (url && *name == from)) continue;
    if (const auto bytes = files.read(*name)) return Included{*name, *bytes};
  }
  return std::nullopt;
}

void add_note(std::vector<std::string>& notes, std::string note) {
  if (notes.size() > kMaxNotes || std::ranges::find(notes, note) != notes.end()) return;
  notes.push_back(notes.size() < kMaxNotes ? std::move(note)
                                           : "There are more notes like these, which are not listed.");
}

std::string single_spaced(std::string_view text) {
  std::string words;
  for (const char c : trimmed(text)) {
    if (static_cast<unsigned char>(c) > ' ') {
      words += c;
    } else if (!words.ends_with(' ')) {
      words += ' ';
    }
  }
  return words;
}

}  // namespace mkb
