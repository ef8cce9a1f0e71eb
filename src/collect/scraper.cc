#include "collect/scraper.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/log.h"
#include "base/process.h"
#include "base/text.h"
#include "base/work_memory.h"
#include "collect/feed.h"
#include "collect/metrics/feed.h"
#include "profile/tenant.h"

namespace ingle {
namespace {

// Workers mostly wait for the disk, and share a commit when they do, so two of them keep one core busy.
constexpr size_t kMinWorkers = 2;
constexpr size_t kMaxWorkers = 8;

constexpr Metric kScrapes{"ingle_scrapes_total", Metric::kCounter, "Scrapes, by how they ended."};
constexpr Metric kRestarts{"ingle_delta_restarts_total", Metric::kCounter, "Cumulative profiles that began anew."};
constexpr Metric kClamped{"ingle_delta_clamped_values_total", Metric::kCounter,
                          "Cumulative values that fell without a restart, and were taken as unchanged."};

void count_scrape(Metrics& metrics, const Target& target, const Endpoint& endpoint, std::string_view result) {
  metrics.add(kScrapes, {{"tenant", tenant_in_metrics(target.tenant)},
                         {"scrape_job", target.job},
                         {"profile", endpoint.name},
                         {"result", result}});
}

Nanos time_to_turn(const ScrapePermit& permit, Nanos interval, Nanos now) {
  const auto offset = static_cast<Nanos>(permit.seed % static_cast<uint64_t>(interval));
  return round_down(now - offset, interval) + offset + interval - now;
}

// The body of a good answer, or else a failure with the usual cure.
Result<std::string> body_from(const Endpoint& endpoint, Result<HttpAnswer> answer) {
  const int status = answer ? answer->status : 0;
  Result<std::string> body = body_of_success(std::move(answer));
  if (status == 401 || status == 403) {
    body.error().message += "; check the job's basic_auth or authorization";
  } else if (status == 404 && !endpoint.metrics.empty()) {
    body.error().message += "; check the job's metrics_path and metrics_port";
  } else if (status == 404 && endpoint.url.path.find("/debug/pprof/") != std::string::npos) {
    body.error().message += "; a Go service must import net/http/pprof, and serve its handlers on this port";
  }
  return body;
}

}  // namespace

// One endpoint of one target. While it is busy, only the request and the worker that follows it touch the feeds.
struct Scraper::Poll {
  std::shared_ptr<const Target> target;
  const Endpoint& endpoint;
  Feed feed;
  MetricsFeed metrics;
  std::shared_ptr<const ScrapePermit> permit;
  bool busy = false;
  EndpointHealth health;

  bool is_permitted() const { return !permit || permit->is_valid(); }
};

Scraper::Scraper(Sink sink, DeltaMonitor& monitor, const Limits& limits, const Clock& clock, Metrics& metrics)
    : sink_(std::move(sink)),
      monitor_(monitor),
      limits_(limits),
      clock_(clock),
      metrics_(metrics),
      workers_(std::clamp(core_count(), kMinWorkers, kMaxWorkers)),
      thread_([this] { run(); }) {}

Scraper::~Scraper() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  client_.wake();
  thread_.join();
}

void Scraper::set_targets(const std::vector<Target>& targets, const ScrapePermits& permits) {
  const auto permit_of = [&](size_t i) { return permits.empty() ? nullptr : permits[i]; };
  const std::lock_guard lock(mutex_);
  std::multimap<Labels, ActiveTarget> old;
  for (ActiveTarget& active : targets_) old.emplace(active.target->labels, std::move(active));

  targets_.assign(targets.size(), {});
  std::vector<size_t> added;
  for (size_t i = 0; i < targets.size(); ++i) {
    const auto [first, last] = old.equal_range(targets[i].labels);
    const auto same = std::find_if(first, last, [&](const auto& entry) {
      return *entry.second.target == targets[i] && entry.second.permit == permit_of(i);
    });
    if (same == last) {
      added.push_back(i);
    } else {
      targets_[i] = std::move(old.extract(same).mapped());
    }
  }
  for (size_t i = 0; i < added.size(); ++i) {
    targets_[added[i]] =
        activate(targets[added[i]], permit_of(added[i]), static_cast<double>(i) / static_cast<double>(added.size()));
  }
  client_.wake();
}

std::vector<TargetHealth> Scraper::health() const {
  const std::lock_guard lock(mutex_);
  std::vector<TargetHealth> all;
  for (const ActiveTarget& active : targets_) {
    all.push_back({active.target});
    for (const auto& poll : active.polls) all.back().endpoints.push_back(poll->health);
  }
  return all;
}

// `phase` is the part of the interval to wait before the first turn, unless a permit says when that is.
Scraper::ActiveTarget Scraper::activate(const Target& target, std::shared_ptr<const ScrapePermit> permit,
                                        double phase) {
  ActiveTarget active{std::make_shared<const Target>(target), std::move(permit)};
  for (const Endpoint& endpoint : active.target->endpoints) {
    active.polls.push_back(std::make_shared<Poll>(
        Poll{active.target, endpoint, Feed(endpoint, monitor_), {endpoint.metrics, endpoint.interval}, active.permit}));
    const Nanos wait = active.permit ? time_to_turn(*active.permit, endpoint.interval, clock_.now())
                                     : static_cast<Nanos>(phase * static_cast<double>(endpoint.interval));
    turns_.emplace(steady_now() + wait, active.polls.back());
  }
  return active;
}

void Scraper::run() {
  while (true) {
    std::unique_lock lock(mutex_);
    if (stopping_) return;
    const Nanos now = steady_now();
    const std::vector<std::shared_ptr<Poll>> due = take_due(now);
    const Nanos wait = turns_.empty() ? kHour : turns_.begin()->first - now;
    lock.unlock();
    for (const auto& poll : due) request(poll);
    client_.run(wait);
    release_memory_of_thread_if_due();
  }
}

// A poll that is still busy misses its turn. Turns stay on their grid, however late we are.
std::vector<std::shared_ptr<Scraper::Poll>> Scraper::take_due(Nanos now) {
  std::vector<std::shared_ptr<Poll>> due;
  while (!turns_.empty() && turns_.begin()->first <= now) {
    const auto turn = turns_.extract(turns_.begin());
    const std::shared_ptr<Poll> poll = turn.mapped().lock();
    if (!poll) continue;
    const Nanos interval = poll->endpoint.interval;
    turns_.emplace(turn.key() + ((now - turn.key()) / interval + 1) * interval, poll);
    if (!poll->is_permitted() || std::exchange(poll->busy, true)) {
      count_scrape(metrics_, *poll->target, poll->endpoint, "skipped");
    } else {
      due.push_back(poll);
    }
  }
  return due;
}

void Scraper::request(const std::shared_ptr<Poll>& poll) {
  const Nanos requested = clock_.now();
  HttpRequest request{poll->endpoint.url, poll->target->http, poll->endpoint.timeout, limits_.max_body_bytes};
  if (!poll->endpoint.metrics.empty()) request.headers = metrics_headers(poll->endpoint.metrics);
  client_.start(request, [this, poll, requested](Result<HttpAnswer> got) {
    if (!poll->is_permitted()) return pass_over(*poll);
    Result<std::string> answer = body_from(poll->endpoint, std::move(got));
    if (!answer) return record(*poll, requested, Failure(answer.error()));
    const auto loan = std::make_shared<WorkLoan>(kMiB);  // Answers may come faster than the workers take them.
    if (!loan->resize(answer->capacity())) return record(*poll, requested, no_work_memory(answer->capacity()));
    workers_.submit([this, poll, requested, loan, body = std::move(*answer)] {
      record(*poll, requested, metered([&] { return deliver(*poll, body, requested); }));
    });
  });
}

Status Scraper::deliver(Poll& poll, std::string_view body, Nanos requested) {
  if (!poll.endpoint.metrics.empty()) return deliver_metrics(poll, body, requested);
  // Its buffers are kept for the next scrape, but not after a failure, which may have been that of a bomb.
  thread_local std::unique_ptr<Workspace> kept;
  std::unique_ptr<Workspace> workspace = kept ? std::move(kept) : std::make_unique<Workspace>();
  INGLE_ASSIGN(const Feed::Output output, poll.feed.accept(body, requested, limits_, *workspace));
  const Metrics::Labels labels = {{"tenant", tenant_in_metrics(poll.target->tenant)},
                                  {"scrape_job", poll.target->job},
                                  {"profile", poll.endpoint.name}};
  const bool cumulative = poll.endpoint.nature == Nature::kCumulative;
  if (cumulative) {
    metrics_.add(kRestarts, labels, output.restarted ? 1 : 0);
    metrics_.add(kClamped, labels, static_cast<double>(output.clamped_values));
  }
  const SeriesKey series{.tenant = poll.target->tenant, .labels = poll.target->labels, .name = poll.endpoint.name};
  if (!output.pprof.empty()) INGLE_TRY(sink_({series, output.timing, output.pprof, cumulative}));
  kept = std::move(workspace);
  return {};
}

Status Scraper::deliver_metrics(Poll& poll, std::string_view body, Nanos requested) {
  INGLE_ASSIGN(const MetricsFeed::Output output, poll.metrics.accept(body, requested, limits_));
  const SeriesKey series{
      .tenant = poll.target->tenant, .labels = poll.target->labels, .name = std::string(kMetricsKind)};
  if (!output.transfer.empty()) INGLE_TRY(sink_({series, output.timing, output.transfer, true}));
  return output.problems.empty() ? Status() : fail(Fault::kBadInput, join(output.problems, ". "));
}

// Another node may have the target by now. If it turns out that none had, the next delta covers this one's time.
void Scraper::pass_over(Poll& poll) {
  count_scrape(metrics_, *poll.target, poll.endpoint, "skipped");
  const std::lock_guard lock(mutex_);
  poll.busy = false;
}

// Only a change between working and failing is logged, so a dead target does not fill the log.
void Scraper::record(Poll& poll, Nanos requested, const Status& status) {
  count_scrape(metrics_, *poll.target, poll.endpoint, status ? "ok" : "failed");
  std::unique_lock lock(mutex_);
  const bool was_working = poll.health.last_error.empty();
  poll.health = {requested, status ? "" : status.error().message, poll.feed.state_bytes()};
  poll.busy = false;
  lock.unlock();
  const std::string url = poll.endpoint.url.text();
  if (was_working && !status) log_warning(fmt::format("scraping {} failed: {}", url, status.error().message));
  if (!was_working && status) log_info(fmt::format("scraping {} works again", url));
}

}  // namespace ingle
