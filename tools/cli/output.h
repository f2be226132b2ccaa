// Where a command writes a file's worth of text. A failure is an Error that names the file.
#pragma once

#include <functional>
#include <iosfwd>

#include "tools/cli/command.h"

namespace mkb::cli {

Option output_option();

// Writes to --output, which appears whole or not at all, or else to standard output.
void write_output(const Arguments& arguments, const std::function<void(std::ostream&)>& write);

}  // namespace mkb::cli
