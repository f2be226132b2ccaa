// A command of the `mkb` program, declared as plain data. Only main.cc knows the parser.
// To add one, write a function that returns it, and list that in commands.cc.
#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace mkb::cli {

enum Exit { kDone = 0, kFailed = 1, kMisused = 2, kNeedsReview = 3, kUnavailable = 4 };

// The arguments do not go together. The program says so, and exits with kMisused.
struct Misuse : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Option {
  enum Count { optional, required, any, at_least_one };

  std::string name;   // "--top-k", or "FILE" for an argument that goes by position
  std::string value;  // what the help calls its value; empty for a flag and for an argument
  std::string help;
  Count count = optional;
};

using Options = std::vector<Option>;
Options operator+(Options first, const Options& second);

// What was given, by the option's name.
struct Arguments {
  std::map<std::string, std::vector<std::string>> given;

  bool has(const std::string& name) const { return given.contains(name); }
  std::vector<std::string> texts(const std::string& name) const;
  std::string text(const std::string& name, const std::string& otherwise = "") const;

  // These throw Misuse for anything but a number in the range.
  double number(const std::string& name, double min, double max, double otherwise) const;
  int64_t integer(const std::string& name, int64_t min, int64_t max, int64_t otherwise) const;
};

struct Command {
  std::string name;
  std::string summary;
  Options options;                    // --json is added to each
  std::vector<std::string> examples;  // each without "mkb NAME"
  Exit (*run)(const Arguments&);      // may throw Error and Misuse
};

// In the order of the help.
std::vector<Command> commands();

// Empty if it is not set.
std::string environment(const char* name);

}  // namespace mkb::cli
