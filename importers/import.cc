#include "importers/import.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "importers/formats.h"
#include "importers/text.h"
#include "importers/zip.h"
#include "schema/error.h"
#include "schema/path.h"
#include "schema/text.h"
#include "schema/types.h"

namespace mkb {
namespace {

const Format* format_of_filename(std::string_view filename) {
  const std::string lower = ascii_lower(filename);
  const Format* best = nullptr;
  size_t longest = 0;
  for (const Format& format : formats()) {
    for (const std::string_view extension : split(format.extensions, ' ')) {
      if (extension.size() > longest && lower.ends_with(fmt::format(".{}", extension))) {
        best = &format;
        longest = extension.size();
      }
    }
  }
  return best;
}

[[noreturn]] void refuse_format(std::string_view cause) {
  std::vector<std::string_view> names;
  for (const Format& format : formats()) names.push_back(format.name);
  throw Error(Fault::invalid, fmt::format("{}. Give format= one of {}.", cause, fmt::join(names, ", ")));
}

const Format& format_named(std::string_view name) {
  const auto found = std::ranges::find(formats(), ascii_lower(name), &Format::name);
  if (found != formats().end()) return *found;
  const Format* format = format_of_filename(fmt::format(".{}", name));
  if (format == nullptr) refuse_format(fmt::format("There is no format \"{}\"", name));
  return *format;
}

// A parser would take these for garbled text, and say nothing of use.
void refuse_mistaken_file(const Input& input, const Format* format) {
  struct Signature {
    std::string_view start, format, advice;
  };
  static constexpr std::array<Signature, 8> kSignatures = {{
      {"PK\x03\x04", "xlsx",
       "is a workbook or a ZIP. Name it .xlsx or .zip; save any other spreadsheet as one of those"},
      {"SQLite format 3", "sqlite", "is a SQLite database. Give format=sqlite"},
      {"Obj\x01", "avro", "is an Avro file. Give format=avro"},
      {"\xD0\xCF\x11\xE0", "", "is an old .xls workbook, or has a password. Save it as XLSX or CSV, with no password"},
      {"\x1F\x8B", "", "is compressed with gzip. Unpack it, or pack it as a ZIP"},
      {"PAR1\x15", "", "is a Parquet file. Export some of its rows as CSV or JSON Lines"},
      {"%PDF-", "", "is a PDF. Export the table as CSV or XLSX"},
      {"\x89PNG", "", "is a picture. Export the table as CSV or XLSX"},
  }};
  const std::string_view name = input.name.empty() ? "The file" : std::string_view(input.name);
  if (trimmed(without_byte_order_mark(input.bytes)).empty()) {
    throw Error(Fault::invalid, fmt::format("{} is empty. Export it again.", name));
  }
  for (const Signature& signature : kSignatures) {
    if (input.bytes.starts_with(signature.start) && (format == nullptr || format->name != signature.format)) {
      throw Error(Fault::invalid, fmt::format("{} {}.", name, signature.advice));
    }
  }
}

const Format& choose_format(const Input& input, std::string_view filename) {
  const bool told = !input.options.format.empty() && input.options.format != "zip";
  const Format* format = told ? &format_named(input.options.format) : format_of_filename(filename);
  if (format == nullptr && input.bytes.starts_with("SQLite format 3")) format = &format_named("sqlite");
  refuse_mistaken_file(input, format);
  if (format == nullptr) refuse_format(fmt::format("The filename \"{}\" does not tell the format", filename));
  if (told || format->refine == nullptr) return *format;
  const std::string_view refined = format->refine(input);
  return refined.empty() ? *format : format_named(refined);
}

// Keeps the highest element that has this path or name, with what is above and below it. No path changes.
void keep_root(Schema& schema, const std::string& root) {
  std::vector<std::string> choices;
  std::string path;
  std::pair<bool, ptrdiff_t> best{true, PTRDIFF_MAX};  // differs in case, and depth
  for (const Element& element : schema.elements) {
    const std::string name = root.starts_with('/') ? element.path : path_name(element.path);
    const std::pair<bool, ptrdiff_t> rank{name != root, std::ranges::count(element.path, '/')};
    if (rank < best && ascii_lower(name) == ascii_lower(root)) {
      best = rank;
      path = element.path;
    }
    if (element.parent < 0) choices.push_back(name);
  }
  if (path.empty()) refuse_root(root, choices);
  path += '/';
  std::erase_if(schema.elements, [&](const Element& element) {
    return !element.path.starts_with(path) && !path.starts_with(element.path + '/');
  });
  link_elements(schema);
}

Schema import_input(const Input& input, std::string_view filename) {
  const Format& format = choose_format(input, filename);
  Schema schema = format.read(input);
  schema.format = format.name;
  if (schema.elements.empty()) {
    throw Error(Fault::invalid, fmt::format("Read as {}, the file has no columns or fields. Check that it is the right "
                                            "file, or name its real format with format=.",
                                            format.name));
  }
  link_elements(schema);
  if (!input.options.root.empty() && !format.picks_root) keep_root(schema, input.options.root);
  infer_types(schema);
  return schema;
}

Schema import_zip(std::string_view bytes, const ImportOptions& options) {
  const Zip zip(bytes);
  std::vector<std::string> known = zip.names();
  std::erase_if(known, [](const std::string& name) { return format_of_filename(name) == nullptr; });
  const bool guess = options.main.empty() && known.size() == 1;
  const std::string main = guess ? known[0] : resolve_reference("", options.main).value_or("");
  const std::optional<std::string_view> content = zip.read(main);
  if (!content) {
    throw Error(Fault::invalid,
                known.empty() ? "The ZIP has no file of a known format. Give main= and format=."
                              : fmt::format("Give main= the file to read in the ZIP: one of {}.", first_few(known)));
  }
  Schema schema = import_input({main, *content, zip, options}, main);
  if (guess) schema.guessed["main"] = main;
  return schema;
}

Schema import_upload(const Input& input, std::string_view filename) {
  const std::string& format = input.options.format;
  const bool zipped = format == "zip" || (ascii_lower(filename).ends_with(".zip") && format != "xlsx");
  return zipped || !input.options.main.empty() ? import_zip(input.bytes, input.options) : import_input(input, filename);
}

}  // namespace

void refuse_root(std::string_view root, std::span<const std::string> choices) {
  throw Error(Fault::invalid,
              fmt::format("The file has nothing named \"{}\". Give root= one of {}.", root, first_few(choices)));
}

Schema import_schema(std::string_view bytes, const ImportOptions& options) {
  const std::string name = std::filesystem::path(options.filename).filename();
  return import_upload({name, bytes, *single_file(name, bytes), options}, name);
}

Schema import_schema_file(const std::filesystem::path& file, ImportOptions options) {
  const std::unique_ptr<Files> files = local_files(file);
  const std::string name = file.filename();
  if (options.filename.empty()) options.filename = name;
  return import_upload({name, *files->read(name), *files, options}, options.filename);
}

}  // namespace mkb
