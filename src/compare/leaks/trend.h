// Whether the floor of one quantity keeps growing during one life of a process.
#pragma once

#include "compare/leaks/curve.h"

namespace ingle::leaks {

inline constexpr size_t kFewestPoints = 4;

enum class Course {
  kNone,       // It is flat, comes and goes, or jumps once.
  kLevelling,  // It rose, and has stopped or is slowing down.
  kGrowing,
};

// All but the course is only set if that is kGrowing.
struct Trend {
  Course course = Course::kNone;
  size_t first = 0;  // The point from which it grows.
  double hours = 0;
  double rate = 0;
  double start = 0;
  double end = 0;
  double chance = 1;  // That noise or a random drift would rise so steadily.

  bool from_nothing = false;
  bool never_falls = false;
  bool even = false;    // Its rate is constant, or it comes in lumps. A smooth wave has neither.
  bool bent = false;    // Its rate in one third is far from that in another.
  bool easing = false;  // It slows a little, as a cache with a long way to go would.
  bool doubles = false;

  double rise() const { return end - start; }
};

// Of a floor that may have begun to grow late, or after a warm-up.
Trend trend_of(Curve curve);

// Of the curve as a whole.
Course course_of(Curve curve);

}  // namespace ingle::leaks
