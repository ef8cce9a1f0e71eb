#include "collect/subtractor.h"

#include <fmt/core.h>

#include <ctime>

#include "base/files.h"
#include "base/log.h"
#include "base/text.h"
#include "base/time.h"

namespace ingle {
namespace {

constexpr Metric kProfiles{"ingle_delta_profiles_total", Metric::kCounter, "Cumulative profiles given to each method."};
constexpr Metric kSeconds{"ingle_delta_seconds_total", Metric::kCounter, "CPU time spent in each method."};
constexpr Metric kMismatches{"ingle_delta_mismatches_total", Metric::kCounter,
                             "Profiles on which the fast and the reference method disagreed."};

using StepResult = Result<delta::Step>;

double thread_cpu_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return to_seconds(time.tv_sec * kSecond + time.tv_nsec);
}

template <class Run>
StepResult timed(DeltaMonitor& monitor, std::string_view method_name, Run run) {
  const double start = thread_cpu_seconds();
  StepResult step = run();
  monitor.count_run(method_name, thread_cpu_seconds() - start);
  return step;
}

std::string describe(const StepResult& step) {
  if (!step) return fmt::format("a refusal ({})", step.error().message);
  if (step->outcome == delta::Outcome::kBaseline) return "a baseline";
  return fmt::format("{} with {} clamped", step->outcome == delta::Outcome::kRestart ? "a restart" : "a delta",
                     step->clamped_values);
}

// Two refusals agree, though each method may meet another fault first.
Status check_agreement(const StepResult& fast, const StepResult& reference) {
  if (!fast && !reference) return {};
  if (describe(fast) != describe(reference)) {
    return fail(Fault::kInternal, fmt::format("fast gives {}, and reference {}", describe(fast), describe(reference)));
  }
  if (fast->outcome == delta::Outcome::kBaseline) return {};
  return check_same_content(fast->profile, reference->profile);
}

}  // namespace

Result<DeltaMethod> choose_delta_method(std::string_view flag) {
  const std::string_view name = flag.empty() ? trim(environment_variable("INGLE_DELTA_METHOD")) : flag;
  if (name.empty() || name == "fast") return DeltaMethod::kFast;
  if (name == "reference") return DeltaMethod::kReference;
  if (name == "compare") return DeltaMethod::kCompare;
  return fail(Fault::kUsage, fmt::format("{}there is no delta method {}; the methods are fast, reference and compare",
                                         flag.empty() ? "INGLE_DELTA_METHOD: " : "", in_quotes(name)));
}

DeltaMonitor::DeltaMonitor(DeltaMethod method, std::string mismatch_folder, Metrics& metrics)
    : method_(method), mismatch_folder_(std::move(mismatch_folder)), metrics_(metrics) {
  if (method == DeltaMethod::kCompare) metrics_.add(kMismatches, {}, 0);
}

void DeltaMonitor::count_run(std::string_view method_name, double cpu_seconds) {
  metrics_.add(kProfiles, {{"method", method_name}});
  metrics_.add(kSeconds, {{"method", method_name}}, cpu_seconds);
}

void DeltaMonitor::report_mismatch(const std::string& description, const Files& files) {
  ++mismatches_;
  metrics_.add(kMismatches);
  const std::string note = description + '\n';
  Files all = files;
  all.emplace_back("mismatch.txt", note);
  const Result<std::string> folder = save(all);
  log_warning(folder ? fmt::format("{}; the inputs are saved in {}", description, *folder)
                     : fmt::format("{}; the inputs are not saved: {}", description, folder.error().message));
}

Result<std::string> DeltaMonitor::save(const Files& files) {
  const std::lock_guard lock(saving_);
  for (size_t number = 1; number <= kMaxSavedMismatches; ++number) {
    std::string folder = fmt::format("{}/{}", mismatch_folder_, number);
    if (path_exists(folder)) continue;
    INGLE_TRY(make_folder(folder));
    for (const auto& [name, content] : files) {
      if (!content.empty()) INGLE_TRY(write_file(fmt::format("{}/{}", folder, name), content));
    }
    return folder;
  }
  return fail(Fault::kTooLarge, fmt::format("{} holds {} mismatches already", mismatch_folder_, kMaxSavedMismatches));
}

Subtractor::Subtractor(DeltaMonitor& monitor, delta::Options fast_options)
    : monitor_(monitor), fast_(std::move(fast_options)) {}

StepResult Subtractor::next(std::string_view pprof, delta::Scratch& scratch, std::string_view name) {
  const auto run_fast = [&] { return timed(monitor_, "fast", [&] { return fast_.next(pprof, scratch); }); };
  const auto run_reference = [&] { return timed(monitor_, "reference", [&] { return reference_.next(pprof); }); };
  if (monitor_.method() == DeltaMethod::kFast) return run_fast();
  if (monitor_.method() == DeltaMethod::kReference) return run_reference();

  const StepResult fast = run_fast();
  StepResult reference = run_reference();
  if (const Status agreed = check_agreement(fast, reference); !agreed) {
    monitor_.report_mismatch(fmt::format("the delta methods differ on {}: {}", name, agreed.error().message),
                             {{"previous.pb", previous_},
                              {"current.pb", pprof},
                              {"fast.pb", fast ? fast->profile : ""},
                              {"reference.pb", reference ? reference->profile : ""}});
  }
  if (reference) previous_ = pprof;
  return reference;
}

}  // namespace ingle
