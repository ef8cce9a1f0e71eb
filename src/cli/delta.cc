#include "cli/delta.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/gzip.h"
#include "cli/commands.h"
#include "cli/reading.h"
#include "cli/terminal.h"
#include "formats/formats.h"
#include "report/quantity.h"

namespace ingle {
namespace {

Status check_is_no_other_format(std::string_view bytes, const Limits& limits) {
  const Result<Input> input = Input::of_bytes(bytes, limits);
  const Result<const Format*> format = input ? detect_format(*input) : Failure(input.error());
  if (!format || (*format)->name == "pprof") return {};
  if ((*format)->name == "legacy-pprof") INGLE_TRY(read_profile(bytes, limits));
  return fail(Fault::kBadInput,
              fmt::format("it has the format {}, and only pprof's profiles are subtracted; to compare "
                          "other formats, see ingle diff",
                          (*format)->name));
}

void warn_of(const delta::Step& step, const std::string& name) {
  if (step.outcome == delta::Outcome::kBaseline) {
    print_warning(name + " has another period or other sample types, so it is a new baseline and gives no delta");
  }
  if (step.outcome == delta::Outcome::kRestart) {
    print_warning(name + " comes from a restarted process, so its delta is the whole profile");
  }
  if (step.clamped_values > 0) {
    print_warning(
        fmt::format("in {}, {} fell and gave zero", name, format_count(step.clamped_values, "cumulative value")));
  }
}

}  // namespace

Status write_deltas(const std::vector<NamedBytes>& inputs, const std::string& out_dir, const Limits& limits,
                    Subtractor& subtractor, const DeltaMonitor& monitor) {
  Gzip gzip;
  delta::Scratch scratch;
  const auto subtract = [&](const NamedBytes& input) -> Result<delta::Step> {
    INGLE_ASSIGN(const std::string_view pprof, gzip.expand(input.bytes, limits.max_profile_bytes));
    Result<delta::Step> step = subtractor.next(pprof, scratch, input.name);
    if (!step) INGLE_TRY(check_is_no_other_format(input.bytes, limits));
    return step;
  };
  Status status;
  const auto note_failure = [&](const Error& error) {
    if (!status) report_failure(status.error());  // The caller reports the last one.
    status = Failure(error);
  };

  bool has_baseline = false;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Result<delta::Step> step = in_context(inputs[i].name, subtract(inputs[i]));
    const std::string path = fmt::format("{}/{}.pb.gz", out_dir, i);
    const bool has_delta = step && step->outcome != delta::Outcome::kBaseline;
    if (!has_delta && i > 0) remove_file(path);  // One from an earlier run would count this time twice.
    if (!step) {
      note_failure(step.error());
      continue;
    }
    if (std::exchange(has_baseline, true)) warn_of(*step, inputs[i].name);
    if (has_delta) INGLE_TRY(write_file(path, gzip.compress(step->profile)));
  }
  if (const std::string next = fmt::format("{}/{}.pb.gz", out_dir, inputs.size()); path_exists(next))
    print_warning(next + " and any later files are from an earlier run, and would count in a sum of the folder");
  if (monitor.mismatches() > 0) {
    note_failure({Fault::kCheckFailed, "the methods differ on " + format_count(monitor.mismatches(), "profile")});
  }
  return status;
}

namespace {

struct DeltaOptions {
  SourceOptions read;
  std::string out_dir;
  std::string method;
};

void describe(Flags& flags, DeltaOptions& options) {
  add_source_flags(flags, options.read);
  flags.push_back({"--out-dir", "DIR", "Gets 1.pb.gz, 2.pb.gz...", &options.out_dir, {}, true});
  flags.push_back({"--method", "NAME", "fast (the default), reference, or compare to run both", &options.method});
}

Status run(const DeltaOptions& options) {
  INGLE_ASSIGN(const DeltaMethod method, choose_delta_method(options.method));
  INGLE_ASSIGN(const Limits limits, limits_of(options.read));
  INGLE_ASSIGN(const std::vector<NamedBytes> inputs, load_sequence(options.read.sources, limits));
  if (inputs.size() < 2) {
    return fail(Fault::kUsage, "a delta needs two profiles at least, since the first is only the baseline");
  }
  INGLE_TRY(make_folder(options.out_dir));

  Metrics metrics;
  DeltaMonitor monitor(method, options.out_dir + "/mismatches", metrics);
  Subtractor subtractor(monitor);
  INGLE_TRY(write_deltas(inputs, options.out_dir, limits, subtractor, monitor));
  if (method == DeltaMethod::kCompare) print_note("both methods agree on " + format_count(inputs.size(), "profile"));
  return {};
}

}  // namespace

Command delta_command() {
  return make_command("delta", "Subtract successive cumulative profiles", {"ingle delta heap-*.pb.gz --out-dir deltas"},
                      describe, run);
}

}  // namespace ingle
