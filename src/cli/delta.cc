#include "delta/delta.h"

#include <fmt/core.h>

#include <optional>

#include "base/files.h"
#include "base/gzip.h"
#include "cli/reading.h"
#include "cli/terminal.h"
#include "collect/reference_delta.h"
#include "report/quantity.h"
#include "sources/sequence.h"

namespace ingle {
namespace {

class Subtractor {
 public:
  Subtractor(const DeltaOptions& options, const Limits& limits)
      : reference_wanted_(options.method == "reference"), limits_(limits) {}

  Result<delta::Step> next(std::string_view bytes) {
    INGLE_ASSIGN(const std::string_view pprof, gzip_.expand(bytes, limits_.max_profile_bytes));
    return reference_wanted_ ? reference_.next(pprof) : fast_.next(pprof, scratch_);
  }

 private:
  bool reference_wanted_;
  Limits limits_;
  Gzip gzip_;
  delta::Scratch scratch_;
  delta::Stream fast_;
  ReferenceDelta reference_;
};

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

// A damaged profile costs only its own file: the next delta covers its time too.
Status run_delta(const DeltaOptions& options) {
  INGLE_ASSIGN(const Limits limits, limits_of(options.read));
  INGLE_ASSIGN(const std::vector<NamedBytes> inputs, load_sequence(options.read.sources, limits));
  if (inputs.size() < 2)
    return fail(Fault::kUsage, "a delta needs two profiles at least, since the first is only the baseline");
  INGLE_TRY(make_folder(options.out_dir));

  Subtractor subtractor(options, limits);
  Gzip gzip;
  bool has_baseline = false;
  Status status;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Result<delta::Step> step = in_context(inputs[i].name, subtractor.next(inputs[i].bytes));
    if (!step) {
      if (!status) report_failure(status.error());
      status = Failure(step.error());
      continue;
    }
    if (std::exchange(has_baseline, true)) warn_of(*step, inputs[i].name);
    if (step->outcome == delta::Outcome::kBaseline) continue;
    INGLE_TRY(write_file(fmt::format("{}/{}.pb.gz", options.out_dir, i), gzip.compress(step->profile)));
  }
  return status;
}

}  // namespace ingle
