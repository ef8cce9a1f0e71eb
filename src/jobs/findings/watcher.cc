#include "jobs/findings/watcher.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "base/log.h"
#include "base/out_of_memory.h"
#include "base/process.h"
#include "jobs/findings/carry_over.h"
#include "jobs/findings/listing.h"
#include "store/spare_memory.h"
#include "store/store.h"

namespace ingle {
namespace {

constexpr Metric kSearches{"ingle_findings_searches_total", Metric::kCounter,
                           "Searches of one service in the background."};
constexpr Metric kSeconds{"ingle_findings_cpu_seconds_total", Metric::kCounter, "The CPU time that those took."};
constexpr Metric kOverdue{"ingle_findings_overdue_searches", Metric::kGauge,
                          "Searches that are due, and wait for their share of the CPU."};

// Below queries. Any lower, and an upload could wait long for a lock that this thread holds.
constexpr int kNiceness = 10;
constexpr Nanos kRefreshEvery = 10 * kSecond;
constexpr Nanos kLongestSearch = 10 * kMinute;
// Each search ends with a commit, which uploads may have to wait for. This bounds how many there are.
constexpr Nanos kLeastCharge = 20 * kMillisecond;
constexpr Nanos kWorthReleasingMemory = 50 * kMillisecond;
constexpr Nanos kShortestNarrowedRange = 12 * kHour;

Nanos thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

void log_failure(const SearchRow& search) {
  log_warning(fmt::format("the search for {}s in {} of tenant {} failed: {}", kind_name(search.key.kind),
                          search.key.service.name, search.key.service.tenant, search.error));
}

}  // namespace

Watcher::Watcher(Store& store, std::unique_ptr<FindingTable> table, Metrics& metrics, Examiner examiner)
    : store_(store), table_(std::move(table)), metrics_(metrics), examiner_(std::move(examiner)), rounds_(kNiceness) {}

void Watcher::configure(const WatchSettings& settings) {
  const std::lock_guard lock(mutex_);
  settings_ = settings;
}

WatchSettings Watcher::settings() const {
  const std::lock_guard lock(mutex_);
  return settings_;
}

void Watcher::start(AskTenure ask_tenure) {
  table_->fence_searches(ask_tenure);
  ask_tenure_ = std::move(ask_tenure);
  report(refresh_metrics());
  refreshed_ = steady_now();
  rounds_.start([this] { return take_turn(); });
}

// Returns the pause before the next.
Nanos Watcher::take_turn() {
  report(catching_out_of_memory([this]() -> Status {
    if (steady_now() - refreshed_ >= kRefreshEvery) {
      refreshed_ = steady_now();
      INGLE_TRY(refresh_metrics());
    }
    return run_round();
  }));
  return is_failing_ ? kRefreshEvery : std::clamp(200 * survey_length_, kSecond, kRefreshEvery);
}

bool Watcher::should_stop() const {
  return rounds_.is_stopping() || (ask_tenure_ && !ask_tenure_()) || !settings().enabled;
}

void Watcher::report(const Status& status) {
  if (!status && !is_failing_ && !should_stop())
    log_warning("the search for findings failed, and will try again: " + status.error().message);
  is_failing_ = !status;
}

Status Watcher::run_round() {
  size_t overdue = 0;
  if (should_stop()) {
    metrics_.set(kOverdue, {}, 0);
    return {};
  }
  const WatchSettings settings = this->settings();
  const Nanos started = thread_cpu_time();
  const Nanos now = store_.now();
  INGLE_ASSIGN(const Survey services, store_.catalog().ask([&](CatalogReader& reader) { return survey(reader, now); }));
  INGLE_ASSIGN(const std::vector<SearchRow> searches, table_->searches({}));
  const std::vector<Agenda::Entry> entries = agenda_.update(services, searches, settings, now);
  survey_length_ = thread_cpu_time() - started;

  for (const SearchRow& last : searches) {
    if (!services.contains(last.key.service)) INGLE_TRY(table_->forget(last.key.service));
  }
  for (const Agenda::Entry& entry : entries) {
    if (entry.due > now || should_stop()) break;
    if (!allowance_.has_any(settings.cpu_percent, store_.now())) {
      ++overdue;
      continue;
    }
    const auto last =
        std::find_if(searches.begin(), searches.end(), [&](const SearchRow& row) { return row.key == entry.key; });
    INGLE_TRY(search(entry, last == searches.end() ? nullptr : &*last, settings.window));
  }
  metrics_.set(kOverdue, {}, static_cast<double>(overdue));
  return {};
}

// A failure of the search itself is kept in the table, and is no failure of the round.
Status Watcher::search(const Agenda::Entry& entry, const SearchRow* last, Nanos window) {
  const Nanos started = thread_cpu_time();
  const Nanos now = store_.now();
  Result<Examination> outcome = examine_in_spare_memory(entry.key, {now - window, now});
  SearchRow row{entry.key, now, thread_cpu_time() - started, window, entry.counts};
  if (row.cost > kWorthReleasingMemory) release_free_memory();
  allowance_.spend(std::max(row.cost, kLeastCharge));
  metrics_.add(kSeconds, {}, to_seconds(row.cost));
  if (should_stop()) return {};

  if (outcome) {
    row.history = std::move(outcome->history);
    INGLE_ASSIGN(const std::vector<FindingRow> known, table_->findings_of(entry.key));
    carry_over(known, outcome->findings, now);
    INGLE_TRY(table_->save(row, outcome->findings));
    if (!known.empty() || !outcome->findings.empty()) INGLE_TRY(refresh_metrics());
  } else {
    if (last != nullptr) row.history = last->history;
    row.error = outcome.error().message;
    if (last == nullptr || last->error != row.error) log_failure(row);
    INGLE_TRY(table_->save_failure(row));
  }
  metrics_.add(kSearches, {{"kind", kind_name(entry.key.kind)}, {"result", outcome ? "ok" : "failed"}});
  return {};
}

// Where the whole range does not fit, its later half is searched.
Result<Examination> Watcher::examine_in_spare_memory(const SearchKey& key, TimeRange range) {
  SpareMemory spare(store_.query_memory());
  const Nanos started = steady_now();
  std::string why_stopped;
  const Deadline deadline(0, [&] {
    if (spare.is_wanted_back()) why_stopped = "queries needed the memory that the search had (storage.memory)";
    if (steady_now() - started > kLongestSearch) why_stopped = "it took too long; shorten findings.window";
    return !why_stopped.empty() || should_stop();
  });
  for (;; range.from += range.length() / 2) {
    Result<Examination> outcome = catching_out_of_memory([&] { return examiner_(store_, key, range, deadline); });
    if (!outcome && !why_stopped.empty()) return fail(Fault::kUnavailable, why_stopped);
    if (outcome || outcome.error().fault != Fault::kTooLarge || range.length() / 2 < kShortestNarrowedRange)
      return outcome;
  }
}

Result<std::vector<FindingRow>> Watcher::ranked(std::string_view tenant) {
  const WatchSettings settings = this->settings();
  if (!settings.enabled) return std::vector<FindingRow>();
  INGLE_ASSIGN(std::vector<FindingRow> rows, table_->findings(tenant));
  rank_findings(rows, store_.now() - settings.window);
  return rows;
}

std::string Watcher::metrics_text() const {
  const std::lock_guard lock(mutex_);
  return settings_.enabled ? metrics_text_ : "";
}

Status Watcher::refresh_metrics() {
  const std::lock_guard refreshing(refreshing_);
  INGLE_ASSIGN(const std::vector<FindingRow> rows, ranked({}));
  std::string text = finding_metrics(rows);
  const std::lock_guard lock(mutex_);
  metrics_text_.swap(text);
  return {};
}

}  // namespace ingle
