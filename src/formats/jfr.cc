#include "formats/jfr.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/jfr/events.h"

namespace ingle {
namespace {

class RecordingReader {
 public:
  explicit RecordingReader(const Limits& limits) : limits_(limits) {}
  RecordingReader(const Limits& limits, const jfr::Contexts& contexts, Nanos cpu_period)
      : limits_(limits), contexts_(&contexts), sampling_{.cpu_period = cpu_period} {}

  Result<Profile> read(std::string_view file) && {
    size_t offset = 0;
    do {
      INGLE_ASSIGN(jfr::Chunk chunk, jfr::Chunk::open(file, offset));
      INGLE_TRY(add_chunk(chunk));
      offset += chunk.size();
      if (!chunk.is_finished() && !looks_like_jfr(file.substr(offset))) {
        out_.samples().warn("the recording was still being written, so it is read up to its last flush");
        break;
      }
    } while (offset < file.size());

    INGLE_TRY(add_columns());
    add_metadata();
    add_warnings();
    return std::move(out_).finish();
  }

 private:
  Status add_chunk(jfr::Chunk& chunk) {
    INGLE_ASSIGN(sampling_, jfr::read_sampling(chunk, sampling_));
    jfr::Stacks stacks(chunk, out_, counts_, contexts_);
    INGLE_TRY(jfr::tally_events(chunk, sampling_, stacks, limits_, tallies_));
    if (chunk.time().from > 0) times_.push_back(chunk.time());
    return chunk.check_effort();
  }

  Status add_columns() {
    const bool is_idle = std::none_of(tallies_.begin(), tallies_.end(), [](const auto& entry) {
      return entry.second.is_wanted && entry.second.events > 0;
    });
    if (contexts_ == nullptr || !is_idle)
      return jfr::add_columns(tallies_, sampling_.wall_only, limits_, out_.samples());
    out_.samples().add_column({"cpu", "nanoseconds"});
    out_.samples().metadata().default_type = "cpu";
    return {};
  }

  void add_metadata() {
    Metadata& metadata = out_.samples().metadata();
    const std::string& type = metadata.default_type;
    const Nanos period = type == "cpu" ? sampling_.cpu_period : type == "wall" ? sampling_.wall_period : 0;
    if (period > 0) metadata.period = {type, "nanoseconds", period};

    // Chunks can have gaps between them, and overlap where two recorders ran in one process.
    std::sort(times_.begin(), times_.end(), [](TimeRange a, TimeRange b) { return a.from < b.from; });
    if (!times_.empty()) metadata.time = times_.front().from;
    Nanos reached = 0;
    for (const TimeRange range : times_) {
      metadata.duration += std::max(range.to, reached) - std::max(range.from, reached);
      reached = std::max(range.to, reached);
    }
  }

  void add_warnings() {
    if (counts_.truncated > 0) {
      out_.samples().warn(
          fmt::format("the recorder left out the outermost frames of {} of the events; to keep more, use "
                      "-XX:FlightRecorderOptions:stackdepth=2048",
                      counts_.truncated));
    }
    if (counts_.missing > 0) {
      out_.samples().warn(fmt::format(
          "the recording lacks the stacks of {} of the events, which count only in the totals", counts_.missing));
    }
  }

  const Limits& limits_;
  const jfr::Contexts* contexts_ = nullptr;  // Only from an agent.
  ProfileBuilder out_;
  jfr::Sampling sampling_;
  jfr::Tallies tallies_;
  jfr::StackCounts counts_;
  std::vector<TimeRange> times_;
};

}  // namespace

bool looks_like_jfr(std::string_view start) { return start.starts_with(jfr::kMagic); }

Result<Profile> read_jfr(Input& input, const Limits& limits) {
  INGLE_ASSIGN(const std::string_view file, input.whole());
  return RecordingReader(limits).read(file);
}

Result<Profile> read_agent_jfr(std::string_view file, const jfr::Contexts& contexts, Nanos cpu_period,
                               const Limits& limits) {
  if (!looks_like_jfr(file)) return fail(Fault::kBadInput, "it does not start as a recording does");
  return RecordingReader(limits, contexts, cpu_period).read(file);
}

}  // namespace ingle
