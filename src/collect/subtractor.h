// The choice of how cumulative profiles are subtracted, and the check of one way against the other.
#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/metrics.h"
#include "collect/reference_delta.h"
#include "delta/delta.h"

namespace ingle {

enum class DeltaMethod {
  kFast,
  kReference,
  kCompare,  // Runs both, and keeps the reference's result.
};

// From the flag's value, or else from INGLE_DELTA_METHOD, or else kFast.
Result<DeltaMethod> choose_delta_method(std::string_view flag);

// What all the subtractors of a process share: their method, their metrics, and the record of mismatches. Thread-safe.
class DeltaMonitor {
 public:
  // No more mismatches are saved while the folder holds this many.
  static constexpr size_t kMaxSavedMismatches = 10;

  DeltaMonitor(DeltaMethod method, std::string mismatch_folder, Metrics& metrics);

  DeltaMethod method() const { return method_; }
  uint64_t mismatches() const { return mismatches_; }

  void count_run(std::string_view method_name, double cpu_seconds);

  // Counts and logs a mismatch, and saves the files, which are given as name and content.
  using Files = std::vector<std::pair<std::string_view, std::string_view>>;
  void report_mismatch(const std::string& description, const Files& files);

 private:
  Result<std::string> save(const Files& files);

  const DeltaMethod method_;
  const std::string mismatch_folder_;
  Metrics& metrics_;
  std::atomic<uint64_t> mismatches_ = 0;
  std::mutex saving_;
};

// Follows one kind of profile of one process, by the monitor's method. Not thread-safe.
class Subtractor {
 public:
  // Only tests give `fast_options`: nothing else is known to make the two methods differ.
  explicit Subtractor(DeltaMonitor& monitor, delta::Options fast_options = {});

  // As delta::Stream::next(). `name` says where the profile is from, for the report of a mismatch.
  Result<delta::Step> next(std::string_view pprof, delta::Scratch& scratch, std::string_view name);

  // Of the fast method.
  size_t state_bytes() const { return fast_.state_bytes(); }

 private:
  DeltaMonitor& monitor_;
  delta::Stream fast_;
  ReferenceDelta reference_;
  std::string previous_;  // The last good input, when comparing.
};

}  // namespace ingle
