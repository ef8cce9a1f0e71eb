#include "store/s3/object_reader.h"

#include <fmt/core.h>

#include <algorithm>

namespace ingle::s3 {
namespace {

constexpr uint64_t kRequestBytes = Fetcher::kMostBlocksInRequest * kBlockBytes;
constexpr uint64_t kRequestsAhead = 4;  // Within one long read.

// A merge reads up to this many objects in turn, whose blocks must not push each other out of the cache.
constexpr uint64_t kReadersInTurn = 64;

class ObjectReader : public ShelfReader {
 public:
  ObjectReader(Fetcher& fetcher, std::string object, Patience patience)
      : fetcher_(fetcher), key_{std::move(object)}, patience_(patience) {}

  Status read(uint64_t offset, uint64_t size, std::string& bytes) override {
    bytes.resize(size);
    const uint64_t end = offset + size;
    for (uint64_t at = offset, next_prefetch = offset; at < end;) {
      if (at >= next_prefetch && end - at > kRequestBytes) {
        const uint64_t ahead = std::min(kRequestsAhead * kRequestBytes, fetcher_.cache().room() / 4);
        fetcher_.prefetch(key_.object, {{at, std::min(end - at, ahead)}});
        next_prefetch = at + kRequestBytes;
      }
      const uint64_t count = std::min(end - at, kBlockBytes - at % kBlockBytes);
      INGLE_TRY(read_in_block({at, count}, end, &bytes[at - offset]));
      at += count;
    }
    return {};
  }

  bool forget_copies() override {
    block_.reset();
    fetcher_.cache().drop_object(key_.object);
    return true;
  }

 private:
  // `end` is that of the whole read.
  Status read_in_block(ByteRange range, uint64_t end, char* out) {
    const uint64_t index = range.offset / kBlockBytes;
    if (std::exchange(key_.index, index) != index || !block_) block_ = fetcher_.cache().find(key_);
    const uint64_t within = range.offset % kBlockBytes;
    const auto take = [&] { return within + range.size <= block_->size() && block_->read(within, range.size, out); };
    if (block_ && take()) return {};
    if (block_) fetcher_.cache().drop(key_);
    block_.reset();
    INGLE_ASSIGN(block_, fetcher_.fetch(key_, blocks_to_fetch(end), patience_));
    if (take()) return {};
    return fail(Fault::kInternal, fmt::format("it is cut off before byte {}", end));
  }

  // Requests grow while each starts where the last ended.
  uint64_t blocks_to_fetch(uint64_t end) {
    const uint64_t most =
        std::clamp<uint64_t>(fetcher_.cache().room() / kReadersInTurn / kBlockBytes, 1, Fetcher::kMostBlocksInRequest);
    const uint64_t ahead = key_.index == fetched_end_ ? std::min(4 * fetched_count_, most) : 0;
    fetched_count_ = std::clamp((end - 1) / kBlockBytes + 1 - key_.index, ahead, Fetcher::kMostBlocksInRequest);
    fetched_end_ = key_.index + fetched_count_;
    return fetched_count_;
  }

  Fetcher& fetcher_;
  BlockKey key_;  // Of the block in hand.
  std::optional<Block> block_;
  Patience patience_;
  uint64_t fetched_end_ = 0;  // These two are in blocks.
  uint64_t fetched_count_ = 0;
};

}  // namespace

std::unique_ptr<ShelfReader> object_reader(Fetcher& fetcher, std::string object, Patience patience) {
  return std::make_unique<ObjectReader>(fetcher, std::move(object), patience);
}

}  // namespace ingle::s3
