#include "cli/commands.h"

namespace ingle {

std::vector<Command> all_commands() {
  return {serve_command(), agent_command(),   top_command(),  calls_command(),
          list_command(),  convert_command(), delta_command()};
}

}  // namespace ingle
