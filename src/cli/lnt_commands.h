// The subcommands of `ingle lnt`.
#pragma once

#include "cli/command.h"

namespace ingle {

Command lnt_show_command();
Command lnt_compare_command();
Command lnt_submit_command();

}  // namespace ingle
