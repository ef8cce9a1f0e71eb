#include "formats/folded.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <memory>
#include <variant>

#include "base/text.h"
#include "base/text_stream.h"
#include "formats/folded_remark.h"
#include "formats/lines.h"
#include "profile/tree_builder.h"

namespace ingle {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr size_t kSniffedBytes = size_t{64} << 10;
// After this many lines that all end in two numbers, it is no coincidence.
constexpr uint64_t kLinesToSettle = 50'000;
constexpr uint64_t kLinesToSuspect = 10;
// So that no sum of counts is infinite.
constexpr double kLargestCount = 1e100;

using Count = std::variant<int64_t, double>;

struct Counted {
  std::string_view stack;
  Count count;
};

std::optional<Count> parse_count(std::string_view text) {
  const char* const end = text.data() + text.size();
  int64_t whole = 0;
  if (const auto got = std::from_chars(text.data(), end, whole); got.ptr == end && got.ec == std::errc()) return whole;
  double number = 0;
  const auto got = std::from_chars(text.data(), end, number);
  if (got.ptr != end || got.ec != std::errc() || !(std::abs(number) <= kLargestCount)) return {};
  if (number == std::trunc(number) && std::abs(number) < 0x1p53) return static_cast<int64_t>(number);
  return number;
}

// Splits off the last word, if it is a number and follows a blank. The stack keeps its leading blanks.
std::optional<Counted> split_count(std::string_view line) {
  size_t at = line.size();
  while (at > 0 && !is_blank(line[at - 1])) --at;
  if (at == 0) return {};
  const auto count = parse_count(line.substr(at));
  if (!count) return {};
  while (at > 1 && is_blank(line[at - 2])) --at;
  return Counted{line.substr(0, at - 1), *count};
}

bool has_callers(std::string_view stack) { return stack.find(';') != kNowhere; }

std::optional<Counted> parse_line(std::string_view line) {
  const std::optional<Counted> counted = split_count(line);
  if (!counted || is_folded_remark(trim(counted->stack))) return {};
  return counted;
}

bool reads_as_prose(std::string_view text) {
  if (text.ends_with(']') || text.find_first_of("(<") != kNowhere || text.find("::") != kNowhere) return false;
  if (text.find(": ") != kNowhere) return true;
  const std::vector<std::string_view> words = split(text, ' ');
  return std::count_if(words.begin(), words.end(), [](auto word) { return !word.empty() && is_letter(word[0]); }) >= 3;
}

// How many lines come before the first stack. A line of a banner may end in a number, as in "Profile of build 42".
// It is told from a stack of one frame by its wording, and by there being deeper stacks but none that start with it.
uint64_t banner_lines(std::string_view start) {
  constexpr int kMaxLookalikes = 20;
  start = start.substr(0, kSniffedBytes);
  uint64_t lines = 0;
  int lookalikes = 0;
  for (std::string_view rest = start; !rest.empty(); ++lines) {
    const std::optional<Counted> counted = parse_line(take_line(rest));
    if (!counted) continue;
    std::string_view name = trim(counted->stack);
    if (has_callers(name) || !reads_as_prose(name) || !has_callers(rest) || ++lookalikes > kMaxLookalikes) return lines;
    if (const auto first = split_count(name)) name = first->stack;
    if (rest.starts_with(name) || rest.find('\n' + std::string(name)) != kNowhere) return lines;
  }
  return lines == 0 ? 0 : lines - 1;  // The last may be the front of a long stack.
}

// The profile, as it is if each line has so many counts.
class Tally {
 public:
  explicit Tally(std::initializer_list<const char*> types) {
    for (const char* const type : types) samples_.add_column({type, "count"});
  }

  void add(std::string_view stack, std::initializer_list<Count> counts) {
    const size_t row = samples_.row({node_of(trim(stack)), kNoLabels});
    if (row == rows_) {
      ++rows_;
      frames_ += path_.size();
    }
    size_t column = 0;
    for (const Count& count : counts) std::visit([&](auto value) { samples_.add(row, column++, value); }, count);
  }

  // Of the distinct stacks.
  uint64_t frames() const { return frames_; }

  Result<Profile> finish(LineReader& lines) && {
    INGLE_TRY(lines.finish(samples_));
    if (rows_ == 0) return lines.broken("no line so far is a stack and a count, such as \"main;parse 12\"");
    return std::move(samples_).finish(tree_.snapshot());
  }

 private:
  struct Level {
    size_t end;  // Of its name in last_.
    NodeId node;
  };

  // Files are mostly sorted, so it starts from where the stack parts from the one before.
  NodeId node_of(std::string_view stack) {
    const size_t same = std::mismatch(stack.begin(), stack.end(), last_.begin(), last_.end()).first - stack.begin();
    while (!path_.empty() && path_.back().end >= same) path_.pop_back();
    last_ = stack;
    NodeId node = path_.empty() ? kRoot : path_.back().node;
    for (size_t at = path_.empty() ? 0 : path_.back().end + 1; !stack.empty() && at <= stack.size();) {
      const size_t end = std::min(stack.find(';', at), stack.size());
      node = tree_.child(node, frame_of(stack.substr(at, end - at)));
      path_.push_back({end, node});
      at = end + 1;
    }
    return node;
  }

  FrameId frame_of(std::string_view text) {
    const StringId name = tree_.intern(text);
    if (at(name) == frame_by_name_.size()) frame_by_name_.push_back(tree_.intern(Frame{.name = name}));
    return frame_by_name_[at(name)];
  }

  TreeBuilder tree_;
  SampleBuilder samples_;
  std::vector<FrameId> frame_by_name_{FrameId{}};
  std::string last_;
  std::vector<Level> path_;
  size_t rows_ = 0;
  uint64_t frames_ = 0;
};

// "worker 12 5" has two counts only if every line has. Both readings are kept until one is ruled out.
class Readings {
 public:
  // False if the line does not fit the file.
  bool add(const Counted& last, bool unfinished) {
    const std::optional<Counted> first = two_ ? split_count(last.stack) : std::nullopt;
    if (two_ && !first && (!one_ || is_stray(last.stack, unfinished))) return false;
    if (!first) two_.reset();
    if (one_) one_->add(last.stack, {last.count});
    if (two_) two_->add(first->stack, {first->count, last.count});
    if (++lines_ == kLinesToSettle && two_) one_.reset();
    return true;
  }

  Tally& best() { return two_ ? *two_ : *one_; }

 private:
  // A message among lines of two counts, or the last of many such lines if it is cut off, rules nothing out.
  bool is_stray(std::string_view stack, bool unfinished) const {
    return (lines_ > 1 && !has_callers(stack) && reads_as_prose(stack)) || (unfinished && lines_ >= kLinesToSuspect);
  }

  std::unique_ptr<Tally> one_ = std::make_unique<Tally>(std::initializer_list<const char*>{"samples"});
  std::unique_ptr<Tally> two_ = std::make_unique<Tally>(std::initializer_list<const char*>{"before", "after"});
  uint64_t lines_ = 0;
};

bool has_name(std::string_view stack) {
  return std::any_of(stack.begin(), stack.end(), [](char c) { return is_letter(c) || (c & 0x80) != 0; });
}

}  // namespace

bool looks_like_folded(std::string_view start) {
  const bool is_ours = start.starts_with(" 0\n");  // Our writer starts so where its text could be taken for another.
  size_t deep = 0;                                 // Stacks of several frames.
  size_t shallow = 0;                              // Of one frame, which much other text has too.
  size_t others = 0;
  size_t banner = 0;
  for (std::string_view rest = start; !rest.empty() && start.size() - rest.size() < kSniffedBytes;) {
    const std::string_view line = take_line(rest);
    const std::optional<Counted> counted = parse_line(line);
    const bool cut_short = rest.empty() && start.size() >= kSniffedBytes && line.size() != start.size();
    if ((counted || (cut_short && !line.starts_with('{') && !looks_binary(line))) && has_callers(line)) {
      ++deep;
    } else if (counted && (is_ours || has_name(counted->stack) || counted->stack.empty())) {
      ++shallow;
    } else if (!line.empty() && !line.starts_with('#') && !cut_short) {
      ++(deep + shallow == 0 ? banner : others);
    }
  }
  if (start.substr(0, kSniffedBytes).find('\0') != kNowhere) return deep != 0 && others + banner == 0;
  if (deep != 0) return others <= 5 * (deep + shallow) + 5 && banner <= 50 * deep;
  return shallow != 0 && 2 * others <= shallow && banner <= 2 * shallow;
}

Result<Profile> read_folded(Input& input, const Limits& limits) {
  const uint64_t banner = banner_lines(input.start());
  LineReader lines(input);
  Readings readings;
  while (const std::optional<std::string_view> line = lines.next()) {
    if (line->empty()) continue;
    const std::optional<Counted> counted = lines.number() > banner ? parse_line(*line) : std::nullopt;
    if (!counted || !readings.add(*counted, lines.unfinished())) lines.skip();
    if (readings.best().frames() > limits.max_profile_frames) {
      return too_many_frames(limits);
    }
  }
  return std::move(readings.best()).finish(lines);
}

}  // namespace ingle
