// Whether a shift in one ratio is its account's own doing.
#pragma once

#include <memory>
#include <optional>

#include "compare/changes/routine.h"

namespace ingle::changes {

// A change is at least so much of its function, and of its service.
inline constexpr double kLeastChange = 0.03;
inline constexpr double kLeastShareOfChange = 0.002;

// A shift in the ratio of an account to one of its references.
struct Lead {
  const Account* account = nullptr;
  Reference reference;
  std::shared_ptr<const Shifts> shifts;
  size_t index = 0;
  double swing = 0;  // As in Shifts.
  double rank = 0;

  const Shift& shift() const { return shifts->list[index]; }
};

// The indexes of the hours from `from` up to `to` have no other shift, and are within a day of this one.
struct Extent {
  size_t from = 0;
  size_t to = 0;
  double low_part = 1;  // The lower level over the higher.
  double share = 0;     // The difference of the two, as a part of the service.
};

// What is left of a lead once it has been held against its other references.
struct Upheld {
  Reference reference;
  Estimate jump;
  Extent extent;
  bool stands_out = false;        // Against the other work of its callers, which are then not the cause.
  bool rests_on_rollout = false;  // These two are as in Suspect.
  bool needs_both_builds = false;
};

class Doubts {
 public:
  // It reads `series` as that is at each call.
  Doubts(const StackSeries& series, Kind kind, double least_dispersion)
      : series_(series), kind_(kind), least_dispersion_(least_dispersion) {}

  Ratio ratio(const NodeSet& nodes, const Reference& reference) const {
    return ratio_of(series_, nodes, reference, least_dispersion_);
  }

  // Nothing if a jump of that size is too small to matter.
  std::optional<Extent> extent_of(const Lead& lead, const Ratio& ratio, double jump) const;

  // Nothing if it has gone with the steps that were taken out, or is the doing of the traffic or of other code.
  std::optional<Upheld> uphold(const Lead& lead) const;

 private:
  std::optional<Reaction> measure(const Lead& lead, const NodeSet& nodes, Reference::Kind kind) const;
  bool is_callers(const Lead& lead, double jump) const;
  bool is_callees(const Lead& lead, double jump) const;
  void note_traffic(const Lead& lead, Circumstances& circumstances) const;
  bool is_traffics(const Lead& lead, bool is_apart, Upheld& upheld) const;
  bool is_steady(const Lead& lead, const Reference& reference) const;

  const StackSeries& series_;
  Kind kind_;
  double least_dispersion_;
};

}  // namespace ingle::changes
