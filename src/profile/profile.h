// The model. Every source yields a Profile, and every view is a function of one.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/number.h"
#include "base/time.h"
#include "profile/call_tree.h"

namespace ingle {

enum class Kind : uint8_t {
  kCounter,  // Spent over time, such as CPU: profiles add up.
  kGauge,    // Held at one moment, such as memory in use: profiles are averaged over time.
};

struct SampleType {
  std::string name;  // "cpu", "alloc_space"
  std::string unit;  // "nanoseconds", "bytes", "count"
  Kind kind = Kind::kCounter;

  auto operator<=>(const SampleType&) const = default;
};

// The kind that profilers mean by a sample type of this name.
Kind usual_kind(std::string_view type_name);

// How many nanoseconds one `unit` is, or 0 if it is no unit of time.
Nanos nanoseconds_in(std::string_view unit);

// A label on a sample. It has text or a number, whose unit may be named.
struct SampleLabel {
  std::string key;
  std::string text;
  int64_t number = 0;
  std::string unit;

  auto operator<=>(const SampleLabel&) const = default;
};

// Sorted by key. A key may repeat, and its values keep their order.
using LabelSet = std::vector<SampleLabel>;

enum class LabelSetId : uint32_t {};
inline constexpr LabelSetId kNoLabels{0};

struct Sample {
  NodeId node{};  // The root stands for a sample with no stack.
  LabelSetId labels{};
};

// One value for each sample. The magnitudes of integers add up to less than 2^63, so no sum of them overflows.
using Values = std::variant<std::vector<int64_t>, std::vector<double>>;

struct Column {
  SampleType type;
  Values values;
  uint64_t profiles = 1;  // How many profiles were added up to make it.

  Number total() const;
  bool is_zero(size_t row) const {
    return std::visit([row](const auto& list) { return list[row] == 0; }, values);
  }
};

// The distance between samples, such as 10,000,000 of "cpu" in "nanoseconds".
struct Period {
  std::string type;
  std::string unit;
  int64_t length = 0;

  auto operator<=>(const Period&) const = default;
};

// What a profile says of itself. Zero and empty mean unknown.
struct Metadata {
  Nanos time = 0;
  Nanos duration = 0;
  Period period;
  std::string default_type;
  std::vector<std::string> comments;
  std::string drop_frames;  // These three are pprof's. They are carried along, and not acted on.
  std::string keep_frames;
  std::string doc_url;
};

// Made by a ProfileBuilder, so its ids can be trusted.
struct Profile {
  CallTree tree;                     // May hold nodes that no sample uses.
  std::vector<LabelSet> label_sets;  // By LabelSetId.
  std::vector<Sample> samples;       // No two are equal.
  std::vector<Column> columns;       // No two have the same name.
  Metadata metadata;
  std::vector<std::string> warnings;  // What was repaired or left out in reading.
};

}  // namespace ingle
