#include "cli/signals.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/log.h"

namespace ingle {

void announce(std::string_view who, std::string_view url) {
  const Status told = write_file("-", fmt::format("{} is listening on {}\n", who, url));
  if (!told) log_warning(told.error().message);
}

int await_signal() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
  int signal = 0;
  return sigwait(&signals, &signal) == 0 ? signal : SIGTERM;
}

}  // namespace ingle
