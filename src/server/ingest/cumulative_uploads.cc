#include "server/ingest/cumulative_uploads.h"

#include "base/hash.h"

namespace ingle {

Result<CumulativeUploads::Change> CumulativeUploads::next(const std::string& key, std::string_view pprof, Nanos taken,
                                                          Nanos now) {
  const std::lock_guard lock(mutex_);
  while (!followed_.empty() && now - followed_.front().heard > kLongestSilence) forget_oldest();
  Followed& followed = find_or_add(key, now);
  Result<Change> change = advance(followed, pprof, taken);
  count_bytes(followed);
  while (bytes_ > most_bytes_) forget_oldest();
  return change;
}

CumulativeUploads::Followed& CumulativeUploads::find_or_add(const std::string& key, Nanos now) {
  if (const auto found = by_key_.find(key); found != by_key_.end()) {
    followed_.splice(followed_.end(), followed_, found->second);
  } else {
    const auto added = followed_.emplace(followed_.end());
    added->key = key;
    by_key_.emplace(added->key, added);
  }
  followed_.back().heard = now;
  return followed_.back();
}

Result<CumulativeUploads::Change> CumulativeUploads::advance(Followed& followed, std::string_view pprof, Nanos taken) {
  const uint64_t hash = fingerprint(pprof);
  if (taken == followed.taken && hash == followed.hash) return followed.change;
  // A clock that was set far back must not silence the process until it has caught up.
  const bool set_back = followed.taken - taken > kLongestSilence;
  if (taken <= followed.taken && !set_back) return Change{Change::kLate};

  INGLE_ASSIGN(const delta::Step step, followed.stream.next(pprof, scratch_));
  // After a restart the delta is all since the start of the process, and nobody knows when that was.
  const bool is_delta = step.outcome == delta::Outcome::kDelta && !set_back;
  followed.change =
      is_delta ? Change{Change::kDelta, std::make_shared<std::string>(step.profile), followed.taken} : Change();
  followed.taken = taken;
  followed.hash = hash;
  return followed.change;
}

void CumulativeUploads::count_bytes(Followed& followed) {
  bytes_ -= followed.bytes;
  followed.bytes = sizeof(Followed) + followed.key.size() + followed.stream.state_bytes() +
                   (followed.change.pprof ? followed.change.pprof->size() : 0);
  bytes_ += followed.bytes;
}

void CumulativeUploads::forget_oldest() {
  bytes_ -= followed_.front().bytes;
  by_key_.erase(followed_.front().key);
  followed_.pop_front();
}

}  // namespace ingle
