#include "cluster/target_sharing.h"

#include <algorithm>

#include "base/hash.h"
#include "base/log.h"
#include "base/varint.h"

namespace ingle::cluster {
namespace {

// A statement that timed out may have left a claim that this node knows nothing of.
constexpr Nanos kAuditEvery = kMinute;

// What is stored under the same tenant and labels must come from one node, whichever jobs or addresses lead to it.
TargetKey key_of(const Target& target) {
  std::string identity;
  append_sized_bytes(identity, target.tenant);
  for (const auto& [name, value] : target.labels) {
    append_sized_bytes(identity, name);
    append_sized_bytes(identity, value);
  }
  return fingerprint(identity);
}

template <class... Maps>
TargetKeys keys_in(const Maps&... maps) {
  TargetKeys keys;
  const auto add = [&](const auto& map) {
    for (const auto& entry : map) keys.push_back(entry.first);
  };
  (add(maps), ...);
  std::sort(keys.begin(), keys.end());
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

}  // namespace

TargetSharing::TargetSharing(Membership& membership, Collector& collector)
    : membership_(membership), collector_(collector), bulletin_(membership, "targets 1", [this] { return report(); }) {
  rounds_.start([this] { return run_round(); });
}

Result<ScrapeStatus> TargetSharing::status() const {
  INGLE_ASSIGN(const std::vector<std::string> reports, bulletin_.reports());
  return merge_status(reports);
}

// The probe logs an outage of the database.
Nanos TargetSharing::run_round() {
  notice_changes();
  const Status status = settle();
  tell_collector();
  if (!status) next_audit_ = 0;
  const bool is_failing = !status && status.error().fault != Fault::kUnavailable;
  if (!std::exchange(is_failing_, is_failing) && is_failing)
    log_warning("the scrape targets cannot be shared out: " + status.error().message);
  return membership_.beat();
}

// Needs no database, so a target that is gone from the configuration is left alone even while that is away.
void TargetSharing::notice_changes() {
  if (std::shared_ptr<const Stay> stay = membership_.stay(); stay != stay_) {
    stay_ = std::move(stay);
    claims_.emplace(stay_->id());
    held_.clear();
    leaving_.clear();
    is_offered_ = false;
    is_stale_ = true;
  }
  if (Targets found = collector_.found(); found != found_) {
    by_key_.clear();
    found_ = std::move(found);
    for (const Target& target : *found_) by_key_.emplace(key_of(target), &target);
    keep_only(wanted());
    is_offered_ = false;
    is_stale_ = true;
  }
  tell_collector();
}

Status TargetSharing::settle() {
  INGLE_ASSIGN(const sql::Lent connection, membership_.connect());
  const bool audits = std::exchange(era_, connection->era()) != connection->era() || steady_now() >= next_audit_;
  if (!is_offered_ || audits) INGLE_TRY(claims_->offer(*connection, keys_in(by_key_)));
  is_offered_ = true;
  INGLE_ASSIGN(const bool has_new_share, claims_->follow_plan(*connection));
  if (has_new_share) {
    keep_only(wanted());
    is_stale_ = true;
    tell_collector();
  }
  INGLE_TRY(settle_claims(*connection, audits));
  if (audits) next_audit_ = steady_now() + kAuditEvery;
  return {};
}

// An audit compares all claims with the database, and not only those that change.
Status TargetSharing::settle_claims(sql::Connection& connection, bool audits) {
  const size_t left = std::erase_if(leaving_, [](const auto& entry) { return entry.second.expired(); });
  if (left > 0 || audits) INGLE_TRY(claims_->release_all_but(connection, keys_in(held_, leaving_)));

  TargetKeys asked = wanted();
  std::erase_if(asked, [&](TargetKey key) { return leaving_.contains(key) || (held_.contains(key) && !audits); });
  if (asked.empty()) return {};
  INGLE_ASSIGN(const TargetKeys claimed, claims_->claim(connection, asked));
  if (audits) keep_only(claimed);
  for (const TargetKey key : claimed) {
    if (held_.contains(key)) continue;
    held_[key] = std::make_shared<const ScrapePermit>(ScrapePermit{key, [stay = stay_] { return stay->is_sure(); }});
    is_stale_ = true;
  }
  return {};
}

TargetKeys TargetSharing::wanted() const {
  TargetKeys keys = claims_->share();
  std::erase_if(keys, [&](TargetKey key) { return !by_key_.contains(key); });
  return keys;
}

void TargetSharing::keep_only(const TargetKeys& keys) {
  for (const TargetKey key : keys_in(held_)) {
    if (std::binary_search(keys.begin(), keys.end(), key)) continue;
    leaving_[key] = held_.extract(key).mapped();
    is_stale_ = true;
  }
}

void TargetSharing::tell_collector() {
  if (!std::exchange(is_stale_, false)) return;
  std::vector<Target> targets;
  ScrapePermits permits;
  std::vector<TargetStatus> waiting;
  for (const auto& [key, target] : by_key_) {
    if (const auto held = held_.find(key); held != held_.end()) {
      targets.push_back(*target);
      permits.push_back(held->second);
    } else if (std::binary_search(claims_->share().begin(), claims_->share().end(), key)) {
      waiting.push_back(status_of(*target));
    }
  }
  const std::lock_guard lock(mutex_);
  collector_.scrape(targets, permits);
  waiting_ = std::move(waiting);
}

std::string TargetSharing::report() const {
  std::unique_lock lock(mutex_);
  ScrapeStatus status = status_of(collector_, membership_.facts().name);
  status.targets.insert(status.targets.end(), waiting_.begin(), waiting_.end());
  lock.unlock();
  return encode_status(status);
}

}  // namespace ingle::cluster
