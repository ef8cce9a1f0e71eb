// One recording, from the start of perf until the recorded command has ended.
#pragma once

#include <functional>
#include <optional>

#include "record/child.h"
#include "record/ledger.h"
#include "record/perf_process.h"

namespace ingle::record {

struct SessionOptions {
  std::vector<std::string> command;  // With neither of these two, the whole machine is recorded.
  uint32_t pid = 0;
  PerfRequest request;  // These two are completed.
  LedgerOptions ledger;
  Nanos interval = 0;  // Between windows. With 0 there is one.
  Nanos duration = 0;  // With 0, until the command or process ends, or a signal comes.
};

// They are called on the session's thread, and perf loses samples if they take long.
struct Receivers {
  PerfProcess::Sink raw;  // All that perf writes. It may be empty.
  std::function<void(Window)> window;
  std::function<void(const std::string&)> note;
};

class Session {
 public:
  // Blocks the signals that it tends and forks, so no thread may have been started. Once it returns, perf samples and
  // the command waits to be run.
  static Result<std::unique_ptr<Session>> start(SessionOptions options);

  // 0 for the whole machine.
  uint32_t root() const { return options_.ledger.plan.root; }

  // Runs the command, and records until it is time to stop. What there is of the last window is given in any case.
  Status record(const Receivers& receivers);

  // The command's status as from waitpid(), or 0 if there is none. It may outlast the recording.
  int wait_for_command();

 private:
  Session() = default;

  Status watch_signals(sigset_t& old_mask);
  Status find_targets(const sigset_t& old_mask);
  Status follow(const Receivers& receivers, const PerfProcess::Sink& sink);
  Status close_window(const Receivers& receivers, Nanos end);
  void note_events(const Receivers& receivers);
  bool take_signals();

  SessionOptions options_;
  Descriptor signals_;
  std::optional<Child> child_;
  std::unique_ptr<PerfProcess> perf_;
  std::unique_ptr<Ledger> ledger_;
  std::vector<std::string> notes_;
  bool has_noted_events_ = false;
  Nanos window_start_ = 0;  // By steady_now(), which is perf's clock too.
};

}  // namespace ingle::record
