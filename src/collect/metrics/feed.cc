#include "collect/metrics/feed.h"

#include <fmt/core.h>

#include "base/input.h"
#include "profile/profile_builder.h"
#include "profile/transfer.h"

namespace ingle {
namespace {

// An increase is spread over the turns that were missed, unless they lasted longer than this.
constexpr Nanos kLongestBridgedPause = 5 * kMinute;

constexpr double kLargestExactInteger = 0x1p53;

std::string as_transfer(const std::vector<MetricValue>& values) {
  ProfileBuilder builder;
  SampleBuilder& samples = builder.samples();
  const size_t row = samples.row({});
  for (const auto& [meaning, value] : values) {
    const size_t column = samples.add_column(meaning.sample_type());
    const bool is_whole = value == std::trunc(value) && std::abs(value) <= kLargestExactInteger;
    is_whole ? samples.add(row, column, static_cast<int64_t>(value)) : samples.add(row, column, value);
  }
  return write_transfer(std::move(builder).finish());
}

}  // namespace

Result<MetricsFeed::Output> MetricsFeed::accept(std::string_view body, Nanos requested, const Limits& limits) {
  if (body.empty()) return fail(Fault::kBadInput, "the answer is empty");
  INGLE_ASSIGN(Input input, Input::of_bytes(body, limits));
  INGLE_ASSIGN(const std::string_view text, input.whole());
  INGLE_ASSIGN(std::vector<MetricFamily> families, read_families(text, rules_));
  const std::optional<Timing> timing = advance(requested);

  Output output;
  std::vector<MetricValue> all;
  for (size_t i = 0; i < rules_.size(); ++i) {
    if (!timing) trackers_[i].forget();
    const bool is_absent = families[i].endings.none();
    Result<std::vector<MetricValue>> values =
        is_absent ? fail(Fault::kBadInput, explain_absence(text, rules_[i], families[i]))
                  : trackers_[i].next(rules_[i], std::move(families[i]), requested);
    const bool over = values && all.size() + values->size() > limits.max_sample_types;
    if (over)
      values = over_limit("the number of the job's values and buckets", limits.max_sample_types, "max_sample_types");
    if (values) {
      all.insert(all.end(), values->begin(), values->end());
    } else {
      output.problems.push_back(fmt::format("{}: {}", rules_[i].name, values.error().message));
      if (is_absent) trackers_[i].note_absence();
      if (!is_absent && !over) trackers_[i].forget();
    }
  }
  if (!timing || all.empty()) return output;
  output.transfer = as_transfer(all);
  output.timing = *timing;
  return output;
}

// Whole milliseconds are short on disk. They are rounded up, so that a scrape never starts before the profiles of its
// turn, and is in every range that starts with those.
std::optional<Timing> MetricsFeed::advance(Nanos requested) {
  const Nanos now = round_down(requested + kMillisecond - 1, kMillisecond);
  const std::optional<Nanos> last = std::exchange(last_accepted_, now);
  if (!last) return {};
  const Nanos elapsed = now > *last ? now - *last : interval_;
  const bool missed_a_turn = elapsed > interval_ + interval_ / 2;
  if (missed_a_turn && elapsed > interval_ + kLongestBridgedPause) return {};
  return Timing{now - elapsed, elapsed, missed_a_turn ? interval_ : elapsed};
}

}  // namespace ingle
