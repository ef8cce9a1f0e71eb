#pragma once

#include "store/s3/client.h"
#include "store/s3/fetcher.h"
#include "store/s3/ledger.h"

namespace ingle::s3 {

// The folders under a cluster's id. The triggers in PostgreSQL know these names too.
inline constexpr std::string_view kPacksFolder = "packs/";
inline constexpr std::string_view kBlobsFolder = "blobs/";
inline constexpr std::string_view kBinariesFolder = "binaries/";

// One node's way to the objects of a cluster. Thread-safe.
class Objects {
 public:
  // Checks that the bucket works, and is the database's. A database that has had none takes this one.
  // `metrics` may be null.
  static Result<std::shared_ptr<Objects>> open(const Settings& settings, std::shared_ptr<sql::Database> database,
                                               const std::string& cache_folder, uint64_t cache_bytes, Metrics* metrics);
  ~Objects();

  Client& client() { return client_; }
  Ledger& ledger() { return ledger_; }
  BlockCache& cache() { return cache_; }
  Fetcher& fetcher() { return fetcher_; }

  std::string key_of(std::string_view object) const { return cluster_ + '/' + std::string(object); }
  std::string place_of(std::string_view object) const { return client_.settings().place_of(key_of(object)); }

  // Whether the bucket answers, and has the cluster's objects. It gives up soon.
  Status check();

 private:
  Objects(const Settings& settings, std::shared_ptr<sql::Database> database, const std::string& cache_folder,
          uint64_t cache_bytes, Metrics* metrics);

  Status join_cluster();
  Result<Ledger::Identity> found_cluster();
  Status check_mark(const Result<bool>& is_there) const;
  Result<std::string> get(const std::string& object, ByteRange range);

  Client client_;
  Ledger ledger_;
  std::string cluster_;
  std::string first_place_;
  std::atomic<bool> check_failed_ = false;
  Descriptor cache_lock_;
  BlockCache cache_;
  Fetcher fetcher_;
};

// Sixteen random hexadecimal digits.
std::string random_name();

}  // namespace ingle::s3
