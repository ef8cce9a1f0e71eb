#include "cli/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <mutex>
#include <set>

#include "base/text.h"

namespace ingle {

bool output_is_terminal() { return isatty(STDOUT_FILENO) == 1; }

bool output_takes_colour() {
  return output_is_terminal() && environment_variable("NO_COLOR").empty() && environment_variable("TERM") != "dumb";
}

size_t output_columns() {
  winsize size{};
  const bool is_known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  const int64_t columns = is_known ? size.ws_col : parse_integer(environment_variable("COLUMNS")).value_or(120);
  return static_cast<size_t>(std::clamp<int64_t>(columns, 40, 1000));
}

void print_note(std::string_view message) { std::fprintf(stderr, "ingle: %s\n", printable(message).c_str()); }

// Several files of one command often give the same warning, which is worth reading once.
void print_warning(std::string_view message) {
  static std::mutex mutex;
  static std::set<std::string> printed;
  const std::lock_guard lock(mutex);
  if (printed.emplace(message).second) print_note("warning: " + std::string(message));
}

int report_failure(const Error& error) {
  print_note(error.message);
  return error.fault == Fault::kCheckFailed ? 1 : error.fault == Fault::kUsage ? 2 : 3;
}

}  // namespace ingle
