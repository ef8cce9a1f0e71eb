// Adds the samples of a running perf up, by service, until they are taken.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "formats/perf/tally.h"
#include "record/charging.h"
#include "record/mapped_files.h"
#include "record/run_times.h"

namespace ingle::record {

inline constexpr std::string_view kProcessLabel = "process";
inline constexpr std::string_view kUnsampled = "[not sampled]";

struct LedgerOptions {
  ChargePlan plan;
  bool children_only = false;
  bool waits_for_exec = false;  // Until then, the root is a copy of this program.
  bool is_continuous = false;   // Otherwise samples also have the names of their threads.
};

// What was recorded in one stretch of time. Frames have no names yet.
struct Window {
  // A clock's types are `samples` and `cpu`, as in Go's profiles. A service that was idle has these two and no samples.
  std::map<std::string, Profile> by_service;
  HeldFiles files;
  std::vector<std::string> warnings;
};

class Ledger : perf::Listener {
 public:
  explicit Ledger(LedgerOptions options);

  // The next bytes of perf's output, cut anywhere.
  Status take(std::string_view bytes);
  // See Recording::play_until().
  Status play_until(uint64_t time) { return recording_.play_until(time); }

  // All that was played since the last one, with `time` as its own.
  Result<Window> close_window(TimeRange time);

  const std::vector<perf::Event>& events() const { return recording_.events().all(); }

 private:
  // A process as the profile shows it.
  struct Payer {
    std::string process;
    bool is_parent = false;

    auto operator<=>(const Payer&) const = default;
  };

  struct Service {
    std::unique_ptr<perf::Tally> tally;
    std::map<Payer, Nanos> unsampled;
    int idle_windows = 0;
  };

  struct Stacks {
    uint64_t all = 0;
    uint64_t shallow = 0;
  };

  Status on_hit(const perf::Machine& machine, const perf::Hit& hit) override;
  Status on_turn(const perf::Machine& machine, const perf::Thread& thread, perf::Turn turn, uint64_t time) override;
  void on_loss(uint64_t time) override { run_times_.on_loss(static_cast<Nanos>(time)); }
  void on_mapping(const perf::Machine& machine, uint32_t pid, perf::Region& region) override;
  void on_new_process(const perf::Machine& machine, const perf::Process& parent, perf::Process& child) override;

  // Null if the process is left out.
  Service* service_of(const perf::Machine& machine, const perf::Process& process, Payer& payer);
  Service& service_named(std::string_view name);
  std::optional<uint32_t> clock_event() const;
  Sample base_of(Service& service, const Payer& payer, std::string_view thread) const;
  Result<Profile> finish(Service& service);
  void count_stack(const perf::Hit& hit);
  void explain_stacks(std::vector<std::string>& warnings);

  Limits limits_;
  LedgerOptions options_;
  Charger charger_;
  MappedFiles files_;
  RunTimes run_times_;
  perf::Recording recording_;
  std::string input_;  // The start of a record.
  bool has_header_ = false;
  std::map<std::string, Service, std::less<>> services_;
  std::map<std::string, Stacks, std::less<>> stacks_;  // By the name of the process.
  std::set<std::string> explained_;
};

}  // namespace ingle::record
