#include "tools/cli/output.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "schema/error.h"
#include "tools/cli/terminal.h"

namespace mkb::cli {
namespace {

namespace fs = std::filesystem;

void write_file(const fs::path& file, const std::string& shown_name, const std::function<void(std::ostream&)>& write) {
  std::ofstream out(file, std::ios::binary);
  if (out) write(out);
  if (out) out.close();
  if (!out) {
    throw Error(Fault::invalid,
                fmt::format("Cannot write {}: {}. Choose another place.", shown_name, std::strerror(errno)));
  }
}

}  // namespace

Option output_option() { return {"--output", "FILE", "Write there instead of to standard output"}; }

void write_output(const Arguments& arguments, const std::function<void(std::ostream&)>& write) {
  const std::string name = arguments.text("--output");
  if (name.empty() && isatty(STDOUT_FILENO) == 0) return write(std::cout);
  if (name.empty()) {
    std::ostringstream text;
    write(text);
    return emit(text.view());
  }
  if (fs::exists(name) && !fs::is_regular_file(name)) return write_file(name, name, write);  // a pipe or a device

  const fs::path file = fs::weakly_canonical(name);
  const fs::path draft = fmt::format("{}.{}.part", file.string(), getpid());
  try {
    write_file(draft, name, [&](std::ostream& out) {
      if (fs::exists(file)) fs::permissions(draft, fs::status(file).permissions());
      write(out);
    });
    fs::rename(draft, file);
  } catch (const std::exception&) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

}  // namespace mkb::cli
