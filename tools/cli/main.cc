#include <CLI/CLI.hpp>
#include <iostream>

#include "schema/error.h"
#include "tools/cli/command.h"
#include "tools/cli/files.h"
#include "tools/cli/terminal.h"

namespace mkb::cli {
namespace {

constexpr const char* kFooter = R"(Examples:
  mkb match orders.csv crm.xsd
  mkb import orders.csv crm.xsd --data kb
  mkb confirm orders crm /ph=/contact/phone --data kb
  mkb serve --data kb

Exit codes: 0 done, 1 failed, 2 wrong arguments, 3 review needed (with --gate), 4 store or server unavailable.)";

void declare_command(CLI::App& app, const Command& command, Arguments& arguments) {
  CLI::App& parser = *app.add_subcommand(command.name, command.summary)->group("Commands");
  for (const Option& option : command.options + Options{{"--json", "", "Answer in JSON"}}) {
    const auto keep = [&arguments, name = option.name](const CLI::results_t& values) {
      arguments.given[name] = values;
      return true;
    };
    const bool positional = !option.name.starts_with('-');
    if (!positional && option.value.empty()) {
      parser.add_flag_callback(
          option.name, [keep] { keep({""}); }, option.help);
      continue;
    }
    CLI::Option& declared = *parser.add_option(option.name, keep, option.help)->type_name(option.value);
    declared.required(option.count == Option::required || option.count == Option::at_least_one);
    if (option.count == Option::any || option.count == Option::at_least_one) {
      declared.take_all();
      if (positional) declared.expected(1, -1)->allow_extra_args();
    }
  }
  std::string examples = "Examples:";
  for (const std::string& example : command.examples) examples.append("\n  mkb " + command.name).append(" " + example);
  parser.footer(examples);
}

Exit run_program(int argc, char** argv) {
  CLI::App app("A schema matcher that learns from every confirmed mapping.", "mkb");
  app.set_version_flag("--version", "mkb " MKB_VERSION);
  app.require_subcommand(0, 1)->footer(kFooter);
  const std::vector<Command> all = commands();
  Arguments arguments;
  for (const Command& command : all) declare_command(app, command, arguments);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return kDone;
  } catch (const CLI::ParseError& error) {
    throw Misuse(std::string(error.what()) + ". See --help.");
  }
  for (const Command& command : all) {
    if (!app.got_subcommand(command.name)) continue;
    // An unset shell variable must not turn `mkb list mappings "$ID"` into a wider command.
    for (const Option& option : command.options) {
      const bool flag = option.name.starts_with('-') && option.value.empty();
      if (!flag && arguments.has(option.name) && arguments.text(option.name).empty()) {
        throw Misuse(option.name + " is empty. Give it a value.");
      }
    }
    const Exit exit = command.run(arguments);
    if (!std::cout.flush()) throw Error(Fault::unavailable, "The output could not be written. Check the disk's space.");
    return exit;
  }
  std::cerr << app.help();
  return kMisused;
}

}  // namespace
}  // namespace mkb::cli

int main(int argc, char** argv) {
  using namespace mkb::cli;
  try {
    return run_program(argc, argv);
  } catch (const std::exception& failure) {
    tell(std::string("mkb: ") + with_option_names(failure.what()));
    const auto* error = dynamic_cast<const mkb::Error*>(&failure);
    if (error != nullptr && error->fault() == mkb::Fault::unavailable) return kUnavailable;
    return dynamic_cast<const Misuse*>(&failure) != nullptr ? kMisused : kFailed;
  }
}
