#include "server/ingest/cumulative_uploads.h"

#include "base/hash.h"

namespace ingle {

// A clock that was set far back must not silence the process until it has caught up.
std::optional<CumulativeUploads::Change> CumulativeUploads::Position::known_change(Nanos next_taken,
                                                                                   uint64_t next_hash) const {
  if (next_taken == taken && next_hash == hash) return change;
  if (next_taken <= taken && taken - next_taken <= kLongestSilence) return Change{Change::kLate};
  return {};
}

// After a restart the delta is all since the start of the process, and nobody knows when that was.
CumulativeUploads::Position CumulativeUploads::Position::after(const delta::Step& step, Nanos next_taken,
                                                               uint64_t next_hash) const {
  if (step.outcome != delta::Outcome::kDelta || next_taken < taken) return {next_taken, next_hash};
  return {next_taken, next_hash, {Change::kDelta, std::make_shared<std::string>(step.profile), taken}};
}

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
  if (std::optional<Change> known = followed.last.known_change(taken, hash)) return std::move(*known);
  INGLE_ASSIGN(const delta::Step step, followed.stream.next(pprof, scratch_));
  followed.last = followed.last.after(step, taken, hash);
  return followed.last.change;
}

void CumulativeUploads::count_bytes(Followed& followed) {
  bytes_ -= followed.bytes;
  followed.bytes = sizeof(Followed) + followed.key.size() + followed.stream.state_bytes() +
                   (followed.last.change.pprof ? followed.last.change.pprof->size() : 0);
  bytes_ += followed.bytes;
}

void CumulativeUploads::forget_oldest() {
  bytes_ -= followed_.front().bytes;
  by_key_.erase(followed_.front().key);
  followed_.pop_front();
}

}  // namespace ingle
