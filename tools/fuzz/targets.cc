#include "tools/fuzz/targets.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "codec/domain_json.h"
#include "codec/mapping_json.h"
#include "codec/match_json.h"
#include "codec/schema_json.h"
#include "exporters/apply.h"
#include "importers/formats.h"
#include "importers/import_mapping.h"
#include "schema/error.h"
#include "schema/text.h"
#include "server/http/message.h"
#include "tools/fuzz/zipped.h"

namespace mkb {
namespace {

// A changed byte of a ZIP only fails its checksum. So the input is the members, between form feeds, each with its name
// on its first line. An input that is a ZIP already stays as it is.
std::string packed(std::string_view bytes) {
  if (bytes.starts_with("PK")) return std::string(bytes);
  std::map<std::string, std::string> files;
  for (const std::string_view member : split(bytes, '\f')) {
    const size_t end = member.find('\n');
    files.emplace(member.substr(0, end), member.substr(end + 1));
  }
  return zipped(files);
}

// A strict dump throws on text that is not UTF-8, which no schema may hold.
void parse_schema(std::string_view bytes, const ImportOptions& options) {
  static_cast<void>(schema_to_json(import_schema(bytes, options), Records::keep).dump());
}

void parse_zip(std::string_view bytes) {
  parse_schema(packed(bytes), {.filename = "a.zip", .main = std::string(bytes.substr(0, bytes.find('\n')))});
}

const Schema& people() {
  static const Schema kPeople = import_schema("name,phone,born\nAna,555,2001-02-03\n", {.filename = "people.csv"});
  return kPeople;
}

void parse_mapping_file(std::string_view bytes) {
  const ImportOptions options{.filename = "a-to-b.csv"};
  mapping_file_pairs(bytes, options);
  import_mapping(bytes, options, people(), people());
}

// The input is a mapping as JSON, a form feed, and the CSV to run it over.
void run_mapping(std::string_view bytes) {
  const size_t end = bytes.find('\f');
  const Json json = parse_json(bytes.substr(0, end));
  Mapping mapping = read_mapping_edit(Field(json)).decisions;
  mapping.correspondences = {{"/name", "/name"}, {"/phone", "/name"}, {"/phone", "/phone"}, {"/born", "/born"}};
  std::erase_if(mapping.rules, [](const auto& rule) {
    return std::ranges::count(people().elements, rule.first, &Element::path) == 0;
  });
  const MappedSchemas mapped{people(), people(), mapping};
  for (const ExportFormat& format : export_formats()) format.write(mapped, {});
  std::ostringstream out;
  apply_mapping(bytes.substr(end + 1), mapped, {}, out);
}

template <auto kRead>
void parse_body(std::string_view bytes) {
  const Json json = parse_json(bytes);
  kRead(Field(json));
}

std::vector<FuzzTarget> list_targets() {
  std::vector<FuzzTarget> targets = {
      {"zip", "", parse_zip},
      {"mapping-file", "", parse_mapping_file},
      {"apply", "", run_mapping},
      {"mapping-request", "", parse_body<read_mapping_edit>},
      {"domain-request", "", parse_body<read_domain>},
      {"match-request", "", parse_body<read_match_options>},
      {"url", "", [](std::string_view bytes) { write_target(parse_target(bytes)); }},
  };
  for (const Format& format : formats()) {
    // By its extension, so that a format which shares one also has its files told apart.
    const ImportOptions options{.filename = fmt::format("a.{}", split(format.extensions, ' ')[0])};
    const bool in_json_or_yaml = std::ranges::count(split("jsonschema openapi datapackage dbt", ' '), format.name) > 0;
    targets.push_back({format.name, in_json_or_yaml ? "json yaml yml" : format.extensions,
                       [options, is_zip = format.name == "xlsx"](std::string_view bytes) {
                         is_zip ? parse_schema(packed(bytes), options) : parse_schema(bytes, options);
                       }});
  }
  return targets;
}

}  // namespace

bool FuzzTarget::accepts(std::string_view bytes) const {
  try {
    parse(bytes);
    return true;
  } catch (const Error&) {
    return false;
  } catch (const Problem&) {
    return false;
  }
}

std::vector<std::filesystem::path> FuzzTarget::seeds() const {
  namespace fs = std::filesystem;
  const fs::path top = MKB_SOURCE_DIR;
  const fs::path own = top / "tools/fuzz/seeds" / name;
  std::vector<fs::path> files;
  for (const char* folder : {"tools/fuzz/seeds", "tests/languages/files", "examples"}) {
    for (const fs::path& file : fs::recursive_directory_iterator(top / folder)) {
      const auto fits = [&](std::string_view end) { return file.string().ends_with(fmt::format(".{}", end)); };
      if (file.parent_path() == own || std::ranges::any_of(split(extensions, ' '), fits)) files.push_back(file);
    }
  }
  std::ranges::sort(files);
  return files;
}

const std::vector<FuzzTarget>& fuzz_targets() {
  static const std::vector<FuzzTarget> kTargets = list_targets();
  return kTargets;
}

}  // namespace mkb
