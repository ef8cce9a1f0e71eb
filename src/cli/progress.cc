#include "cli/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/text.h"
#include "report/quantity.h"

namespace ingle {
namespace {

constexpr Nanos kDelay = 500 * kMillisecond;
constexpr Nanos kRedraw = 100 * kMillisecond;
constexpr size_t kLongestBar = 30;
constexpr size_t kRoomForWords = 50;

std::string amount(const Progress& progress, uint64_t value) {
  if (progress.activity == Progress::kWaiting) return fmt::format("{} s", value / kSecond);
  return format_quantity(static_cast<int64_t>(value), "bytes");
}

// Less the last one, in which some terminals wrap.
size_t usable_columns() {
  winsize size{};
  return (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80) - 1;
}

bool in_background() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

}  // namespace

std::string progress_line(const Progress& progress, size_t columns, std::string_view verb) {
  if (verb.empty()) verb = progress.activity == Progress::kWaiting ? "Waiting for the profile" : "Reading";
  if (progress.total == 0) return fmt::format("{}: {}", verb, amount(progress, progress.done)).substr(0, columns);
  const double share = std::min(1.0, static_cast<double>(progress.done) / static_cast<double>(progress.total));
  const size_t length = std::min(kLongestBar, columns - std::min(columns, kRoomForWords));
  const std::string filled(static_cast<size_t>(share * static_cast<double>(length)), '#');
  const std::string bar = length == 0 ? "" : fmt::format(" [{:-<{}}]", filled, length);
  return fmt::format("{}{} {:3}%  {} of {}", verb, bar, static_cast<int>(100 * share), amount(progress, progress.done),
                     amount(progress, progress.total))
      .substr(0, columns);
}

ProgressBar::ProgressBar()
    : wanted_(isatty(STDERR_FILENO) == 1 && environment_variable("TERM") != "dumb"),
      next_draw_(steady_now() + kDelay) {}

ProgressBar::~ProgressBar() {
  if (drawn_ != 0) std::fputs(fmt::format("\r{:{}}\r", "", std::min(drawn_, usable_columns())).c_str(), stderr);
}

void ProgressBar::show(const Progress& progress, std::string_view verb) {
  if (!wanted_ || steady_now() < next_draw_) return;
  next_draw_ = steady_now() + kRedraw;
  if (in_background()) return;
  const size_t columns = usable_columns();
  std::string line = progress_line(progress, columns, verb);
  drawn_ = std::clamp(drawn_, line.size(), columns);
  line.resize(drawn_, ' ');
  std::fputs(("\r" + line).c_str(), stderr);
}

Result<Profile> load_with_progress(const std::vector<std::string>& sources, const Limits& limits,
                                   const std::string& server) {
  ProgressBar bar;
  return load_sources(
      sources, limits, [&](const Progress& progress) { bar.show(progress); }, server);
}

}  // namespace ingle
