// What a search for leaks reads: the snapshots of one process.
#pragma once

#include <span>
#include <vector>

#include "compare/leaks/curve.h"
#include "compare/leaks/holders.h"
#include "profile/profile.h"
#include "profile/series.h"

namespace ingle::leaks {

// More would show nothing new.
inline constexpr size_t kMostSnapshots = 512;

inline double to_hours(Nanos time) { return to_seconds(time) / to_seconds(kHour); }

struct Holding {
  Site stack = 0;
  double amount = 0;  // Above 0.
};

struct Holdings {
  Nanos time = 0;
  std::vector<Holding> stacks;  // A stack may be there more than once.
};

struct Watched {
  Labels labels;
  std::vector<Holdings> snapshots;  // Their times rise.
  std::vector<Nanos> doubts;        // When it may have restarted, as after a gap in the data.
  std::vector<Point> load;          // How busy it was, in any unit. It may be empty.
};

// A snapshot, before its stacks are read.
struct Glance {
  Nanos time = 0;
  double total = 0;
};

// Which of those to read, of which the times do not fall: the smallest of each few, so that there are about `most` at
// most. That one has the least garbage, and is the first after a restart. An empty one is a fault of the profiler's.
std::vector<size_t> pick_snapshots(std::span<const Glance> all, size_t most);

// The times at which the data goes on after a pause.
std::vector<Nanos> ends_of_gaps(std::span<const Glance> all);

// With no time.
Holdings holdings_of(const Profile& profile, const Column& column, Holders& holders);

// For snapshots that are all in memory. Their times do not fall.
Watched watch(Labels labels, std::vector<Holdings> snapshots);

// What each site that matters in a process held in each of its snapshots.
struct SiteTable {
  struct Row {
    Site site = 0;
    std::vector<Point> curve;
  };

  std::vector<Nanos> times;
  std::vector<Point> whole;
  std::vector<Row> functions;
  std::vector<Row> stacks;  // Only those that share their function with another.
};

// Keeps its scratch space from one process to the next.
class Tabulator {
 public:
  explicit Tabulator(const Holders& holders) : holders_(holders) {}

  SiteTable tabulate(const Watched& process);

 private:
  struct Scratch {
    double amount = 0;
    std::vector<Point>* curve = nullptr;
    Site first_stack = 0;  // These two are of a function.
    bool has_several = false;
    bool is_seen = false;
    bool matters = false;
  };

  double note_large_sites(const Holdings& snapshot);
  Scratch& scratch_of(Site site);

  const Holders& holders_;
  std::vector<Scratch> scratch_;  // By site.
  std::vector<Site> seen_;
};

}  // namespace ingle::leaks
