#include "tools/cli/command.h"

namespace mkb::cli {

using MakeCommand = Command();

MakeCommand match_command, search_command;
MakeCommand inspect_command, import_command, samples_command, diff_command;
MakeCommand confirm_command, domain_command, history_command, undo_command;
MakeCommand list_command, show_command, forget_command;
MakeCommand export_command, value_map_command, apply_command;
MakeCommand evaluate_command;
MakeCommand serve_command;
MakeCommand retrain_command, backup_command, restore_command, dump_command, load_command, check_command;

std::vector<Command> commands() {
  return {
      match_command(),  inspect_command(),   import_command(),  confirm_command(),  serve_command(),
      export_command(), value_map_command(), apply_command(),   list_command(),     show_command(),
      search_command(), diff_command(),      samples_command(), domain_command(),   history_command(),
      undo_command(),   forget_command(),    retrain_command(), backup_command(),   restore_command(),
      dump_command(),   load_command(),      check_command(),   evaluate_command(),
  };
}

}  // namespace mkb::cli
