#include "record/session.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace ingle::record {
namespace {

// Between flushes. A binary is caught if it lasts that long.
constexpr Nanos kTick = 500 * kMillisecond;

}  // namespace

Result<std::unique_ptr<Session>> Session::start(SessionOptions options) {
  std::unique_ptr<Session> session(new Session());
  session->options_ = std::move(options);
  sigset_t old_mask;
  INGLE_TRY(session->watch_signals(old_mask));
  INGLE_TRY(session->find_targets(old_mask));
  INGLE_ASSIGN(session->perf_, PerfProcess::start(session->options_.request, session->notes_));
  session->window_start_ = steady_now();
  session->ledger_ = std::make_unique<Ledger>(session->options_.ledger);
  return session;
}

// They are blocked and not caught, so that the command inherits what we did.
Status Session::watch_signals(sigset_t& old_mask) {
  sigset_t watched;
  sigemptyset(&watched);
  for (const int signal : {SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2, SIGCHLD, SIGPIPE, SIGXFSZ}) {
    sigaddset(&watched, signal);
  }
  struct sigaction on_hangup {};
  sigaction(SIGHUP, nullptr, &on_hangup);
  if (on_hangup.sa_handler != SIG_IGN || !options_.command.empty()) sigaddset(&watched, SIGHUP);  // As under nohup.
  std::signal(SIGCHLD, SIG_DFL);
  pthread_sigmask(SIG_BLOCK, &watched, &old_mask);
  signals_ = Descriptor(signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK));
  return signals_ ? Status() : system_failure("watch for signals");
}

// perf follows the children that are born later by itself.
Status Session::find_targets(const sigset_t& old_mask) {
  ChargePlan& plan = options_.ledger.plan;
  if (!options_.command.empty()) {
    INGLE_ASSIGN(child_, Child::hold(options_.command, old_mask));
    plan.root = child_->pid();
    options_.request.pids = {plan.root};
    options_.ledger.waits_for_exec = true;
  } else if (options_.pid != 0) {
    plan.root = options_.pid;
    options_.request.pids = family_of(plan.root, plan.existing);
  } else {
    plan.by_unit = true;
  }
  const auto is_by_cgroup = [](const ChargeRule& rule) { return rule.kind == ChargeRule::kCgroup; };
  options_.request.cgroups = plan.by_unit || std::any_of(plan.rules.begin(), plan.rules.end(), is_by_cgroup);
  return {};
}

Status Session::record(const Receivers& receivers) {
  for (const std::string& note : notes_) receivers.note(note);
  if (child_) INGLE_TRY(child_->release());
  const PerfProcess::Sink sink = [&](std::string_view bytes) -> Status {
    if (receivers.raw) INGLE_TRY(receivers.raw(bytes));
    return ledger_->take(bytes);
  };
  Status status = follow(receivers, sink);
  const Nanos end = steady_now();
  if (status) status = perf_->stop(sink);
  perf_.reset();
  INGLE_TRY(ledger_->play_until(UINT64_MAX));
  INGLE_TRY(close_window(receivers, end));
  return status;
}

Status Session::follow(const Receivers& receivers, const PerfProcess::Sink& sink) {
  const Nanos end = options_.duration == 0 ? kMaxTime : window_start_ + options_.duration;
  Nanos next_window = options_.interval == 0 ? kMaxTime : window_start_ + options_.interval;
  Nanos next_tick = window_start_ + kTick;
  std::array<pollfd, 2> watched = {{{signals_.get(), POLLIN}, {perf_->output(), POLLIN}}};
  for (;;) {
    const Nanos wait = std::min({end, next_window, next_tick}) - steady_now();
    poll(watched.data(), watched.size(), static_cast<int>(std::max<Nanos>(0, wait / kMillisecond + 1)));
    INGLE_TRY(perf_->read(sink));
    const Nanos now = steady_now();
    if (take_signals() || perf_->has_ended() || now >= end || (child_ && child_->status())) return {};
    if (now < std::min(next_tick, next_window)) continue;
    next_tick = now + kTick;
    INGLE_ASSIGN(const bool is_flushed, perf_->flush(sink));
    if (is_flushed) INGLE_TRY(ledger_->play_until(now));
    if (now < next_window) continue;
    next_window += ((now - next_window) / options_.interval + 1) * options_.interval;
    INGLE_TRY(close_window(receivers, now));
  }
}

Status Session::close_window(const Receivers& receivers, Nanos end) {
  note_events(receivers);
  const Nanos to_calendar = system_clock().now() - steady_now();
  const Nanos start = std::exchange(window_start_, end);
  INGLE_ASSIGN(Window window, ledger_->close_window({start + to_calendar, std::max(end, start + 1) + to_calendar}));
  receivers.window(std::move(window));
  return {};
}

// perf makes two concessions by itself, without a word.
void Session::note_events(const Receivers& receivers) {
  if (std::exchange(has_noted_events_, true)) return;
  const std::vector<std::string>& asked = options_.request.events;
  const std::vector<perf::Event>& got = ledger_->events();
  for (size_t i = 0; i < std::min(asked.size(), got.size()); ++i) {
    if (got[i].is_clock && asked[i].find("clock") == std::string::npos) {
      receivers.note(
          fmt::format("this machine does not count {}, so cpu-clock is recorded instead", printable(asked[i])));
    }
    const bool lacks_kernel = got[i].name.ends_with(":u") && !asked[i].ends_with(":u");
    if (i == 0 && lacks_kernel && !options_.request.user_space_only) receivers.note(std::string(kUserSpaceNote));
  }
}

// A command gets them, and decides whether to end. Otherwise true means that the recording is to stop.
bool Session::take_signals() {
  bool stops = false;
  for (signalfd_siginfo info{}; read(signals_.get(), &info, sizeof info) > 0;) {
    const auto signal = static_cast<int>(info.ssi_signo);
    if (signal == SIGCHLD || signal == SIGPIPE || signal == SIGXFSZ) continue;
    // The terminal has sent the keys' signals to the command too.
    const bool is_from_key = info.ssi_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT);
    if (child_ && !is_from_key && !child_->status()) kill(child_->pid(), signal);
    stops |= !child_ && signal != SIGUSR1 && signal != SIGUSR2;
  }
  return stops;
}

int Session::wait_for_command() {
  while (child_ && !child_->status()) {
    pollfd watched{signals_.get(), POLLIN};
    poll(&watched, 1, -1);
    take_signals();
  }
  return child_ ? *child_->status() : 0;
}

}  // namespace ingle::record
