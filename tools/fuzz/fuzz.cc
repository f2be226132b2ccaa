// The libFuzzer entry points of every parser. MKB_FUZZ_TARGET names one; without it, the program lists them, each with
// the extensions of the files that seed it. A parser may refuse its input, but only with the project's own errors.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "codec/domain_json.h"
#include "codec/mapping_json.h"
#include "codec/match_json.h"
#include "codec/schema_json.h"
#include "importers/formats.h"
#include "importers/import_mapping.h"
#include "schema/error.h"
#include "server/http/message.h"

namespace mkb {
namespace {

struct FuzzTarget {
  std::string_view name;
  std::string_view extensions;
  std::function<void(std::string_view)> parse;
};

// A strict dump throws on text that is not UTF-8, which no schema may hold.
void check_schema(const Schema& schema) { static_cast<void>(schema_to_json(schema, Records::keep).dump()); }

void parse_mapping_file(std::string_view bytes) {
  static const Schema kSchema = import_schema("name,phone,born\nAna,555,2001-02-03\n", {.filename = "people.csv"});
  const ImportOptions options{.filename = "a-to-b.csv"};
  mapping_file_pairs(bytes, options);
  import_mapping(bytes, options, kSchema, kSchema);
}

template <auto kRead>
void parse_body(std::string_view bytes) {
  const Json json = parse_json(bytes);
  kRead(Field(json));
}

std::vector<FuzzTarget> fuzz_targets() {
  std::vector<FuzzTarget> targets = {
      {"zip", "zip", [](std::string_view bytes) { check_schema(import_schema(bytes, {.filename = "a.zip"})); }},
      {"mapping-file", "", parse_mapping_file},
      {"mapping-request", "", parse_body<read_mapping_edit>},
      {"domain-request", "", parse_body<read_domain>},
      {"match-request", "", parse_body<read_match_options>},
      {"url", "", [](std::string_view bytes) { write_target(parse_target(bytes)); }},
  };
  for (const Format& format : formats()) {
    // By its extension, so that a format which shares one also has its files told apart.
    const std::string filename = fmt::format("a.{}", format.extensions.substr(0, format.extensions.find(' ')));
    targets.push_back({format.name, format.extensions, [filename](std::string_view bytes) {
                         check_schema(import_schema(bytes, {.filename = filename}));
                       }});
  }
  return targets;
}

const FuzzTarget& chosen_target() {
  static const std::vector<FuzzTarget> kTargets = fuzz_targets();
  static const char* const kName = std::getenv("MKB_FUZZ_TARGET");
  static const auto kFound = std::ranges::find(kTargets, kName == nullptr ? "" : kName, &FuzzTarget::name);
  if (kFound != kTargets.end()) return *kFound;
  for (const FuzzTarget& target : kTargets) fmt::print("{} {}\n", target.name, target.extensions);
  std::exit(kName == nullptr ? EXIT_SUCCESS : EXIT_FAILURE);
}

}  // namespace
}  // namespace mkb

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  mkb::chosen_target();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    mkb::chosen_target().parse({reinterpret_cast<const char*>(data), size});
  } catch (const mkb::Error&) {
  } catch (const mkb::Problem&) {
  }
  return 0;
}
