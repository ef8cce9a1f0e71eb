#include "collect/feed.h"

#include "base/text.h"
#include "formats/pprof.h"
#include "formats/pprof_message.h"

namespace ingle {

Feed::Feed(const Endpoint& endpoint, DeltaMonitor& monitor)
    : url_(endpoint.url.text()), interval_(endpoint.interval), duration_(endpoint.duration) {
  if (endpoint.nature == Nature::kCumulative) subtractor_.emplace(monitor);
}

Result<Feed::Output> Feed::accept(std::string_view body, Nanos requested, const Limits& limits, Workspace& workspace) {
  INGLE_ASSIGN(const std::string_view pprof, workspace.gzip.expand(body, limits.max_profile_bytes));
  if (pprof.empty()) return fail(Fault::kBadInput, "the answer is empty");
  if (!looks_like_pprof(pprof)) {
    return fail(Fault::kBadInput, "the answer is no pprof profile; it starts with " + in_quotes(pprof.substr(0, 40)));
  }
  if (subtractor_) return subtract(pprof, requested, workspace.scratch);
  return Output{pprof, {requested, covered_time(pprof), interval_}};
}

Result<Feed::Output> Feed::subtract(std::string_view pprof, Nanos requested, delta::Scratch& scratch) {
  INGLE_ASSIGN(const delta::Step step, subtractor_->next(pprof, scratch, url_));
  // If our clock has stepped back, the usual interval is the best guess.
  const Nanos elapsed = requested > last_accepted_ ? requested - last_accepted_ : interval_;
  last_accepted_ = requested;
  const bool missed_a_turn = elapsed > interval_ + interval_ / 2;
  return Output{step.profile,
                {requested - elapsed, elapsed, missed_a_turn ? interval_ : elapsed},
                step.outcome == delta::Outcome::kRestart,
                step.clamped_values};
}

Nanos Feed::covered_time(std::string_view pprof) const {
  if (duration_ == 0) return interval_;
  // Go's own figure includes the moment that it takes to collect the samples, in which it takes no more of them.
  const Nanos claimed = pprof::peek_times(pprof).duration_nanos;
  const bool as_requested = claimed <= 0 || (claimed >= duration_ && claimed < duration_ + kSecond / 2);
  return as_requested ? duration_ : std::min(claimed, interval_);
}

}  // namespace ingle
