// One quantity over time, and what can be measured of its shape.
#pragma once

#include <span>
#include <vector>

namespace ingle::leaks {

struct Point {
  double hours = 0;  // Since the epoch.
  double value = 0;
};

// The times rise, and there is at least one point.
using Curve = std::span<const Point>;

inline double length_of(Curve curve) { return curve.back().hours - curve.front().hours; }
inline double rise_of(Curve curve) { return curve.back().value - curve.front().value; }
inline double rate_of(Curve curve) { return curve.size() > 1 ? rise_of(curve) / length_of(curve) : 0; }

double lowest(Curve curve);
double highest(Curve curve);

// Cuts it into `count` stretches with equally many points, or into single points if there are fewer, and gives the
// start of each with its lowest value. What is freed within a stretch leaves no trace in them.
std::vector<Point> floors(Curve curve, size_t count);

// `count` values at even distances from its first point to its last.
std::vector<float> resampled(Curve curve, size_t count);

// The most that it drops below an earlier point, or falls behind a growth at `rate` from there.
double largest_fall(Curve curve, double rate = 0);

// How far one step usually differs from the next. It is 0 for a straight line, and one jump or bend does not count.
double roughness(Curve curve);

// A straight line by least squares.
struct Line {
  double rate = 0;
  double rate_error = 0;
  double correlation = 0;  // Of each point's distance from the line with that of the next.
};
Line fit_line(Curve curve);

// The point up to which it is flat and from which it rises, if that fits much better than one line. Otherwise 0.
size_t find_onset(Curve curve);

// The chance that values which have no leaning would average this far above zero.
double chance_of_mean(std::span<const double> values);

}  // namespace ingle::leaks
