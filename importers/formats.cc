#include "importers/formats.h"

#include <array>

#include "codec/schema_json.h"
#include "importers/text.h"

namespace mkb {
namespace {

// What a store said of a schema (its id, version and guesses) is not part of a file's content.
Schema read_native(const Input& input) {
  const Json json = parse_json(decode_text(input.bytes, input.options.encoding));
  Schema read = schema_from_json(Field(json));
  return {.elements = std::move(read.elements), .masked = read.masked};
}

constexpr std::array kFormats = {
    Format{"native", "mkb.json", read_native},
};

}  // namespace

std::span<const Format> formats() { return kFormats; }

}  // namespace mkb
