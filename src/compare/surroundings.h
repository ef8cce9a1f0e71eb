// What a frame is known by when its name says too little: who calls it, and what it calls.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "compare/site_tree.h"

namespace ingle {

// Shares by key, which add up to 1, or nothing. Sorted by key.
using Share = std::pair<uint32_t, float>;
using Spread = std::span<const Share>;

// From 0 to 1.
double overlap(const Spread& a, const Spread& b);

// Each is over the landmarks, which are the frames that are known on both sides. Other frames are looked through.
struct Surroundings {
  Spread callers;    // The nearest above it.
  Spread ancestors;  // The nearest few, each with the whole of its weight.
  Spread callees;    // The nearest below it, or kNoSite for what ends there.
  Spread leaves;     // The last of the stack, likewise.
  double self = 0;   // The share in which it is the leaf itself.

  // The share of it that is in landmarks below it.
  double known_below() const;
};

// It can be moved, but its copies point into it.
struct Survey {
  std::vector<Surroundings> of_subject;
  std::vector<Share> shares;  // Of all the spreads.
};

// `subjects` and `landmarks` are by site, with kNoSite for those that are none.
Survey survey(const SiteTree& tree, const std::vector<uint32_t>& subjects, size_t subject_count,
              const std::vector<uint32_t>& landmarks);

// Each from 0 to 1.
struct Likeness {
  double callers = 0;
  double callees = 0;
  double weight = 0;  // The smaller over the larger.
  double known = 0;   // How much of both is in landmarks, without which `callees` says little.

  // `ratio` is of their weights, either way round.
  static Likeness of(const Surroundings& a, const Surroundings& b, double ratio);
  double overall() const { return 0.25 * callers + 0.5 * callees + 0.25 * weight; }
};

}  // namespace ingle
