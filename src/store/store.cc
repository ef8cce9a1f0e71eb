#include "store/store.h"

#include <fmt/core.h>

#include "base/out_of_memory.h"
#include "store/batch.h"

namespace ingle {

Result<std::vector<Series>> Snapshot::list_series(std::string_view tenant, std::string_view service, TimeRange range) {
  INGLE_ASSIGN(const std::vector<SeriesRow> rows, reader_->list_series(tenant, service, range));
  std::vector<Series> series(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    INGLE_ASSIGN(series[i], decode_series(rows[i]));
  }
  return series;
}

Result<StoredTrees> Snapshot::trees(TreePair ids) {
  StoredTrees trees;
  {
    INGLE_ASSIGN(TreeCache::Lease lines, cache_->lease(ids.lines, *reader_));
    lines.keep();
    trees.lines = lines->builder().snapshot();
    trees.function_nodes = lines->function_nodes().prefix();
  }
  INGLE_ASSIGN(TreeCache::Lease functions, cache_->lease(ids.functions, *reader_));
  functions.keep();
  trees.functions = functions->builder().snapshot();
  if (trees.function_nodes.size() != trees.lines.size().nodes) {
    return damaged(fmt::format("tree {}", static_cast<int64_t>(ids.lines)));
  }
  return trees;
}

// There is no writer thread: whoever finds no commit under way commits for everyone who is waiting.
std::vector<Result<Receipt>> Store::add_all(std::span<const Upload> uploads) {
  std::vector<Waiter> waiters;
  waiters.reserve(uploads.size());
  std::unique_lock lock(mutex_);
  for (const Upload& upload : uploads) {
    Waiter& waiter = waiters.emplace_back(Waiter{&upload});
    if (upload.timing.is_valid()) {
      waiting_.push_back(&waiter);
    } else {
      waiter.outcome = fail(Fault::kBadInput, "the profile's time is not between 1970 and 2115");
    }
  }
  std::vector<Result<Receipt>> outcomes;
  for (Waiter& waiter : waiters) {
    committed_.wait(lock, [&] { return waiter.outcome || !committing_; });
    if (!waiter.outcome) commit_waiting(lock);
    outcomes.push_back(std::move(*waiter.outcome));
  }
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
  lock.lock();
  committing_ = false;
  for (size_t i = 0; i < batch.size(); ++i) batch[i]->outcome = std::move(outcomes[i]);
  committed_.notify_all();
}

// If a batch fails, each upload gets a try of its own, so that one bad service does not cost the others.
std::vector<Result<Receipt>> Store::commit(const std::vector<const Upload*>& uploads) {
  const auto together = catching_out_of_memory([&] { return commit_batch(*catalog_, trees_, uploads); });
  if (together) return {together->begin(), together->end()};
  if (uploads.size() == 1) return {Failure(together.error())};
  std::vector<Result<Receipt>> outcomes;
  outcomes.reserve(uploads.size());
  for (const Upload* upload : uploads) outcomes.push_back(commit({upload}).front());
  return outcomes;
}

Result<Snapshot> Store::read() {
  INGLE_ASSIGN(std::unique_ptr<CatalogReader> reader, catalog_->read());
  return Snapshot(std::move(reader), trees_);
}

}  // namespace ingle
