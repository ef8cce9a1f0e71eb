#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/label_flags.h"
#include "cli/record_output.h"
#include "cli/terminal.h"
#include "record/session.h"

namespace ingle {
namespace {

constexpr std::string_view kUsualFile = "ingle.pb.gz";
constexpr uint64_t kHighestFrequency = 100'000;

struct Options {
  std::vector<std::string> command;
  std::string pid;
  bool system = false;
  std::string duration;
  std::vector<std::string> events;
  uint64_t frequency = record::kUsualFrequency;
  std::vector<std::string> files;
  std::string server;
  std::string service;
  std::vector<std::string> labels;
  std::string interval = "10s";
  std::string spool;
  bool children_only = false;
  std::vector<std::string> charges;
  native::BinarySearch binaries;
  bool keep_addresses = false;
};

void describe(Flags& flags, Options& options) {
  flags = {
      {"COMMAND", "FILE", "After --, the command to run and its arguments", &options.command},
      {"-p,--pid", "N", "Attach to this process and its descendants instead", &options.pid},
      {"--system", "", "Sample the whole machine instead", &options.system},
      {"--duration", "TIME", "Stop recording after this long", &options.duration},
      {"-F,--frequency", "HZ", "Samples for each second of CPU time", &options.frequency},
      {"-e,--event", "NAME", "One of perf's events, such as cycles; cpu-clock by default", &options.events},
      {"-o,--output", "FILE", "Where to write; its extension chooses the format. By default ingle.pb.gz",
       &options.files},
      {"--server", "URL", "Push continuously; or INGLE_SERVER, with --service or --system", &options.server},
      {"--service", "NAME", "By default the name of the recorded program", &options.service},
      {"--label", "K=V", "A label of the process, such as version=v2", &options.labels},
      {"--interval", "TIME", "Time between pushes", &options.interval},
      {"--spool", "DIR", "Where profiles wait while the server is away; by default a temporary one", &options.spool},
      {"--children-only", "", "Leave the parent out, as when it is scraped too", &options.children_only},
      {"--charge", "SERVICE=WHAT", "Give it name:NAME or pid:N and their descendants, or cgroup:/PATH",
       &options.charges},
      {"--keep-addresses", "", "Leave native frames for the server to name, so that it can show instructions",
       &options.keep_addresses}};
  flags.push_back({"--debug-dir", "DIR", "Look here for debug files, by their build id", &options.binaries.folders});
}

Result<Nanos> length_of(std::string_view flag, const std::string& text, Nanos least) {
  INGLE_ASSIGN(const Nanos length, in_context(flag, parse_duration(text)));
  if (length >= least && length <= 366 * kDay) return length;
  return fail(Fault::kUsage, fmt::format("{} must be from {} to a year", flag, format_duration(least)));
}

// Empty if nothing is to be pushed. INGLE_SERVER alone is no request for that.
std::string server_of(const Options& options) {
  const bool means_service = options.files.empty() && (options.system || !options.service.empty());
  return std::string(options.server.empty() && means_service ? environment_variable("INGLE_SERVER") : options.server);
}

Status check_combination(const Options& options, bool pushes) {
  if (int{!options.command.empty()} + int{!options.pid.empty()} + int{options.system} != 1) {
    return fail(Fault::kUsage, "give one of a command, --pid and --system, as in: ingle record -- make test");
  }
  if (options.frequency == 0 || options.frequency > kHighestFrequency) {
    return fail(Fault::kUsage, fmt::format("--frequency must be from 1 to {}", kHighestFrequency));
  }
  const bool has_push_flags = !options.labels.empty() || !options.spool.empty() || options.keep_addresses ||
                              options.interval != Options().interval ||
                              (!options.service.empty() && options.charges.empty() && !options.system);
  if (has_push_flags && !pushes) {
    return fail(Fault::kUsage, "--service, --label, --interval, --spool and --keep-addresses go with --server");
  }
  return {};
}

Result<uint32_t> running_pid(std::string_view text, const record::Processes& processes) {
  const int64_t pid = parse_integer(text).value_or(0);
  if (pid <= 0 || pid > INT32_MAX) return fail(Fault::kUsage, in_quotes(text) + " is not the id of a process");
  if (processes.contains(static_cast<uint32_t>(pid))) return static_cast<uint32_t>(pid);
  return fail(Fault::kUnavailable, fmt::format("there is no process {}", pid));
}

Result<record::ChargePlan> plan_of(const Options& options) {
  record::ChargePlan plan{.service = options.service};
  if (options.command.empty() || !options.charges.empty()) plan.existing = record::running_processes();
  for (const std::string& text : options.charges) {
    INGLE_ASSIGN(const record::ChargeRule rule, in_context("--charge", record::ChargeRule::parse(text)));
    INGLE_TRY(check_labels({{std::string(kServiceLabel), rule.service}}, Limits()));
    if (rule.pid != 0) INGLE_TRY(in_context("--charge", running_pid(std::to_string(rule.pid), plan.existing)));
    plan.rules.push_back(rule);
  }
  std::string name = "system";
  if (!options.command.empty()) name = options.command[0].substr(options.command[0].rfind('/') + 1);
  if (!options.pid.empty()) {
    INGLE_ASSIGN(plan.root, in_context("--pid", running_pid(options.pid, plan.existing)));
    name = plan.existing.at(plan.root).name;
  }
  if (plan.service.empty()) plan.service = name.empty() ? "unnamed" : name;
  return plan;
}

// Commas part events, except within the braces of a group or the slashes of an event's own terms.
std::vector<std::string> events_of(const std::vector<std::string>& lists) {
  std::vector<std::string> events;
  for (const std::string& list : lists) {
    if (list.find_first_of("{/") != std::string::npos) {
      events.push_back(list);
      continue;
    }
    for (const std::string_view event : split(list, ',')) events.emplace_back(event);
  }
  return events;
}

Result<record::SessionOptions> session_options(const Options& options, bool pushes) {
  record::SessionOptions session{.command = options.command};
  INGLE_ASSIGN(session.ledger.plan, plan_of(options));
  session.pid = session.ledger.plan.root;
  session.ledger.children_only = options.children_only;
  session.ledger.is_continuous = pushes;
  session.request.frequency = options.frequency;
  if (!options.events.empty()) session.request.events = events_of(options.events);
  if (pushes) {
    INGLE_ASSIGN(session.interval, length_of("--interval", options.interval, 100 * kMillisecond));
  }
  if (!options.duration.empty()) {
    INGLE_ASSIGN(session.duration, length_of("--duration", options.duration, kMillisecond));
  }
  return session;
}

Result<RecordTargets> targets_of(const Options& options, const std::string& service) {
  RecordTargets targets{.files = options.files,
                        .server = server_of(options),
                        .spool = options.spool,
                        .binaries = options.binaries,
                        .keep_addresses = options.keep_addresses,
                        .has_services = options.system || !options.charges.empty(),
                        .has_parents = !options.children_only,
                        .title = service};
  if (targets.files.empty() && targets.server.empty()) targets.files.emplace_back(kUsualFile);
  for (const std::string& path : targets.files) INGLE_TRY(check_record_file(path));
  INGLE_ASSIGN(targets.labels, labels_of(options.labels, service, Limits()));
  return targets;
}

// Two recordings must not pass for one process, whose rate would then be their average.
std::string instance_of(uint32_t root) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return root == 0 ? std::string(host.data()) : fmt::format("{}/{}", host.data(), root);
}

// As a shell has it. An interrupt is passed on as one, so that a script which runs this stops too.
int exit_status_of(int status) {
  if (!WIFSIGNALED(status)) return WEXITSTATUS(status);
  if (WTERMSIG(status) == SIGINT) {
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    pthread_sigmask(SIG_UNBLOCK, &interrupt, nullptr);
    raise(SIGINT);
  }
  return 128 + WTERMSIG(status);
}

Result<int> run(const Options& options) {
  const bool pushes = !server_of(options).empty();
  INGLE_TRY(check_combination(options, pushes));
  INGLE_ASSIGN(record::SessionOptions settings, session_options(options, pushes));
  INGLE_ASSIGN(RecordTargets targets, targets_of(options, settings.ledger.plan.service));
  INGLE_ASSIGN(const auto session, record::Session::start(std::move(settings)));
  targets.labels.emplace("instance", instance_of(session->root()));
  INGLE_ASSIGN(auto output, RecordOutput::open(std::move(targets)));
  if (options.command.empty()) {
    print_note(options.duration.empty() ? "recording; Ctrl-C stops" : "recording for " + options.duration);
  }
  const Status recorded = session->record({[&](std::string_view bytes) { return output->add_raw(bytes); },
                                           [&](record::Window window) { output->add(std::move(window)); }, print_note});
  int own_status = recorded ? 0 : report_failure(recorded.error());
  if (const Status kept = output->has_windows() ? output->finish() : Status(); !kept) {
    own_status = report_failure(kept.error());
  }
  output.reset();
  const int status = exit_status_of(session->wait_for_command());
  return status != 0 ? status : own_status;
}

}  // namespace

Command record_command() {
  return make_command("record", "Profile a command or a process, with its children, under perf",
                      {"ingle record -- make test", "ingle record -o bench.lntprof -e cycles -- ./bench",
                       "ingle record --server http://localhost:4040 --service gitaly --children-only --pid 1234",
                       "ingle record --server http://localhost:4040 --system --charge gitaly=name:gitaly"},
                      describe, run);
}

}  // namespace ingle
