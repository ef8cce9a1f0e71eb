#include <fmt/core.h>

#include <algorithm>

#include "base/gzip.h"
#include "base/text.h"
#include "cli/binaries.h"
#include "cli/commands.h"
#include "cli/label_flags.h"
#include "cli/reading.h"
#include "cli/terminal.h"
#include "collect/forward/batch.h"
#include "formats/perf/local_names.h"
#include "profile/transfer.h"
#include "report/quantity.h"
#include "server/ingest/count_types.h"
#include "server/ingest/upload_rules.h"
#include "sources/remote.h"
#include "sources/sources.h"

namespace ingle {
namespace {

struct Options {
  SourceOptions read;
  std::string server;
  std::string service;
  std::vector<std::string> labels;
  std::string name;
  std::string count_type = "cpu";
  std::string sample_rate;
  std::string requests;
  native::BinarySearch binaries;
  bool keep_addresses = false;
};

void describe(Flags& flags, Options& options) {
  add_source_flags(flags, options.read);
  flags.push_back({"--server", "URL", "Where to upload; or INGLE_SERVER", &options.server});
  flags.push_back({"--service", "NAME", "The service that the profiles are of", &options.service, {}, true});
  flags.push_back({"--label", "K=V", "A label of the process, such as version=v2", &options.labels});
  flags.push_back(
      {"--name", "NAME", "The kind of profile, such as mutex or block, if its types do not say", &options.name});
  flags.push_back({"--counts", "TYPE", "What the counts of folded text are, such as alloc_space", &options.count_type});
  flags.push_back({"--sample-rate", "HZ", "Of folded CPU samples; 100 by default", &options.sample_rate});
  flags.push_back({"--requests", "N", "How many requests were served in the time of each profile", &options.requests});
  add_binary_flags(flags, options.binaries);
  flags.push_back({"--keep-addresses", "",
                   "Leave native frames for the server to name, so that it can show instructions",
                   &options.keep_addresses});
}

// Files are read here and sent as trees, so that text of any size can be pushed.
class Pusher {
 public:
  Pusher(Remote remote, SeriesKey series, const CountType& count_type, double sample_rate,
         std::optional<int64_t> requests, const Limits& limits)
      : remote_(std::move(remote)),
        series_(std::move(series)),
        count_type_(count_type),
        sample_rate_(sample_rate),
        requests_(requests),
        limits_(limits) {}

  // `prepare` may change the profile, or refuse it.
  Status push(const std::string& source, const std::function<Result<Profile>(Profile)>& prepare) {
    const std::string name = source_name(source);
    SeriesKey series = series_;
    INGLE_ASSIGN(Profile profile, read(source, series.name));
    INGLE_ASSIGN(profile, in_context(name, prepare(std::move(profile))));
    for (const std::string& warning : profile.warnings) print_warning(fmt::format("{}: {}", name, warning));
    if (is_delta(profile) && profile.metadata.duration == 0 && profile.metadata.time != 0) {
      print_warning(name + " may hold totals since its process started, which are stored as they are; see ingle delta");
    }
    const Nanos now = system_clock().now();
    Gzip gzip;
    BatchEntry entry{series, upload_timing(profile, {}, now), gzip.compress(write_transfer(profile)), requests_};
    if (!is_real_time(profile.metadata.time)) print_note(name + " has no date, so it is sent as of now");
    INGLE_ASSIGN(BatchAnswer answer, in_context(name, send(entry)));
    if (!answer.refusals.empty() && !TimeRange{answer.earliest_start, now + kDay}.holds(entry.timing.start)) {
      print_note(fmt::format("{} is from {}, which the server does not keep, so it is sent as of now", name,
                             format_time(entry.timing.start)));
      entry.timing.start = std::max(now - entry.timing.duration, std::min(now, answer.earliest_start + kMinute));
      INGLE_ASSIGN(answer, in_context(name, send(entry)));
    }
    if (!answer.refusals.empty()) return fail(Fault::kBadInput, fmt::format("{}: {}", name, answer.refusals[0]));
    starts_ = {std::min(starts_.from, entry.timing.start), std::max(starts_.to, entry.timing.start)};
    return {};
  }

  // Queries look at the last hour unless they are told otherwise. Empty if that has some of what was pushed.
  std::string advice_on_time() const {
    if (starts_.to == 0 || starts_.to >= system_clock().now() - kHour) return "";
    return fmt::format("profiles are stored at their own time, so ask for these with --from {}",
                       format_time(round_down(starts_.from, kMinute)));
  }

 private:
  Result<Profile> read(const std::string& source, std::string& profile_name) const {
    std::string fetched;
    if (is_url(source)) {
      INGLE_ASSIGN(fetched, fetch_source(source, limits_));
    }
    INGLE_ASSIGN(Input input, is_url(source) ? Input::of_bytes(fetched, limits_) : Input::of_file(source, limits_));
    return in_context(source_name(source), read_upload(input, limits_, count_type_, sample_rate_, profile_name));
  }

  Result<BatchAnswer> send(const BatchEntry& entry) const {
    INGLE_ASSIGN(const std::string body, remote_.post(kBatchPath, {}, encode_batch(entry)));
    Result<BatchAnswer> answer = decode_answer(body);
    if (answer && answer->accepted + answer->refusals.size() == 1) return answer;
    return fail(Fault::kUnavailable, remote_.address() + " does not answer as an Ingle server does");
  }

  Remote remote_;
  SeriesKey series_;
  const CountType& count_type_;
  double sample_rate_;
  std::optional<int64_t> requests_;
  Limits limits_;
  TimeRange starts_ = {kMaxTime, 0};  // The earliest and the latest of those that were stored.
};

// A wrong binary names nothing, and is found out before the last profile is sent.
Result<Profile> with_native_names(Profile profile, const Options& options, native::LocalBinaries& binaries,
                                  bool is_last) {
  profile = perf::LocalNames().apply(std::move(profile));
  if (options.keep_addresses) return native::without_native_names(std::move(profile));
  INGLE_ASSIGN(profile, binaries.symbolize(std::move(profile)));
  if (is_last) INGLE_TRY(binaries.check_all_used());
  note_missing_binaries(profile, true);
  return profile;
}

Status run(const Options& options) {
  if (options.keep_addresses && !(options.binaries.files.empty() && options.binaries.folders.empty()))
    return fail(Fault::kUsage,
                "with --keep-addresses the server names the frames; give it the binary with `ingle binary upload`");
  INGLE_ASSIGN(const auto binaries, native::LocalBinaries::open(options.binaries));
  INGLE_ASSIGN(const Limits limits, limits_of(options.read));
  INGLE_ASSIGN(const Labels labels, labels_of(options.labels, options.service, limits));
  INGLE_ASSIGN(const CountType* count_type, in_context("--counts", count_type_named(options.count_type)));
  INGLE_ASSIGN(const double sample_rate, in_context("--sample-rate", parse_sample_rate(options.sample_rate)));
  INGLE_ASSIGN(const auto requests, in_context("--requests", parse_requests(options.requests)));
  INGLE_TRY(check_profile_name(options.name));
  INGLE_ASSIGN(const Remote remote, Remote::at(options.server));
  INGLE_ASSIGN(const std::vector<std::string> sources, expand_folders(options.read.sources));

  // A bad file does not keep the others back, but a server that does not take even an empty batch ends it all.
  Pusher pusher(remote, {.labels = labels, .name = options.name}, *count_type, sample_rate, requests, limits);
  size_t pushed = 0;
  for (const std::string& source : sources) {
    Status status = pusher.push(source, [&](Profile profile) {
      return with_native_names(std::move(profile), options, *binaries, &source == &sources.back());
    });
    if (!status && sources.size() == 1) return status;
    status ? ++pushed : report_failure(status.error());
    if (!status && status.error().fault == Fault::kUnavailable && !remote.post(kBatchPath, {})) break;
  }
  const std::string outcome = fmt::format("pushed {} to {}", format_count(pushed, "profile"), remote.address());
  if (pushed < sources.size()) return fail(Fault::kBadInput, fmt::format("{}, of {}", outcome, sources.size()));
  print_note(outcome);
  if (const std::string advice = pusher.advice_on_time(); !advice.empty()) print_note(advice);
  return {};
}

}  // namespace

Command push_command() {
  return make_command("push", "Upload profiles to a server",
                      {"ingle push cpu.pb.gz --server http://localhost:4040 --service shop --label version=v2",
                       "perf script | ingle push - --service git"},
                      describe, run);
}

}  // namespace ingle
