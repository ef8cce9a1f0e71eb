#include "cli/commands.h"

namespace ingle {

std::vector<Command> all_commands() {
  return {top_command(),     calls_command(),     list_command(),     view_command(),      diff_command(),
          convert_command(), delta_command(),     serve_command(),    agent_command(),     push_command(),
          record_command(),  services_command(),  labels_command(),   history_command(),   changes_command(),
          leaks_command(),   breakdown_command(), profiles_command(), pin_command(),       binary_command(),
          token_command(),   lnt_command(),       data_command(),     completion_command()};
}

}  // namespace ingle
