// Profiles for tests: described by content, and encoded in any of the ways that protobuf and pprof allow.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "delta/delta.h"

namespace ingle::testing {

struct MadeMapping {
  uint64_t start = 0x400000;
  uint64_t limit = 0x500000;
  uint64_t offset = 0;
  std::string file = "/app/server";
  std::string build_id;
};

// NOLINTBEGIN(modernize-use-nullptr): clang-tidy 14 takes the 0 in a defaulted comparison for a pointer.
struct MadeFunction {
  std::string name;
  std::string system_name;
  std::string file;
  int64_t start_line = 0;
  std::strong_ordering operator<=>(const MadeFunction&) const = default;
};

struct MadeLine {
  MadeFunction function;
  int64_t line = 0;
  int64_t column = 0;
  std::strong_ordering operator<=>(const MadeLine&) const = default;
};

struct MadeLocation {
  std::vector<MadeLine> lines;
  size_t mapping = 0;  // From 1; 0 is none.
  uint64_t address = 0;
  bool folded = false;
  std::strong_ordering operator<=>(const MadeLocation&) const = default;
};
// NOLINTEND(modernize-use-nullptr)

struct MadeLabel {
  std::string key;
  std::string text;
  int64_t number = 0;
  std::string unit;
};

struct MadeSample {
  std::vector<MadeLocation> stack;
  std::vector<int64_t> values;
  std::vector<MadeLabel> labels;
};

struct MadeProfile {
  std::vector<delta::SampleType> types = {{"delay", "nanoseconds"}};
  std::vector<MadeSample> samples;
  std::vector<MadeMapping> mappings;
  int64_t time = 0;
  int64_t duration = 0;
  int64_t period = 1;
  delta::SampleType period_type = {"contentions", "count"};
  std::vector<std::string> comments;
  std::string default_sample_type;
  std::string drop_frames;
  std::string keep_frames;
  std::string doc_url;
};

// One location for each word of `names`, with only a function name.
std::vector<MadeLocation> stack(std::string_view names);

enum class Numbering {
  kInOrder,   // 1, 2, 3..., as Go does.
  kShuffled,  // The same ids in another order.
  kWithGaps,  // In order at first.
  kWide,      // Any 64 bits.
};

// The default is close to what Go writes.
struct Encoding {
  uint64_t seed = 1;
  Numbering numbering = Numbering::kInOrder;
  size_t unused_locations = 0;  // They come first, which makes the other ids longer.
  bool shuffle_fields = false;
  bool vary_packing = false;    // Lists are packed, unpacked or split at random.
  bool repeat_content = false;  // Equal strings, functions and locations may be listed more than once.
  bool add_oddities = false;    // Unknown fields, explicit zeros, overwritten fields and padded varints.
};

std::string encode(const MadeProfile& profile, const Encoding& encoding = {});

}  // namespace ingle::testing
