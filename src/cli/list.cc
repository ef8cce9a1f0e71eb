#include "cli/commands.h"

namespace ingle {

Command list_command() {
  return {.name = "list", .summary = "Show annotated source", .run = []() -> Status {
            return fail(Fault::kUsage, "list is not built yet");
          }};
}

}  // namespace ingle
