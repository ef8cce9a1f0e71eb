#include "store/s3/objects.h"

#include <fmt/core.h>

#include <random>

#include "base/log.h"

namespace ingle::s3 {
namespace {

// An object that is there for as long as the cluster is.
constexpr std::string_view kMark = "cluster";
constexpr std::string_view kMarkText = "The objects beside this one belong to a cluster of Ingle.\n";

constexpr Nanos kAnswerCountsFor = kSecond;

// Nodes may be given the same folder, so each takes a numbered one within it. Empty if none can be had.
std::string take_folder(const std::string& folder, Descriptor& lock) {
  constexpr int kMostNodes = 64;
  for (int number = 0; !folder.empty(); ++number) {
    std::string own = fmt::format("{}/{}", folder, number);
    Result<Descriptor> taken = own_folder(own);
    if (taken) lock = std::move(*taken);
    if (taken) return own;
    if (is_folder(own) && number + 1 < kMostNodes) continue;
    log_warning("queries will be slower, since there is no cache on disk: " + taken.error().message);
    break;
  }
  return "";
}

}  // namespace

std::string random_name() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

Objects::Objects(const Settings& settings, std::shared_ptr<sql::Database> database, const std::string& cache_folder,
                 uint64_t cache_bytes, Metrics* metrics)
    : client_(settings, metrics),
      ledger_(std::move(database)),
      cache_(take_folder(cache_folder, cache_lock_), cache_bytes, metrics),
      fetcher_(cache_, [this](const std::string& object, ByteRange range) { return get(object, range); }) {}

Objects::~Objects() { client_.caller().hurry(); }

Result<std::shared_ptr<Objects>> Objects::open(const Settings& settings, std::shared_ptr<sql::Database> database,
                                               const std::string& cache_folder, uint64_t cache_bytes,
                                               Metrics* metrics) {
  std::shared_ptr<Objects> objects(new Objects(settings, std::move(database), cache_folder, cache_bytes, metrics));
  INGLE_TRY(objects->join_cluster());
  return objects;
}

// A listing comes first: to a key that may not list, AWS calls a missing object forbidden.
Status Objects::join_cluster() {
  INGLE_TRY(client_.list("", "", 1));
  INGLE_ASSIGN(std::optional<Ledger::Identity> identity, ledger_.identity());
  if (!identity) {
    INGLE_ASSIGN(identity, found_cluster());
  }
  cluster_ = identity->cluster;
  first_place_ = identity->place;
  ledger_.keep_to(cluster_);
  INGLE_TRY(check_mark(client_.has(key_of(kMark))));
  const std::string trial = key_of(fmt::format("{}trial-{}", kPacksFolder, random_name()));  // Swept, if it is left.
  INGLE_TRY(client_.put(trial, kMarkText));
  return client_.remove(trial);
}

// The mark is written first, so that no database has an id without one.
Result<Ledger::Identity> Objects::found_cluster() {
  cluster_ = random_name();
  INGLE_TRY(client_.put(key_of(kMark), kMarkText));
  INGLE_ASSIGN(Ledger::Identity identity, ledger_.propose({cluster_, client_.settings().place_of()}));
  if (identity.cluster != cluster_) INGLE_TRY(client_.remove(key_of(kMark)));
  return identity;
}

Status Objects::check_mark(const Result<bool>& is_there) const {
  if (!is_there) return Failure(is_there.error());
  if (*is_there) return {};
  const bool is_same_place = first_place_ == client_.settings().place_of();
  return fail(
      Fault::kUnavailable,
      fmt::format("the objects of this database are not in this bucket, since {} is missing; {}", place_of(kMark),
                  is_same_place ? "check AWS_ENDPOINT_URL, or restore them"
                                : "they were first put in " + printable(first_place_)));
}

Status Objects::check() {
  if (!check_failed_ && client_.caller().was_settled_within(kAnswerCountsFor)) return {};
  Status status = check_mark(client_.probe(key_of(kMark)));
  check_failed_ = !status;
  return status;
}

// An object that is gone is damage only if it is still listed, and the bucket is otherwise the cluster's.
Result<std::string> Objects::get(const std::string& object, ByteRange range) {
  INGLE_ASSIGN(std::optional<std::string> bytes, client_.get(key_of(object), range));
  if (bytes) return std::move(*bytes);
  INGLE_ASSIGN(const bool is_listed, ledger_.is_listed(object));
  if (!is_listed) return fail(Fault::kUnavailable, "it was replaced or removed meanwhile; try again");
  INGLE_TRY(check_mark(client_.has(key_of(kMark))));
  return fail(Fault::kInternal, "it is not in the bucket");
}

}  // namespace ingle::s3
