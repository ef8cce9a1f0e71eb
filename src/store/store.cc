#include "store/store.h"

#include <fmt/core.h>

#include "base/out_of_memory.h"
#include "store/batch.h"
#include "store/remote_reads.h"

namespace ingle {
namespace {

// Failures that take longer are those of a silent database, which every further try would wait for again.
constexpr Nanos kMostTimeForFailures = 2 * kSecond;

// Between two turns of an upload, another node may have written a pack that it must be looked for in too.
constexpr int kMostTurns = 4;

}  // namespace

Store::Store(Backend backend, StoreSettings settings, const Clock& clock)
    : backend_(std::move(backend)),
      settings_(std::move(settings)),
      clock_(clock),
      cache_(settings_.memory_bytes / 2),
      query_memory_{settings_.memory_bytes / 2} {}

Result<std::unique_ptr<Store>> Store::open(Backend backend, StoreSettings settings, const Clock& clock) {
  std::unique_ptr<Store> store(new Store(std::move(backend), std::move(settings), clock));
  INGLE_ASSIGN(const std::unique_ptr<CatalogReader> reader, store->catalog().read());
  INGLE_ASSIGN(store->horizon_, reader->horizon());
  return store;
}

// A profile from far in the future would never expire.
TimeRange Store::accepted_starts() const {
  return {std::max(now() - settings_.retention, horizon_.load()), now() + kDay};
}

Status Store::check_time(const Timing& timing) const {
  if (!timing.is_valid())
    return fail(Fault::kBadInput, "the profile is longer than a year, or not from between 1970 and 2115");
  const TimeRange accepted = accepted_starts();
  if (accepted.holds(timing.start)) return {};
  const std::string cause = timing.start >= accepted.to ? "more than a day from now; check the sender's clock"
                            : accepted.from == horizon_
                                ? "before the data that was dropped to stay under retention_size"
                                : "before the retention period of " + format_duration(settings_.retention);
  return fail(Fault::kBadInput, fmt::format("the profile starts at {}, {}", format_time(timing.start), cause));
}

// There is no writer thread: whoever finds no commit under way commits for everyone who is waiting.
//
// No commit waits for a remote shelf. An upload that must be looked for in a pack that is not at hand has that fetched
// between two turns, and so keeps only its own sender waiting.
std::vector<Result<Receipt>> Store::add_all(std::span<const Upload> uploads) {
  std::vector<Waiter> waiters;
  waiters.reserve(uploads.size());
  std::vector<Waiter*> due;
  for (const Upload& upload : uploads) {
    Waiter& waiter = waiters.emplace_back(Waiter{&upload});
    const Status timely = check_time(upload.timing);
    timely ? due.push_back(&waiter) : void(waiter.outcome = Failure(timely.error()));
  }
  const Snapshot::Shared briefly{shelf().with_patience(Patience::kBrief), cache_, damage_};
  for (int turn = 1; !due.empty(); ++turn) {
    std::unique_lock lock(mutex_);
    waiting_.insert(waiting_.end(), due.begin(), due.end());
    for (const Waiter* waiter : due) {
      committed_.wait(lock, [&] { return waiter->outcome || (!committing_ && waiting_changes_ == 0); });
      if (!waiter->outcome) commit_waiting(lock);
    }
    lock.unlock();
    Status fetched;
    for (Waiter* waiter : std::exchange(due, {})) {
      if (turn == kMostTurns || !is_not_at_hand(*waiter->outcome)) continue;
      if (fetched) fetched = fetch_for_commit(catalog(), briefly, *waiter->upload);
      fetched ? waiter->outcome.reset() : void(waiter->outcome = Failure(fetched.error()));
      if (fetched) due.push_back(waiter);
    }
  }
  std::vector<Result<Receipt>> outcomes;
  outcomes.reserve(waiters.size());
  for (Waiter& waiter : waiters) outcomes.push_back(std::move(*waiter.outcome));
  return outcomes;
}

// The lock is released for the commit itself.
void Store::commit_waiting(std::unique_lock<std::mutex>& lock) {
  const std::vector<Waiter*> batch = std::exchange(waiting_, {});
  std::vector<const Upload*> uploads;
  uploads.reserve(batch.size());
  for (const Waiter* waiter : batch) uploads.push_back(waiter->upload);
  committing_ = true;
  lock.unlock();
  std::vector<Result<Receipt>> outcomes = commit(uploads);
  ++commit_count_;
  lock.lock();
  committing_ = false;
  for (size_t i = 0; i < batch.size(); ++i) batch[i]->outcome = std::move(outcomes[i]);
  committed_.notify_all();
}

// If a batch fails, each upload gets a try of its own, so that one bad service does not cost the others.
std::vector<Result<Receipt>> Store::commit(const std::vector<const Upload*>& uploads) {
  if (const Status room = shelf().check_room(); !room) return {uploads.size(), Failure(room.error())};
  Nanos started = steady_now();
  Result<std::vector<Result<Receipt>>> last = commit_once(uploads);
  if (last) return std::move(*last);
  if (uploads.size() == 1) return {Failure(last.error())};
  Nanos lost = 0;
  std::vector<Result<Receipt>> outcomes;
  outcomes.reserve(uploads.size());
  for (const Upload* const& upload : uploads) {
    if (!last && last.error().fault == Fault::kUnavailable) lost += steady_now() - started;
    started = steady_now();
    if (lost < kMostTimeForFailures) last = commit_once({&upload, 1});
    outcomes.push_back(last ? last->front() : Failure(last.error()));
  }
  return outcomes;
}

// Another node may have raised the horizon, and this one may have been paused since it took the upload.
Result<std::vector<Result<Receipt>>> Store::commit_once(std::span<const Upload* const> uploads) {
  const auto admit = [this](const Timing& timing, Nanos horizon) {
    refuse_starts_before(horizon);
    return check_time(timing);
  };
  return catching_out_of_memory([&] {
    return commit_batch(catalog(), {shelf().with_patience(Patience::kNone), cache_, damage_}, settings_, now(), uploads,
                        admit);
  });
}

// It goes before waiting uploads, which under load would otherwise never leave it a turn.
Status Store::change(const std::function<Status(CatalogWriter&)>& fill) {
  std::unique_lock lock(mutex_);
  ++waiting_changes_;
  committed_.wait(lock, [this] { return !committing_; });
  --waiting_changes_;
  committing_ = true;
  lock.unlock();
  Status status = catching_out_of_memory([&]() -> Status {
    INGLE_ASSIGN(const std::unique_ptr<CatalogWriter> writer, catalog().write());
    INGLE_TRY(fill(*writer));
    if (fence_) INGLE_TRY(fence_(*writer));
    return writer->commit();
  });
  ++change_count_;
  lock.lock();
  committing_ = false;
  committed_.notify_all();
  return status;
}

Result<Snapshot> Store::read() {
  std::shared_ptr<void> hold = hold_packs();
  INGLE_ASSIGN(std::unique_ptr<CatalogReader> reader, catalog().read());
  return Snapshot(std::move(reader), {shelf(), cache_, damage_}, std::move(hold));
}

std::shared_ptr<void> Store::hold_packs() {
  const std::lock_guard lock(holds_mutex_);
  const uint64_t hold = *holds_.insert(next_hold_++).first;
  return {nullptr, [this, hold](void* /*nothing*/) {
            const std::lock_guard release(holds_mutex_);
            holds_.erase(hold);
          }};
}

Result<size_t> Store::sweep() {
  if (shelf().is_remote()) return 0;
  INGLE_ASSIGN(const std::vector<std::string> files, shelf().list());
  INGLE_ASSIGN(const std::unique_ptr<CatalogReader> reader, catalog().read());
  INGLE_ASSIGN(const std::vector<PackRow> packs, reader->all_packs());
  std::set<std::string_view> listed;
  for (const PackRow& pack : packs) listed.insert(pack.name);

  std::unique_lock lock(holds_mutex_);
  const uint64_t oldest_hold = holds_.empty() ? next_hold_ : *holds_.begin();
  std::map<std::string, uint64_t> unlisted;
  for (const std::string& file : files) {
    if (!file.ends_with(".pack") || listed.contains(file)) continue;
    unlisted[file] = unlisted_.contains(file) ? unlisted_[file] : next_hold_;
  }
  lock.unlock();

  std::vector<std::string> unread;
  for (const auto& [file, first_safe_hold] : unlisted) {
    if (first_safe_hold > oldest_hold) continue;
    unread.push_back(file);
    cache_.drop_index(file);
  }
  unlisted_ = std::move(unlisted);
  return unlisted_.size() - (unread.empty() || shelf().remove(unread) ? unread.size() : 0);
}

}  // namespace ingle
