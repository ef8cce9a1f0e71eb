#include "assembly/alignment.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace ingle::assembly {
namespace {

// The best alignment of a stretch takes a cell for each two of its instructions. In a long function the stretches are
// kept shorter, so that all of them together take about kAllCells.
constexpr uint64_t kAllCells = 1 << 27;
constexpr uint64_t kLongestSide = 1024;
constexpr uint64_t kShortestSide = 64;
constexpr uint64_t kWidestWindow = 256;

// What alignment looks at, packed closely.
struct Key {
  uint64_t shape;
  uint64_t mnemonic;
  uint64_t stem;
  bool is_padding;
};

std::vector<Key> keys_of(const std::vector<Instruction>& instructions) {
  std::vector<Key> keys;
  keys.reserve(instructions.size());
  for (const Instruction& one : instructions) keys.push_back({one.shape, one.mnemonic, one.stem, one.is_padding});
  return keys;
}

struct Stretch {
  Pair begin;
  Pair end;

  uint32_t size(size_t side) const { return end[side] - begin[side]; }
  bool is_empty() const { return size(0) == 0 || size(1) == 0; }
};

// The most of them that ascend on the second side too.
std::vector<Pair> longest_chain(const std::vector<Pair>& pairs) {
  std::vector<uint32_t> tails;
  std::vector<uint32_t> before(pairs.size(), kNone);
  for (uint32_t i = 0; i < pairs.size(); ++i) {
    const auto is_lower = [&](uint32_t tail) { return pairs[tail][1] < pairs[i][1]; };
    const size_t length = std::partition_point(tails.begin(), tails.end(), is_lower) - tails.begin();
    if (length > 0) before[i] = tails[length - 1];
    if (length == tails.size()) tails.emplace_back();
    tails[length] = i;
  }
  std::vector<Pair> chain;
  for (uint32_t i = tails.empty() ? kNone : tails.back(); i != kNone; i = before[i]) chain.push_back(pairs[i]);
  std::reverse(chain.begin(), chain.end());
  return chain;
}

class Aligner {
 public:
  Aligner(const std::vector<Instruction>& base, const std::vector<Instruction>& target)
      : sides_{keys_of(base), keys_of(target)},
        side_(std::clamp<uint64_t>(kAllCells / (1 + std::max(base.size(), target.size())), kShortestSide,
                                   kLongestSide)) {}

  std::vector<Pair> run(const std::vector<Pair>& cuts) {
    std::vector<Stretch> open;
    Pair begin = {0, 0};
    for (const Pair& cut : cuts) settle({std::exchange(begin, cut), cut}, open);
    settle({begin, {static_cast<uint32_t>(sides_[0].size()), static_cast<uint32_t>(sides_[1].size())}}, open);
    for (const uint32_t length : {16, 4, 1}) {
      for (const Stretch& stretch : std::exchange(open, {})) divide(stretch, length, open);
    }
    for (const Stretch& stretch : open) slide(stretch);
    std::sort(pairs_.begin(), pairs_.end());
    return std::move(pairs_);
  }

 private:
  const Key& at(size_t side, uint32_t position) const { return sides_[side][position]; }
  bool are_same(uint32_t first, uint32_t second) const { return at(0, first).shape == at(1, second).shape; }

  // Pairs the ends that are the same. What lies between is aligned if it is short, and otherwise added to `open`.
  void settle(Stretch stretch, std::vector<Stretch>& open) {
    auto& [begin, end] = stretch;
    while (!stretch.is_empty() && are_same(begin[0], begin[1])) pairs_.push_back({begin[0]++, begin[1]++});
    while (!stretch.is_empty() && are_same(end[0] - 1, end[1] - 1)) pairs_.push_back({--end[0], --end[1]});
    if (stretch.is_empty()) return;
    if (uint64_t{stretch.size(0)} * stretch.size(1) > side_ * side_) return open.push_back(stretch);
    for (const Pair& pair : best_pairs(stretch)) pairs_.push_back(pair);
  }

  void divide(Stretch stretch, uint32_t length, std::vector<Stretch>& open) {
    for (const Pair& anchor : longest_chain(unique_runs(stretch, length))) {
      settle({stretch.begin, anchor}, open);
      pairs_.push_back(anchor);
      stretch.begin = {anchor[0] + 1, anchor[1] + 1};
    }
    settle(stretch, open);
  }

  // Where the runs of `length` shapes start that each side has exactly once.
  std::vector<Pair> unique_runs(const Stretch& stretch, uint32_t length) const {
    constexpr uint64_t kFactor = 0x9E3779B97F4A7C15;
    uint64_t power = 1;
    for (uint32_t i = 0; i < length; ++i) power *= kFactor;
    std::vector<std::tuple<uint64_t, uint32_t, uint32_t>> runs;  // Hash, side and position.
    for (uint32_t side = 0; side < 2; ++side) {
      uint64_t hash = 0;
      for (uint32_t i = stretch.begin[side], count = 1; i < stretch.end[side]; ++i, ++count) {
        hash = hash * kFactor + at(side, i).shape - (count > length ? at(side, i - length).shape * power : 0);
        if (count >= length) runs.emplace_back(hash, side, i + 1 - length);
      }
    }
    std::sort(runs.begin(), runs.end());
    std::vector<Pair> pairs;
    for (size_t i = 0, end = 0; i < runs.size(); i = end) {
      while (end < runs.size() && std::get<0>(runs[end]) == std::get<0>(runs[i])) ++end;
      if (end == i + 2 && std::get<1>(runs[i]) != std::get<1>(runs[i + 1]))
        pairs.push_back({std::get<2>(runs[i]), std::get<2>(runs[i + 1])});
    }
    std::sort(pairs.begin(), pairs.end());
    return pairs;
  }

  // For code with no landmarks: aligns a window, keeps the first half of that, and moves on.
  void slide(Stretch rest) {
    const auto width = static_cast<uint32_t>(std::min(side_, kWidestWindow));
    while (!rest.is_empty()) {
      const Pair start = rest.begin;
      const Stretch window{start, {std::min(start[0] + width, rest.end[0]), std::min(start[1] + width, rest.end[1])}};
      for (const Pair& pair : best_pairs(window)) {
        if (std::min(pair[0] - start[0], pair[1] - start[1]) >= width / 2) break;
        pairs_.push_back(pair);
        rest.begin = {pair[0] + 1, pair[1] + 1};
      }
      const size_t longer = rest.size(1) > rest.size(0) ? 1 : 0;
      if (rest.begin == start) rest.begin[longer] += std::min(width / 2, rest.size(longer));
    }
  }

  static int worth(const Key& a, const Key& b) {
    if (a.stem != b.stem) return 0;
    return a.is_padding ? 1 : a.shape == b.shape ? 7 : a.mnemonic == b.mnemonic ? 3 : 2;
  }

  std::vector<Pair> best_pairs(const Stretch& stretch) {
    const Key* const first = &at(0, stretch.begin[0]);
    const Key* const second = &at(1, stretch.begin[1]);
    const size_t height = stretch.size(0);
    const size_t width = stretch.size(1);
    best_.assign((height + 1) * (width + 1), 0);
    // The most that the two ends which start at i and j are worth.
    const auto best = [&](size_t i, size_t j) -> uint16_t& { return best_[i * (width + 1) + j]; };
    for (size_t i = height; i-- > 0;) {
      for (size_t j = width; j-- > 0;) {
        const int paired = best(i + 1, j + 1) + worth(first[i], second[j]);
        best(i, j) = static_cast<uint16_t>(std::max<int>(paired, std::max(best(i + 1, j), best(i, j + 1))));
      }
    }
    std::vector<Pair> pairs;
    for (uint32_t i = 0, j = 0; i < height && j < width;) {
      const int gain = worth(first[i], second[j]);
      if (gain > 0 && best(i, j) == best(i + 1, j + 1) + gain) {
        pairs.push_back({stretch.begin[0] + i++, stretch.begin[1] + j++});
      } else {
        ++(best(i + 1, j) >= best(i, j + 1) ? i : j);
      }
    }
    return pairs;
  }

  Both<std::vector<Key>> sides_;
  uint64_t side_;  // Of the largest square that is aligned at once.
  std::vector<Pair> pairs_;
  std::vector<uint16_t> best_;
};

}  // namespace

std::vector<Pair> align(const std::vector<Instruction>& base, const std::vector<Instruction>& target,
                        const std::vector<Pair>& cuts) {
  return Aligner(base, target).run(cuts);
}

}  // namespace ingle::assembly
