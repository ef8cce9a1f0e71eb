#include "base/log.h"

#include <fmt/core.h>

#include <cstdio>

#include "base/text.h"
#include "base/time.h"

namespace ingle {
namespace {

void log(std::string_view level, std::string_view message) {
  const std::string line = fmt::format("{} {} {}\n", format_time(system_clock().now()), level, printable(message));
  std::fputs(line.c_str(), stderr);  // One call, so that the lines of several threads do not mix.
}

}  // namespace

void log_info(std::string_view message) { log("info", message); }
void log_warning(std::string_view message) { log("warning", message); }

}  // namespace ingle
