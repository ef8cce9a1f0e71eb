// libingle-delta for C++17. It is all inline over <ingle/delta.h>, which has the contracts. Nothing here throws.
#ifndef INGLE_DELTA_HPP_
#define INGLE_DELTA_HPP_

#include <ingle/delta.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string_view>

namespace ingle_delta {

using SampleType = ingle_delta_sample_type;

enum class Status : int {
  kBaseline = INGLE_DELTA_BASELINE,
  kChange = INGLE_DELTA_CHANGE,
  kRestart = INGLE_DELTA_RESTART,
  kBadArgument = INGLE_DELTA_ERROR_ARGUMENT,
  kBadProfile = INGLE_DELTA_ERROR_PROFILE,
  kTooLarge = INGLE_DELTA_ERROR_TOO_LARGE,
  kNoMemory = INGLE_DELTA_ERROR_MEMORY,
  kInternal = INGLE_DELTA_ERROR_INTERNAL,
  kLost = INGLE_DELTA_ERROR_LOST,
};

struct [[nodiscard]] Step {
  Status status;
  std::string_view delta;  // Empty for a baseline or an error. Valid until the workspace is next used.
  std::string_view error;  // Valid until the stream is next used.

  bool ok() const noexcept { return static_cast<int>(status) >= 0; }
};

class Workspace {
 public:
  Workspace() noexcept : handle_(ingle_delta_workspace_new(), ingle_delta_workspace_free) {}

  // False if memory ran out, or after a move. A stream that is given such a workspace uses its own.
  explicit operator bool() const noexcept { return handle_ != nullptr; }

  std::size_t bytes() const noexcept { return ingle_delta_workspace_bytes(get()); }
  ingle_delta_workspace* get() const noexcept { return handle_.get(); }

 private:
  std::unique_ptr<ingle_delta_workspace, void (*)(ingle_delta_workspace*)> handle_;
};

class Stream {
 public:
  // For Go's heap, mutex and block profiles.
  Stream() noexcept : Stream(nullptr, 0) {}
  Stream(const SampleType* cumulative, std::size_t count) noexcept
      : handle_(ingle_delta_stream_new(cumulative, count), ingle_delta_stream_free) {}
  explicit Stream(std::initializer_list<SampleType> cumulative) noexcept
      : Stream(cumulative.begin(), cumulative.size()) {}

  // False if it could not be made, or after a move. Every call on such a stream fails harmlessly.
  explicit operator bool() const noexcept { return handle_ != nullptr; }

  // These return false if the value is refused.
  bool set_gzip(bool on) noexcept { return set(INGLE_DELTA_OPTION_GZIP, on ? 1 : 0); }
  bool set_max_profile_bytes(std::uint64_t bytes) noexcept { return set(INGLE_DELTA_OPTION_MAX_PROFILE_BYTES, bytes); }

  void restart() noexcept { ingle_delta_restart(get()); }

  Step next(std::string_view profile) noexcept { return next_in(nullptr, profile); }
  Step next(std::string_view profile, Workspace& workspace) noexcept { return next_in(workspace.get(), profile); }

  std::uint64_t profiles() const noexcept { return counter(INGLE_DELTA_COUNTER_PROFILES); }
  std::uint64_t restarts() const noexcept { return counter(INGLE_DELTA_COUNTER_RESTARTS); }
  std::uint64_t clamped_values() const noexcept { return counter(INGLE_DELTA_COUNTER_CLAMPED_VALUES); }
  std::uint64_t state_bytes() const noexcept { return counter(INGLE_DELTA_COUNTER_STATE_BYTES); }
  std::uint64_t workspace_bytes() const noexcept { return counter(INGLE_DELTA_COUNTER_WORKSPACE_BYTES); }

  ingle_delta_stream* get() const noexcept { return handle_.get(); }

 private:
  bool set(int option, std::uint64_t value) noexcept { return ingle_delta_set_option(get(), option, value) == 0; }
  std::uint64_t counter(int which) const noexcept { return ingle_delta_counter(get(), which); }

  Step next_in(ingle_delta_workspace* workspace, std::string_view profile) noexcept {
    const void* delta = nullptr;
    std::size_t size = 0;
    const int status = ingle_delta_next(get(), workspace, profile.data(), profile.size(), &delta, &size);
    return {static_cast<Status>(status), {static_cast<const char*>(delta), size}, ingle_delta_error(get())};
  }

  std::unique_ptr<ingle_delta_stream, void (*)(ingle_delta_stream*)> handle_;
};

}  // namespace ingle_delta

#endif  // INGLE_DELTA_HPP_
