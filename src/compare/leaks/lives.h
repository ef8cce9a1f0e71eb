// What is remembered of each life of each process, so that only one process's snapshots are in memory at a time.
#pragma once

#include <map>
#include <optional>

#include "compare/leaks/trend.h"
#include "compare/leaks/watched.h"

namespace ingle::leaks {

// Before this, growth must be large to count: caches, pools and connections all grow at first.
inline constexpr Nanos kWarmUp = kHour;

enum class Origin {
  kStore,
  kFiles,         // Somebody took them to find a leak, so they may span any time.
  kUndatedFiles,  // Their times only give their order.
};

struct Rules {
  Origin origin = Origin::kStore;
  bool counts_things = false;  // Such as goroutines, and not bytes.

  size_t fewest_snapshots() const { return origin == Origin::kStore ? 5 : kFewestPoints; }
};

// A process from its start, or from the start of the data, to its end or that of the data.
struct Life {
  size_t process = 0;
  std::string version;
  TimeRange time;  // From its first snapshot to its last.
  size_t snapshots = 0;
  double whole = 0;  // What it usually held.

  double hours() const { return to_hours(time.length()); }
};

// One site in one life.
struct Record {
  static constexpr size_t kOutlinePoints = 12;

  size_t life = 0;
  Trend trend;                 // It is kGrowing only if it passes for a leak, as far as this life can tell.
  bool is_proven = false;      // Traffic would not look like this.
  bool follows_load = false;   // It rose as the load or several other functions did.
  double rivals = 0;           // How many other sites of the life moved by as much.
  std::vector<float> outline;  // Its floors at even distances, from where it grows if it does.
  double outline_hours = 0;
  double held = 0;          // In the last snapshot.
  double fall = 0;          // The largest, of its floor.
  double sharp_fall = 0;    // And from snapshot to snapshot.
  bool falls_once = false;  // At a stroke, as at a restart that was missed.
  double fill_rate = 0;     // Of a cache that was seen to fill, in its first half.

  double first() const { return outline.front(); }
  double last() const { return outline.back(); }
  bool grows() const { return trend.course == Course::kGrowing; }
  double gain() const { return grows() ? trend.rate * outline_hours : last() - first(); }
};

// Whether growth is large enough to matter to a process that holds `whole`. That of several lives may be smaller.
bool is_large_enough(const Trend& trend, double whole, const Rules& rules, bool is_pooled);

// The lives of one service, in one sample type.
struct Census {
  Rules rules;
  std::vector<Life> lives;
  std::map<Site, std::vector<Record>> records;  // A site has none for a life in which it held next to nothing.
  TimeRange time;
  uint64_t record_count = 0;

  // `restarts` are indexes of snapshots.
  void add(size_t process, const std::string& version, const SiteTable& table, std::span<const size_t> restarts,
           Curve load, const Holders& holders);

  uint64_t memory_bytes() const;
};

}  // namespace ingle::leaks
