// When a service is searched.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "jobs/findings/finding_table.h"
#include "store/watch_settings.h"

namespace ingle {

struct Holdings {
  ProfileCounts counts;
  uint64_t past_pieces = 0;  // The packs and rows that the past profiles are in. It changes while they are packed.
};

using Survey = std::map<ServiceKey, Holdings>;

// Of every tenant's services, from the catalog alone.
Result<Survey> survey(CatalogReader& catalog, Nanos now);

// It remembers only since when each service has been as it is, so a new one is at most a few seconds late.
class Agenda {
 public:
  struct Entry {
    SearchKey key;
    ProfileCounts counts;
    Nanos due = 0;
  };

  // The searches that have something new to look at, soonest first.
  std::vector<Entry> update(const Survey& services, std::span<const SearchRow> searches, const WatchSettings& settings,
                            Nanos now);

 private:
  struct Sighting {
    Holdings holdings;
    Nanos still_since = 0;    // When its past last changed.
    Nanos filling_since = 0;  // When that began to change, after being still for long.
  };

  static Nanos due_time(const Sighting& seen, const SearchRow* last, const WatchSettings& settings);

  std::map<ServiceKey, Sighting> sightings_;
};

// Keeps work to a share of one core in the long run, and lets it run at full speed for a few seconds.
class CpuAllowance {
 public:
  bool has_any(uint64_t percent, Nanos now);
  void spend(Nanos cpu_time) { saved_ -= cpu_time; }

 private:
  static constexpr Nanos kMostSaved = 10 * kSecond;

  Nanos saved_ = kMostSaved;
  Nanos counted_to_ = 0;
};

}  // namespace ingle
