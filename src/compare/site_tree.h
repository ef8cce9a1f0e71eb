// The stacks of one side of a comparison, by what can be matched.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "profile/profile.h"

namespace ingle {

inline constexpr uint32_t kNoSite = UINT32_MAX;

// What frames are compared by.
enum class Granularity {
  kUsual,  // Lines for Python, Ruby, Julia and frames that are only text, and otherwise functions.
  kFunctions,
  kLines,
};

// A few numbers, the most significant first. Any past the sixth are folded into that one.
class Position {
 public:
  void push_back(int64_t number) {
    size_ += size_ < numbers_.size() ? 1 : 0;
    numbers_[size_ - 1] = static_cast<int64_t>(static_cast<uint64_t>(numbers_[size_ - 1]) * 1021 + number);
  }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  int64_t back() const { return numbers_[size_ - 1]; }
  int64_t& operator[](size_t index) { return numbers_[index]; }
  int64_t operator[](size_t index) const { return numbers_[index]; }
  uint64_t hash() const;

  auto operator<=>(const Position&) const = default;

 private:
  std::array<int64_t, 6> numbers_ = {};
  size_t size_ = 0;
};

// A function, or a line of one. A compiler's clones of a function are one site.
struct Site {
  std::string spelling;       // As reports give it. Sites in different files may share it.
  std::string_view function;  // These four lie in its tree.
  std::string_view path;      // Of its source.
  std::string_view file;      // The same, if the function is known only together with it.
  std::string_view family;    // Sites that may be each other on the two sides have the same.
  Position position;          // Its ordinals, and then its line and column. It orders a family's sites in a file.
  int64_t line = 0;
  bool is_line = false;  // It is one line of its function.
  FrameId frame{};       // One of those that it stands for.
  int64_t start_line = 0;
  std::vector<int64_t> lines;  // Of all those frames.
  bool hashed = false;         // Its family has no order.
  bool nameless = false;       // A minifier has named it.
  bool framework = false;      // See is_framework().
  double self = 0;             // These two are sums of magnitudes.
  double total = 0;

  // Whether nothing tells it from a site of the other side.
  bool is_spelt_as(const Site& other) const { return spelling == other.spelling && position == other.position; }
};

// Node 0 is the root, and a parent comes before its children.
struct SiteTree {
  struct Node {
    uint32_t parent = 0;
    uint32_t site = kNoSite;
    double self = 0;  // A sum of magnitudes.
  };

  std::vector<Site> sites;
  std::vector<Node> nodes;
  std::vector<uint32_t> node_of_sample;
  std::vector<std::pair<FrameId, uint32_t>> frames;  // Each that is on a stack, with its site.
  std::shared_ptr<std::deque<std::string>> texts = std::make_shared<std::deque<std::string>>();
  double total = 0;
  double sample_value = 1;  // See value_of_one_sample().

  SiteTree(const Profile& profile, const Column& column, Granularity granularity, double value_of_sample);

  std::string_view keep(std::string text) const { return texts->emplace_back(std::move(text)); }

  double samples_in(double value) const { return value / sample_value; }

  // By key: the value of the stacks that hold a site with that key. `keys` is by site.
  std::vector<double> totals_by(const std::vector<uint32_t>& keys, size_t key_count) const;
};

// About how much of the column one independent observation stands for. Chance errors grow with it.
double value_of_one_sample(const Profile& profile, const Column& column);

}  // namespace ingle
