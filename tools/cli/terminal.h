// Output for people. Control characters in users' text are shown as \u001b and the like, and so never reach a terminal.
// Colour and progress bars appear only on a terminal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mkb::cli {

// One line on standard output, and one on standard error.
void say(std::string_view line);
void tell(std::string_view line);

// A file's text, or JSON, on standard output. Into a file or a pipe it goes unchanged.
void emit(std::string_view text);

// "1 column", "2 columns".
std::string counted(size_t count, std::string_view noun);

enum class Colour { plain = 0, bold = 1, faint = 2, red = 31, green = 32, yellow = 33, blue = 34 };

struct Cell {
  Cell(std::string text = "", Colour colour = Colour::plain) : text(std::move(text)), colour(colour) {}
  Cell(const char* text) : text(text) {}

  std::string text;
  Colour colour = Colour::plain;
};

using Row = std::vector<Cell>;

// Aligns the columns by their width on the screen, and leaves out those that are empty below the heading.
void print_table(const Row& heading, std::vector<Row> rows);

// At most `width` columns of the screen, ending in an ellipsis if it was longer.
std::string shortened(std::string_view text, size_t width);

// On standard error. It is wiped when it goes out of scope.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label) : label_(std::move(label)) {}
  ~ProgressBar();

  void show(double share);

 private:
  std::string label_;
  int percent_ = -1;
};

}  // namespace mkb::cli
