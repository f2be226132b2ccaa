// Matches two files with the installed library.
#include <iostream>

#include "importers/import.h"
#include "mkb/knowledge_base.h"

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("Usage: consumer SOURCE TARGET");
  const mkb::KnowledgeBase base({.models = {.encoder = ENCODER_DIR}});
  std::cout << "encoder: " << base.encoder_name() << '\n';
  const auto read = [](const char* file) { return std::make_shared<const mkb::Schema>(mkb::import_schema_file(file)); };
  const mkb::MatchAnswer answer = base.match(read(argv[1]), read(argv[2]));
  for (const mkb::ElementMatch& match : answer.matches) {
    for (const std::string& target : match.targets) std::cout << match.source << " -> " << target << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
