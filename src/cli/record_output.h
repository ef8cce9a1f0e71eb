// Where `ingle record` puts what it records: files, a server, or both.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/worker_pool.h"
#include "profile/profile_builder.h"
#include "record/ledger.h"
#include "record/namer.h"
#include "record/pusher.h"

namespace ingle {

struct RecordTargets {
  std::vector<std::string> files;
  std::string server;  // Empty if nothing is pushed.
  std::string spool;
  Labels labels;
  native::BinarySearch binaries;
  bool keep_addresses = false;
  bool has_services = false;  // More than one, so the samples of a file are labelled.
  bool has_parents = false;   // They may be scraped as well.
  std::string title;
};

// Refuses a name that asks for no format, or that cannot be written.
Status check_record_file(const std::string& path);

// Naming frames can take seconds, so windows are dealt with on a thread of its own.
class RecordOutput {
 public:
  static Result<std::unique_ptr<RecordOutput>> open(RecordTargets targets);

  Status add_raw(std::string_view bytes);
  void add(record::Window window);

  bool has_windows() const { return has_windows_; }

  // Writes the files, waits for the server, and says what was done. One failure does not keep the rest back.
  Status finish();

 private:
  explicit RecordOutput(RecordTargets targets) : targets_(std::move(targets)) {}

  Status take(record::Window& window);
  Status push(const std::string& service, Profile profile);
  Status write(const std::string& path, Profile& profile);
  void count(const Profile& profile);
  void report(const std::vector<std::string>& written) const;
  void warn_once(const std::string& warning);
  void keep_failure(const Status& status);

  RecordTargets targets_;
  std::vector<std::pair<std::string, Descriptor>> raw_files_;
  bool has_windows_ = false;

  // The worker's, until it has ended.
  std::optional<record::Namer> namer_;
  std::unique_ptr<record::Pusher> pusher_;
  std::optional<ProfileBuilder> sum_;  // If there are files to write.
  record::HeldFiles held_;
  std::set<std::string> warned_;
  uint64_t windows_ = 0;
  uint64_t pushed_ = 0;
  Nanos duration_ = 0;
  double samples_ = 0;
  double time_ = 0;
  double unsampled_time_ = 0;
  Status status_;

  std::optional<WorkerPool> worker_;
};

}  // namespace ingle
