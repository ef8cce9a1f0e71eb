#include "record/ledger.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace ingle::record {
namespace {

// Until then a service that no rule names gets empty profiles, so that its rate counts the time in which it was idle.
constexpr int kMostIdleWindows = 60;

// Those for files would add up over a recording that never ends.
Limits own_limits() { return {.max_profile_frames = UINT64_MAX}; }

// Every window has the types of the main event, also if it was idle. A clock's are named so that they add up with what
// is scraped from the same service.
void settle_types(Profile& profile, const perf::Event& main) {
  std::vector<Column>& columns = profile.columns;
  const auto is_main = [&](const Column& column) { return column.type.name == main.name; };
  if (std::none_of(columns.begin(), columns.end(), is_main)) {
    const std::vector<int64_t> zeros(profile.samples.size());
    columns.push_back({{main.name + "_samples", "count"}, zeros});
    columns.push_back({{main.name, main.is_clock ? "nanoseconds" : "count"}, zeros});
  }
  if (!main.is_clock) return;
  const auto periods = std::find_if(columns.begin(), columns.end(), is_main);
  std::prev(periods)->type.name = "samples";
  periods->type.name = profile.metadata.default_type = "cpu";
  profile.metadata.period = {"cpu", "nanoseconds", static_cast<int64_t>(main.period)};
}

}  // namespace

Ledger::Ledger(LedgerOptions options)
    : limits_(own_limits()),
      options_(std::move(options)),
      charger_(options_.plan),
      files_(!options_.is_continuous),
      recording_(*this, limits_) {}

Status Ledger::take(std::string_view bytes) {
  input_.append(bytes);
  if (!has_header_) {
    if (input_.size() < perf::kPipeHeaderBytes) return {};
    if (!input_.starts_with(perf::kMagic)) return fail(Fault::kBadInput, "what perf writes is no recording");
    input_.erase(0, perf::kPipeHeaderBytes);
    has_header_ = true;
  }
  INGLE_ASSIGN(const size_t taken, in_context("perf's output", recording_.take(input_)));
  input_.erase(0, taken);
  return {};
}

Result<Window> Ledger::close_window(TimeRange time) {
  Window window{.files = files_.held(), .warnings = recording_.take_warnings()};
  const ChargePlan& plan = options_.plan;
  for (const ChargeRule& rule : plan.rules) service_named(rule.service).idle_windows = 0;
  if (plan.rules.empty()) service_named(plan.service).idle_windows = 0;
  for (auto& [name, service] : services_) {
    INGLE_ASSIGN(Profile profile, finish(service));
    service.idle_windows = profile.samples.empty() ? service.idle_windows + 1 : 0;
    profile.metadata.time = time.from;
    profile.metadata.duration = time.length();
    window.by_service.emplace(name, std::move(profile));
  }
  std::erase_if(services_, [](const auto& entry) { return entry.second.idle_windows >= kMostIdleWindows; });
  explain_stacks(window.warnings);
  return window;
}

// A process that has had more samples than its due owes them to the next window.
Result<Profile> Ledger::finish(Service& service) {
  const std::optional<uint32_t> clock = clock_event();
  for (const auto& [payer, time] : service.unsampled) {
    if (time <= 0 || !clock) continue;
    const Sample base = base_of(service, payer, payer.process);
    INGLE_TRY(
        service.tally->add_unsampled(*clock, time, {service.tally->named_node(base.node, kUnsampled), base.labels}));
  }
  std::erase_if(service.unsampled, [](const auto& entry) { return entry.second >= 0; });
  Profile profile = std::move(*std::exchange(service.tally, std::make_unique<perf::Tally>(limits_))).finish(recording_);
  settle_types(profile, events().empty() ? perf::Event{.is_clock = true} : events()[clock.value_or(0)]);
  return profile;
}

Status Ledger::on_hit(const perf::Machine& machine, const perf::Hit& hit) {
  const perf::Thread& thread = *hit.thread;
  const Nanos unsampled = hit.event == clock_event() ? run_times_.on_sample(thread.tid, static_cast<Nanos>(hit.period),
                                                                            static_cast<Nanos>(hit.time))
                                                     : 0;
  Payer payer;
  Service* service = service_of(machine, *thread.process, payer);
  if (service == nullptr) return {};
  if (unsampled != 0) service->unsampled[payer] += unsampled;
  count_stack(hit);
  const Sample base = base_of(*service, payer, thread.name);
  return service->tally->add(hit, base.labels, base.node);
}

Status Ledger::on_turn(const perf::Machine& machine, const perf::Thread& thread, perf::Turn turn, uint64_t time) {
  if (const Nanos unsampled = run_times_.on_turn(thread.tid, turn, static_cast<Nanos>(time)); unsampled != 0) {
    Payer payer;
    if (Service* service = service_of(machine, *thread.process, payer)) service->unsampled[payer] += unsampled;
  }
  if (turn == perf::Turn::kExecs && thread.process->pid == options_.plan.root) options_.waits_for_exec = false;
  return {};
}

void Ledger::on_mapping(const perf::Machine& /*machine*/, uint32_t pid, perf::Region& region) {
  if (!options_.waits_for_exec || pid != options_.plan.root) files_.note(pid, region);
}

void Ledger::on_new_process(const perf::Machine& machine, const perf::Process& parent, perf::Process& child) {
  charger_.on_fork(machine, parent, child);
}

// Process 0 is a processor that idles, or any process outside this one's namespace.
Ledger::Service* Ledger::service_of(const perf::Machine& machine, const perf::Process& process, Payer& payer) {
  if (process.pid == 0 || (options_.waits_for_exec && process.pid == options_.plan.root)) return nullptr;
  const Charge charge = charger_.charge(machine, process);
  if (charge.is_parent && options_.children_only) return nullptr;
  payer = {process.name, charge.is_parent};
  return &service_named(charge.service);
}

Ledger::Service& Ledger::service_named(std::string_view name) {
  const auto known = services_.find(name);
  if (known != services_.end()) return known->second;
  return services_[std::string(name)] = {std::make_unique<perf::Tally>(limits_)};
}

std::optional<uint32_t> Ledger::clock_event() const {
  for (uint32_t i = 0; i < events().size(); ++i) {
    if (events()[i].is_clock) return i;
  }
  return {};
}

// The parent's stacks are as its own profiler would give them. Each other program gets a frame to stand on.
Sample Ledger::base_of(Service& service, const Payer& payer, std::string_view thread) const {
  LabelSet labels = {{.key = std::string(kProcessLabel), .text = payer.process}};
  if (!options_.is_continuous) labels.push_back({.key = "comm", .text = std::string(thread)});
  return {payer.is_parent ? kRoot : service.tally->named_node(kRoot, fmt::format("[process {}]", payer.process)),
          service.tally->intern(std::move(labels))};
}

// Without frame pointers a chain seldom has more than its first address in user space.
void Ledger::count_stack(const perf::Hit& hit) {
  const auto in_user_space = [](const perf::Site& site) { return site.region != nullptr && site.address < INT64_MAX; };
  const auto depth = std::count_if(hit.stack.begin(), hit.stack.end(), in_user_space);
  if (depth == 0) return;
  Stacks& stacks = stacks_[hit.thread->process->name];
  ++stacks.all;
  stacks.shallow += depth == 1 ? 1 : 0;
}

void Ledger::explain_stacks(std::vector<std::string>& warnings) {
  constexpr uint64_t kEnoughSamples = 20;
  constexpr size_t kMostNames = 20;
  std::vector<std::string> names;
  for (const auto& [name, stacks] : std::exchange(stacks_, {})) {
    if (stacks.all < kEnoughSamples || 2 * stacks.shallow <= stacks.all || explained_.size() >= kMostNames) continue;
    if (explained_.insert(name).second) names.push_back(printable(name));
  }
  if (names.empty()) return;
  warnings.push_back(
      fmt::format("most stacks of {} have no callers, since the program or its libraries have no frame pointers; self "
                  "values are right, and building with -fno-omit-frame-pointer gives whole stacks",
                  join(names, ", ")));
}

}  // namespace ingle::record
