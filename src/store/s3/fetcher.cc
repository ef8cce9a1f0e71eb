#include "store/s3/fetcher.h"

#include <algorithm>
#include <chrono>

#include "base/out_of_memory.h"
#include "store/remote_reads.h"

namespace ingle::s3 {
namespace {

constexpr size_t kRequestsAtOnce = 16;
constexpr uint64_t kLongestBridgedGap = 2;  // In blocks. Another request would take longer than they do.
constexpr uint64_t kMostPrefetchedBytes = 512 * kMiB;

// After one brief wait in vain, there is none for a while, unless a request succeeds.
constexpr Nanos kBriefWait = kSecond;
constexpr Nanos kImpatientFor = 10 * kSecond;

// Ascending, and each once.
std::vector<uint64_t> blocks_of(const std::vector<ByteRange>& ranges) {
  std::vector<uint64_t> blocks;
  for (const ByteRange& range : ranges) {
    const uint64_t end = range.offset + std::min(range.size, kMostPrefetchedBytes);
    for (uint64_t index = range.offset / kBlockBytes; range.size > 0 && index <= (end - 1) / kBlockBytes; ++index) {
      if (blocks.empty() || blocks.back() != index) blocks.push_back(index);
    }
  }
  std::sort(blocks.begin(), blocks.end());
  blocks.erase(std::unique(blocks.begin(), blocks.end()), blocks.end());
  return blocks;
}

std::string_view block_in(std::string_view bytes, uint64_t number) {
  return bytes.substr(std::min(bytes.size(), number * kBlockBytes), kBlockBytes);
}

}  // namespace

Fetcher::Fetcher(BlockCache& cache, Source source)
    : cache_(cache), source_(std::move(source)), workers_(kRequestsAtOnce) {}

Fetcher::~Fetcher() {
  const std::lock_guard lock(mutex_);
  queue_.clear();
}

Result<Block> Fetcher::fetch(const BlockKey& key, uint64_t count, Patience patience) {
  std::unique_lock lock(mutex_);
  const auto found = flights_.find(key);
  std::shared_ptr<Flight> flight = found != flights_.end() ? found->second : nullptr;
  if (!flight) {
    uint64_t lacking = 1;
    while (lacking < std::min(count, kMostBlocksInRequest) && is_lacking({key.object, key.index + lacking})) ++lacking;
    flight = add_flight(key, lacking);
  }
  if (!wait(flight, patience, lock)) return fail(Fault::kUnavailable, std::string(kNotAtHand));
  INGLE_ASSIGN(const std::shared_ptr<const std::string> bytes, Result(*flight->outcome));
  return Block(bytes, block_in(*bytes, key.index - flight->first.index));
}

// Whoever would wait anyway makes the request, and so does not queue behind the prefetching of others.
bool Fetcher::wait(const std::shared_ptr<Flight>& flight, Patience patience, std::unique_lock<std::mutex>& lock) {
  const auto has_landed = [&] { return flight->outcome.has_value(); };
  if (patience == Patience::kFull) {
    run(flight, lock);
    landed_.wait(lock, has_landed);
    return true;
  }
  if (!flight->is_started) queue(flight, true);
  if (patience == Patience::kNone || steady_now() < impatient_until_) return false;
  if (landed_.wait_for(lock, std::chrono::nanoseconds(kBriefWait), has_landed)) return true;
  impatient_until_ = steady_now() + kImpatientFor;
  return false;
}

void Fetcher::prefetch(const std::string& object, const std::vector<ByteRange>& ranges) {
  std::vector<uint64_t> blocks = blocks_of(ranges);
  const uint64_t most_blocks = std::min(cache_.room() / 4, kMostPrefetchedBytes) / kBlockBytes;
  BlockKey key{object};
  const std::lock_guard lock(mutex_);
  std::erase_if(blocks, [&](uint64_t index) {
    key.index = index;
    return !is_lacking(key);
  });
  for (size_t next = 0; next < blocks.size() && flights_.size() < most_blocks;) {
    const uint64_t first = blocks[next++];
    const uint64_t most = std::min(kMostBlocksInRequest, most_blocks - flights_.size());
    uint64_t end = first + 1;
    while (next < blocks.size() && blocks[next] - end <= kLongestBridgedGap && blocks[next] - first < most)
      end = blocks[next++] + 1;
    queue(add_flight({object, first}, end - first), false);
  }
}

std::shared_ptr<Fetcher::Flight> Fetcher::add_flight(const BlockKey& first, uint64_t count) {
  auto flight = std::make_shared<Flight>(Flight{first, count});
  for (uint64_t i = 0; i < count; ++i) flights_.try_emplace({first.object, first.index + i}, flight);
  return flight;
}

// A flight may be in the queue twice.
void Fetcher::queue(const std::shared_ptr<Flight>& flight, bool is_urgent) {
  if (is_urgent && !queue_.empty() && queue_.front() == flight) return;
  is_urgent ? queue_.push_front(flight) : queue_.push_back(flight);
  workers_.submit([this] { run_next(); });
}

void Fetcher::run_next() {
  std::unique_lock lock(mutex_);
  if (queue_.empty()) return;
  const std::shared_ptr<Flight> flight = std::move(queue_.front());
  queue_.pop_front();
  run(flight, lock);
}

// Does nothing if another thread has begun. The lock is released for the request itself.
void Fetcher::run(const std::shared_ptr<Flight>& flight, std::unique_lock<std::mutex>& lock) {
  if (std::exchange(flight->is_started, true)) return;
  lock.unlock();
  auto outcome = catching_out_of_memory([&] { return bring(flight->first, flight->count); });
  lock.lock();
  if (outcome) impatient_until_ = 0;
  flight->outcome = std::move(outcome);
  auto entry = flights_.lower_bound(flight->first);
  for (uint64_t i = 0; i < flight->count && entry != flights_.end(); ++i)
    entry = entry->second == flight ? flights_.erase(entry) : std::next(entry);
  landed_.notify_all();
}

Result<std::shared_ptr<const std::string>> Fetcher::bring(const BlockKey& first, uint64_t count) {
  INGLE_ASSIGN(std::string bytes, source_(first.object, {first.index * kBlockBytes, count * kBlockBytes}));
  for (uint64_t i = 0; i < count; ++i) cache_.put({first.object, first.index + i}, block_in(bytes, i));
  return std::make_shared<const std::string>(std::move(bytes));
}

}  // namespace ingle::s3
