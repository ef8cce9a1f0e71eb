#pragma once

#include <condition_variable>
#include <mutex>
#include <set>
#include <span>
#include <thread>

#include "runs/catalog.h"
#include "store/shelf.h"

namespace ingle::runs {

// Reads a profile's blob, and checks it against its checksum.
Result<std::string> read_blob(Shelf& shelf, const ProfileRow& profile);

// Keeps the shelf to the files that the catalog lists. A file is written before its row and removed after it, so a
// kill can leave only a file too many. A thread sweeps those away: at the start, and whenever one may have been left.
// Thread-safe.
class BlobFiles {
 public:
  enum Kind { kBlobs, kPacked };

  // A new file, which is safe from sweeping while this lives. Unless keep() is called, a sweep follows.
  class Draft {
   public:
    Draft(BlobFiles& files, Kind kind);
    ~Draft();
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;

    const std::string& name() const { return name_; }

    // On success the parts are on disk, one after another.
    Status write(std::span<const std::string> parts);

    // For when the catalog lists it.
    void keep() { in_doubt_ = false; }

    // For when the catalog is sure not to.
    void discard();

   private:
    BlobFiles& files_;
    std::string name_;
    bool in_doubt_ = false;
  };

  BlobFiles(Catalog& catalog, Shelf& shelf);
  ~BlobFiles();

  // Of files that the catalog does not list. While a backup reads the shelf, they are left to the sweep.
  void remove(const std::vector<std::string>& names);

  // Returns false if it has to be tried again.
  Result<bool> sweep();

 private:
  void keep_sweeping();

  Catalog& catalog_;
  Shelf& shelf_;
  std::mutex mutex_;  // Guards the next three.
  std::set<std::string> drafts_;
  bool sweep_due_ = true;
  bool stopping_ = false;
  std::condition_variable changed_;
  std::thread sweeper_;
};

}  // namespace ingle::runs
