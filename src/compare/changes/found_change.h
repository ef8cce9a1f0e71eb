// The steps that were found in the history of some services' functions. See docs/architecture/findings.md.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profile/summary.h"

namespace ingle {

// One build taking the place of another.
struct Deploy {
  std::string label;  // That tells the builds apart, such as "version". It is "build_id" for a binary's own.
  std::string from;
  std::string to;
  TimeRange rollout;  // From the first profile of the new build to the last of the old.
};

// A level is a counter's units a second, or a gauge's height, summed over the processes.
struct FoundChange {
  // One side of the comparison that shows the change.
  struct Side {
    std::string selector;
    TimeRange range;
  };
  // One hour. Those with no data have no point.
  struct Point {
    Nanos time = 0;
    double level = 0;
    double share = 0;  // Of the service's, from 0 to 1.
  };

  std::string service;
  std::string function;              // As the latest build spells it.
  std::vector<std::string> through;  // If it is charged as a caller: the functions below it in which the change shows.
  bool is_of_whole_service = false;  // Then the figures are the service's, of which `function` may have only a part.
  Nanos time = 0;                    // The start of its roll-out, or else of its hour.
  double before = 0;                 // These two are levels at the same traffic.
  double after = 0;
  double share = 0;  // delta() as a part of the service's level.
  std::optional<Deploy> deploy;
  Side base;
  Side target;
  std::vector<Point> chart;

  double delta() const { return after - before; }
};

// Whether there was enough to search. Of several services, it speaks of the one with the most.
struct SearchedHistory {
  Nanos have = 0;  // The hours that have data.
  Nanos need = 0;
  std::string message;

  bool enough() const { return have >= need; }
};

struct FoundChanges {
  Summary summary;  // With the type and the warnings.
  SearchedHistory history;
  std::vector<FoundChange> changes;  // The largest first.
};

}  // namespace ingle
