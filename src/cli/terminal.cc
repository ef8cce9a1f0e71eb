#include "cli/terminal.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "base/text.h"

namespace ingle {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

bool output_is_terminal() { return isatty(STDOUT_FILENO) == 1; }

bool output_takes_colour() {
  return output_is_terminal() && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
}

void print_warning(std::string_view message) {
  std::fprintf(stderr, "ingle: warning: %s\n", printable(message).c_str());
}

int report_failure(const Error& error) {
  std::fprintf(stderr, "ingle: %s\n", printable(error.message).c_str());
  return error.fault == Fault::kUsage ? 2 : 3;
}

}  // namespace ingle
