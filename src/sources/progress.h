#pragma once

#include <cstdint>
#include <functional>

namespace ingle {

// How far the loading of sources has come.
struct Progress {
  enum Activity {
    kReading,  // In bytes, as they are on disk.
    kWaiting,  // For a live endpoint, in nanoseconds.
  };

  Activity activity = kReading;
  uint64_t done = 0;
  uint64_t total = 0;  // 0 if it is not known. An endpoint may take longer than this.
};

// Called often and from any thread, but by one at a time.
using ShowProgress = std::function<void(const Progress&)>;

}  // namespace ingle
