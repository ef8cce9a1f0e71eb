#include "cli/signals.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/log.h"

namespace ingle {

void announce(std::string_view who, std::string_view url) {
  const Status told = write_file("-", fmt::format("{} is listening on {}\n", who, url));
  if (!told) log_warning(told.error().message);
}

sigset_t awaited_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
  return signals;
}

int await_signal() {
  const sigset_t signals = awaited_signals();
  int signal = 0;
  return sigwait(&signals, &signal) == 0 ? signal : SIGTERM;
}

}  // namespace ingle
