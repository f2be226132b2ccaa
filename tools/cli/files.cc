#include "tools/cli/files.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <utility>

#include "codec/schema_json.h"
#include "importers/files.h"
#include "schema/error.h"
#include "tools/cli/backend.h"
#include "tools/cli/terminal.h"

namespace mkb::cli {
namespace {

namespace fs = std::filesystem;

auto naming_file(const fs::path& file, const std::string& prefix, const auto& read) {
  try {
    return read();
  } catch (const Error& error) {
    std::string message = with_option_names(error.what(), prefix);
    if (message.starts_with(file.filename().string())) message.insert(0, fs::path(file).remove_filename());
    const bool named = message.find(file.string()) != std::string::npos;
    throw Error(error.fault(), named ? message : fmt::format("{}: {}", file.string(), message));
  }
}

// Empty if a letter or a digit would be lost, since then two files' names could make one id.
std::string id_from_name(const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::UnicodeString text =
      icu::Normalizer2::getNFKDInstance(status)->normalize(icu::UnicodeString::fromUTF8(name), status);
  std::string id;
  bool gap = false;
  for (int32_t i = 0; i < text.length(); i = text.moveIndex32(i, 1)) {
    const UChar32 code = text.char32At(i);
    if (code < 0x80 && is_schema_id(std::string(1, static_cast<char>(code)))) {
      if (std::exchange(gap, false)) id += '_';
      id += static_cast<char>(code);
    } else if (u_isalnum(code) || code == 0xfffd) {
      return "";
    } else if ((U_GET_GC_MASK(code) & U_GC_M_MASK) == 0) {
      gap = !id.empty();
    }
  }
  return is_schema_id(id) ? id : "";
}

}  // namespace

Options reading_options(const std::string& prefix) {
  return Options{{prefix + "format", "NAME", "The file's format, if its extension does not say"},
                 {prefix + "main", "PATH", "The file to read, inside a ZIP"},
                 {prefix + "root", "NAME", "The one table, sheet, message or type to keep"}} +
         table_options(prefix);
}

Options table_options(const std::string& prefix) {
  return {{prefix + "delimiter", "CHAR", "What separates the columns"},
          {prefix + "encoding", "NAME", "The text encoding, such as windows-1252"},
          {prefix + "header-row", "N", "The header's row, from 1; 0 if there is none"}};
}

ImportOptions import_options(const Arguments& arguments, const std::string& prefix) {
  ImportOptions options{.format = arguments.text(prefix + "format"),
                        .main = arguments.text(prefix + "main"),
                        .root = arguments.text(prefix + "root"),
                        .delimiter = arguments.text(prefix + "delimiter"),
                        .encoding = arguments.text(prefix + "encoding")};
  if (arguments.has(prefix + "header-row"))
    options.header_row = arguments.integer(prefix + "header-row", 0, 1'000'000, 0);
  return options;
}

std::string with_option_names(const std::string& text, const std::string& prefix) {
  static const RE2 kAdvice(
      R"re(^((?:[^"]|"[^"]*")*? )(format|main|root|delimiter|encoding|header_row|target_table)=(\w?))re", RE2::Latin1);
  std::string done;
  std::string before, name, value;
  re2::StringPiece rest(text);
  while (RE2::Consume(&rest, kAdvice, &before, &name, &value)) {
    std::ranges::replace(name, '_', '-');
    done += fmt::format("{}{}{}{}{}", before, prefix, name, value.empty() ? "" : " ", value);
  }
  return done.append(rest.data(), rest.size());
}

Schema read_schema(const fs::path& file, const Arguments& arguments, const std::string& prefix) {
  return naming_file(file, prefix, [&] { return import_schema_file(file, import_options(arguments, prefix)); });
}

Json schema_or_id(const std::string& name, const Arguments& arguments, const std::string& prefix) {
  if (has_store(arguments) && is_schema_id(name) && !fs::is_regular_file(name)) {
    for (const Option& option : reading_options(prefix)) {
      if (arguments.has(option.name))
        throw Misuse(fmt::format("{} is for a file, and there is no file {}.", option.name, name));
    }
    return name;
  }
  const Schema schema = read_schema(name, arguments, prefix);
  for (const std::string& note : schema.notes) tell(fmt::format("{}: {}", name, with_option_names(note, prefix)));
  return schema_to_json(schema, Records::keep);
}

std::string default_id(const fs::path& file) {
  const fs::path second = file.stem().extension();
  return id_from_name((second == ".mkb" || second == ".schema" ? file.stem() : file).stem());
}

Json read_json_file(const fs::path& file) {
  return naming_file(file, "--", [&] { return parse_json(LocalFile(file).bytes()); });
}

}  // namespace mkb::cli
