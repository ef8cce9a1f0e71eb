// Subtracts each cumulative profile that a process uploads from its next one.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/limits.h"
#include "base/time.h"
#include "delta/delta.h"

namespace ingle {

// It is only in memory, and forgets the streams that were heard from longest ago. Thread-safe.
class CumulativeUploads {
 public:
  static constexpr Nanos kLongestSilence = kHour;

  struct Change {
    enum Kind {
      kFirst,  // There is nothing to subtract from.
      kDelta,
      kLate,  // A later profile has been seen, and the delta to that holds this one's.
    };

    Kind kind = kFirst;
    std::shared_ptr<const std::string> pprof;  // These two are of a delta only.
    Nanos since = 0;                           // When the profile before was taken.
  };

  // The last profile of a stream.
  struct Position {
    Nanos taken = 0;
    uint64_t hash = 0;
    Change change;

    // Of a resend or a late profile, which is not subtracted.
    std::optional<Change> known_change(Nanos next_taken, uint64_t next_hash) const;
    Position after(const delta::Step& step, Nanos next_taken, uint64_t next_hash) const;
  };

  explicit CumulativeUploads(uint64_t memory_bytes = 256 * kMiB) : most_bytes_(memory_bytes) {}

  // `key` stands for one kind of profile of one process. `taken` is by that process's clock, and `now` by ours.
  // A resend of the last profile gives the same change again, since the first try may not have been stored.
  Result<Change> next(const std::string& key, std::string_view pprof, Nanos taken, Nanos now);

 private:
  struct Followed {
    std::string key;
    delta::Stream stream;
    Nanos heard = 0;
    Position last;
    uint64_t bytes = 0;
  };

  Followed& find_or_add(const std::string& key, Nanos now);
  Result<Change> advance(Followed& followed, std::string_view pprof, Nanos taken);
  void count_bytes(Followed& followed);
  void forget_oldest();

  const uint64_t most_bytes_;
  std::mutex mutex_;              // Guards all below.
  std::list<Followed> followed_;  // The last heard from is last.
  std::map<std::string_view, std::list<Followed>::iterator> by_key_;
  uint64_t bytes_ = 0;
  delta::Scratch scratch_;
};

}  // namespace ingle
