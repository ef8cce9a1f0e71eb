#include "cluster/probe.h"

#include <fmt/core.h>

#include "base/log.h"

namespace ingle::cluster {

void Probe::start(std::function<Status()> ask, Nanos pause) {
  note({});
  const auto run = [this, ask = std::move(ask), pause] {
    note(ask());
    return pause;
  };
  asking_.start(run, pause);
}

Status Probe::status() const {
  const std::lock_guard lock(mutex_);
  const bool is_away = failure_ || steady_now() - answered_ > patience_;
  const bool was_away = std::exchange(is_logged_as_away_, is_away);
  if (!is_away && was_away) log_info(name_ + " answers again");
  if (!is_away) return {};
  const std::string message =
      fmt::format("{} is away: {}", name_, failure_.value_or("no answer for over " + format_duration(patience_)));
  if (!was_away) log_warning(message);
  return fail(Fault::kUnavailable, message);
}

Nanos Probe::silence() const {
  const std::lock_guard lock(mutex_);
  return steady_now() - answered_;
}

void Probe::note(const Status& answer) {
  std::unique_lock lock(mutex_);
  failure_ = answer ? std::nullopt : std::optional(answer.error().message);
  if (answer) answered_ = steady_now();
  lock.unlock();
  std::ignore = status();  // For the log.
}

}  // namespace ingle::cluster
