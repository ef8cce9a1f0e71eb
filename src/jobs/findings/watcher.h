// Searches every service for changes and leaks in the background, and keeps what it finds in a FindingTable.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "base/deadline.h"
#include "base/metrics.h"
#include "jobs/findings/agenda.h"

namespace ingle {

class Store;

struct Examination {
  std::vector<FindingRow> findings;  // Without ids.
  HistoryVerdict history;
};

using Examiner = std::function<Result<Examination>(Store&, const SearchKey&, TimeRange, const Deadline&)>;

// The real one, in examine.cc.
Result<Examination> examine(Store& store, const SearchKey& key, TimeRange range, const Deadline& deadline);

// All of it is thread-safe but run_round().
class Watcher {
 public:
  Watcher(Store& store, std::unique_ptr<FindingTable> table, Metrics& metrics, Examiner examiner = examine);

  // A search in progress is abandoned.
  ~Watcher();

  void configure(const WatchSettings& settings);
  WatchSettings settings() const;

  // Runs a round about every second, on a thread of low priority. Of the nodes of a cluster, `is_ours` says yes to
  // one. It is asked during a search too, and must not wait. If two nodes search at once, only time is lost.
  void start(std::function<bool()> is_ours = {});

  // Makes the searches that are due, as far as the CPU's share allows.
  Status run_round();

  FindingTable& table() { return *table_; }

  // A tenant's findings, ranked, and without their details.
  Result<std::vector<FindingRow>> ranked(std::string_view tenant);

  // What finding_metrics() last gave. It does not wait.
  std::string metrics_text() const;
  // It is called after each search, and every few seconds for what other nodes do.
  Status refresh_metrics();

 private:
  void keep_running();
  bool should_stop() const;
  Status search(const Agenda::Entry& entry, const SearchRow* last, Nanos window);
  Result<Examination> examine_in_spare_memory(const SearchKey& key, TimeRange range);
  void report(const Status& status);

  Store& store_;
  std::unique_ptr<FindingTable> table_;
  Metrics& metrics_;
  Examiner examiner_;
  std::function<bool()> is_ours_;
  Agenda agenda_;
  CpuAllowance allowance_;
  Nanos survey_length_ = 0;
  bool is_failing_ = false;

  std::mutex refreshing_;  // Keeps an older text from replacing a newer.

  mutable std::mutex mutex_;  // Guards the next three.
  WatchSettings settings_;
  std::string metrics_text_;
  bool stopping_ = false;
  std::condition_variable stop_;
  std::thread thread_;
};

}  // namespace ingle
