#include "server/ingest/shared_baselines.h"

#include <vector>

#include "base/block.h"
#include "base/hash.h"
#include "base/number_bytes.h"

namespace ingle {
namespace {

using Change = CumulativeUploads::Change;

// Usually there is one. Each fall of a total adds the profiles on both sides of it.
constexpr size_t kMostProfiles = 9;
constexpr int kMostTries = 5;

struct Baseline {
  CumulativeUploads::Position last;
  std::vector<std::string> profiles;  // Oldest first.
};

std::string encode(const Baseline& baseline) {
  const auto& [taken, hash, change] = baseline.last;
  std::string bytes;
  append_nanos(bytes, taken);
  append_fixed(bytes, hash);
  append_varint(bytes, change.pprof ? 1 : 0);
  if (change.pprof) append_nanos(bytes, change.since);
  if (change.pprof) append_block(bytes, *change.pprof);
  for (const std::string& profile : baseline.profiles) append_block(bytes, profile);
  return bytes;
}

// One that is damaged starts anew.
Baseline decode(std::string_view bytes) {
  Cursor in(bytes);
  std::string buffer;
  Baseline baseline{{read_nanos(in), read_fixed(in)}};
  if (in.varint() != 0) {
    const Nanos since = read_nanos(in);
    baseline.last.change = {Change::kDelta, std::make_shared<std::string>(read_block(in, buffer)), since};
  }
  while (!in.at_end()) baseline.profiles.emplace_back(read_block(in, buffer));
  return in.failed() ? Baseline() : baseline;
}

// The delta remembers the peak of a total that fell. A profile with no fall before or after it holds no such peak.
Status advance(Baseline& baseline, std::string_view pprof, Nanos taken, uint64_t hash) {
  thread_local delta::Scratch scratch;
  delta::Stream stream;
  delta::Step step;
  std::vector<std::string>& profiles = baseline.profiles;
  for (const std::string& profile : profiles) {
    INGLE_ASSIGN(step, stream.next(profile, scratch));
  }
  const bool fell_before = step.clamped_values != 0;
  INGLE_ASSIGN(step, stream.next(pprof, scratch));
  baseline.last = baseline.last.after(step, taken, hash);
  if (step.outcome != delta::Outcome::kDelta) {
    profiles.clear();
  } else if (!fell_before && step.clamped_values == 0) {
    profiles.pop_back();
  }
  profiles.emplace_back(pprof);
  if (profiles.size() > kMostProfiles) profiles.erase(profiles.begin());
  return {};
}

}  // namespace

// No lock is held while a node subtracts: it writes only if the row is still the one that it read.
Result<Change> SharedBaselines::next(const std::string& key, std::string_view pprof, Nanos taken, Nanos now) {
  const uint64_t hash = fingerprint(pprof);
  INGLE_ASSIGN(const sql::Lent connection, database_.connect());
  INGLE_TRY(forget_silent(*connection, now));
  for (int tries = 0; tries < kMostTries; ++tries) {
    int64_t version = 0;
    Baseline baseline;
    const auto read = [&](const sql::Row& row) {
      version = row.integer(0);
      if (now - row.integer(1) <= CumulativeUploads::kLongestSilence) baseline = decode(row.bytes(2));
      return Status();
    };
    INGLE_TRY(connection->run("SELECT version, heard_ns, content FROM upload_baselines WHERE stream = sha256(?)", {key},
                              read));
    if (std::optional<Change> known = baseline.last.known_change(taken, hash)) return std::move(*known);
    INGLE_TRY(advance(baseline, pprof, taken, hash));
    INGLE_TRY(connection->run(
        "INSERT INTO upload_baselines (stream, version, heard_ns, content) VALUES (sha256(?1), ?2 + 1, ?3, ?4) "
        "ON CONFLICT (stream) DO UPDATE SET version = excluded.version, heard_ns = excluded.heard_ns, "
        "content = excluded.content WHERE upload_baselines.version = ?2",
        {key, version, now, encode(baseline)}));
    if (connection->changed_rows() == 1) return baseline.last.change;
  }
  return fail(Fault::kUnavailable, "other uploads of the same process keep coming first; try again");
}

Status SharedBaselines::forget_silent(sql::Connection& connection, Nanos now) {
  if (now < next_forgetting_) return {};
  next_forgetting_ = now + kMinute;
  return connection.run(
      "DELETE FROM upload_baselines WHERE stream IN "
      "(SELECT stream FROM upload_baselines WHERE heard_ns < ? FOR UPDATE SKIP LOCKED)",
      {now - CumulativeUploads::kLongestSilence});
}

}  // namespace ingle
