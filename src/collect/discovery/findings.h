#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <variant>
#include <vector>

#include "base/metrics.h"
#include "collect/discovery/pod.h"
#include "collect/discovery/target_list.h"

namespace ingle {

// What one file, URL or pod says, before any job's settings apply.
using Finding = std::variant<TargetList, Pod>;

// What one source has found, and how it is doing. One thread changes it, and any may read it.
class Findings {
 public:
  using KeyFilter = std::function<bool(const std::string& key)>;

  // `changed` is called, with no lock held, when the targets have changed. The job must outlast this.
  Findings(const Job& job, std::string_view mechanism, const Limits& limits, Metrics& metrics,
           std::function<void()> changed);

  const Job& job() const { return job_; }
  const std::string& mechanism() const { return mechanism_; }
  const Limits& limits() const { return limits_; }

  // The key says where it came from, in a way that holds across reloads.
  void put(const std::string& key, Finding finding);
  void erase(const std::string& key);
  void keep_if(const KeyFilter& wanted);

  // How the last attempt to read the source ended.
  void report(const Status& status);

  // Takes over what the source of an earlier configuration had found, under this job's settings.
  void inherit(const Findings& earlier, const KeyFilter& wanted);

  std::vector<Target> targets() const;
  // The last attempt's failure, or else a finding's problem, or else nothing.
  std::string last_error() const;

 private:
  struct Entry {
    std::shared_ptr<const Finding> finding;
    ResolvedTargets resolution;
  };

  void store(const std::string& key, std::shared_ptr<const Finding> finding);
  void count_failures(double count);

  const Job& job_;
  const std::string mechanism_;
  const Limits limits_;
  Metrics& metrics_;
  const std::function<void()> changed_;

  mutable std::mutex mutex_;  // Guards the two below.
  std::map<std::string, Entry> entries_;
  std::string failure_;
};

}  // namespace ingle
