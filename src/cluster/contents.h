// All that a data folder or a cluster holds, for the commands that check and copy it.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/files.h"
#include "cluster/backends.h"
#include "store/snapshot.h"

namespace ingle::cluster {

// Told what is being done, and how many of how many bytes of that are done. By one thread at a time.
using StepProgress = std::function<void(std::string_view step, uint64_t done, uint64_t total)>;

// Thread-safe.
class Contents {
 public:
  // Keeps servers out of the folder while the result lives. Nothing in it is written, so it may be read-only.
  static Result<std::unique_ptr<Contents>> of_folder(const std::string& folder);
  static Result<std::unique_ptr<Contents>> of_cluster(const ClusterSettings& settings, Purpose purpose);

  const std::shared_ptr<sql::Database>& database() { return database_; }
  Shelf& packs() { return *packs_; }
  Shelf& blobs() { return *blobs_; }
  BinaryShelf& binaries() { return *binaries_; }

  // Of a folder: the paths of the .info files of finished uploads, also those that are too damaged for binaries().
  const std::vector<std::string>& binary_infos() const { return binary_infos_; }

  Result<Snapshot> read();

 private:
  Contents();

  Descriptor lock_;
  std::shared_ptr<sql::Database> database_;
  std::unique_ptr<Shelf> packs_;
  std::unique_ptr<Shelf> blobs_;
  std::unique_ptr<BinaryShelf> binaries_;
  std::vector<std::string> binary_infos_;
  Cache cache_;
  DamageList damage_;
};

}  // namespace ingle::cluster
