#include "formats/julia_tree.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "formats/julia_tree_line.h"
#include "formats/line_scanner.h"
#include "formats/lines.h"
#include "profile/profile_builder.h"

namespace ingle {
namespace {

using julia::kEllipsis;

constexpr size_t kNowhere = std::string_view::npos;
constexpr size_t kLongestBanner = size_t{64} << 10;

bool is_header(std::string_view line) { return LineScanner(line).take("Overhead ╎"); }

// Julia cuts the front off a path, more so at each depth: "…p/shop.jl", "@Base/…ding.jl", or in old versions "...l".
// Each is given the longest spelling in the file, unless it could be the end of two paths.
class Paths {
 public:
  // The result lasts as long as this does.
  const std::string* add(std::string_view path) { return &spellings_.try_emplace(key_of(path), path).first->second; }

  void complete() {
    for (auto cut = spellings_.begin(); cut != spellings_.end(); ++cut) {
      auto longest = cut;
      auto next = std::next(cut);
      while (next != spellings_.end() && next->first.starts_with(longest->first)) longest = next++;
      if (next == spellings_.end() || !next->first.starts_with(cut->first)) cut->second = longest->second;
    }
  }

 private:
  // The package, then the rest backwards. The key of a cut path is a prefix of those that it may stand for.
  static std::string key_of(std::string_view path) {
    const size_t slash = path.starts_with('@') ? path.find_first_of("/\\") : kNowhere;
    const std::string_view package = path.substr(0, slash + 1);
    path.remove_prefix(package.size());
    const size_t mark = path.starts_with(kEllipsis) ? kEllipsis.size() : path.starts_with("...") ? 3 : 0;
    return std::string(package) + '\n' + std::string(path.rbegin(), path.rend() - mark) + (mark == 0 ? "\n" : "");
  }

  std::map<std::string, std::string> spellings_;
};

class TreeReader {
 public:
  explicit TreeReader(const Limits& limits) : limits_(limits) { builder_.samples().add_column({"samples", "count"}); }

  Result<Profile> read(Input& input) && {
    LineReader lines(input);
    while (const auto line = lines.next()) {
      if (!(line->find('\x1b') == kNowhere ? read_line(*line) : read_line(julia::without_escapes(*line)))) lines.skip();
      if (std::max<uint64_t>(frames_, nodes_.size()) > limits_.max_profile_frames) return too_many_frames(limits_);
    }
    INGLE_TRY(lines.finish(builder_.samples()));
    if (nodes_.empty()) return lines.broken("the tree has no rows; profile for longer, and print it again");
    if (needs_total_) warn("the line \"Total snapshots\" is missing, so the tree may be cut off; print it again");
    close_tree();
    if (frames_ > limits_.max_profile_frames) return too_many_frames(limits_);
    add_samples();
    return std::move(builder_).finish();
  }

 private:
  struct TreeNode {
    size_t parent = kNowhere;
    int64_t self = 0;  // Its count, less those of the children so far.
    Frame frame;
    const std::string* file = nullptr;  // Null for the samples of a tree that have no stack.
    LabelSetId labels{};
  };

  struct OpenNode {
    uint64_t indent = 0;
    size_t index = 0;
  };

  void warn(const char* warning) { builder_.samples().warn(warning); }

  bool read_line(std::string_view line) {
    if (const auto node = julia::parse_node(line)) {
      add_node(*node);
    } else if (is_header(line)) {
      close_tree();
      thread_ = task_ = "";
      needs_total_ = line.find("Line;") == kNowhere;  // Of the versions that print ";", some have no total.
    } else if (line.find_first_not_of("= \t") != kNowhere) {
      return read_summary(LineScanner(line));
    }
    return true;
  }

  // "Thread 1 (default) Task 0x7f.. Total snapshots: 44. Utilization: 100%", or some of those parts. The total comes
  // before the tree of a group, and after any other.
  bool read_summary(LineScanner line) {
    bool is_group = false;
    while (read_group(line)) is_group = true;
    if (is_group) {
      close_tree();
      labels_ = builder_.samples().intern({{"thread", thread_}, {"task", task_}});
    }
    const auto total = line.take("Total snapshots:") ? line.integer() : std::nullopt;
    if (!total) return is_group;
    total_ = *total;
    needs_total_ = false;
    if (!is_group) close_tree();
    return true;
  }

  bool read_group(LineScanner& line) {
    LineScanner ahead = line;
    const std::string_view kind = ahead.word();
    const std::string_view id = ahead.word();
    if (id.size() > std::string_view("0x0123456789abcdef").size()) return false;
    if (kind == "Thread" && parse_integer(id)) {
      thread_ = id;
      if (ahead.take("(")) ahead = LineScanner(ahead.rest().substr(ahead.rest().find(')') + 1));
    } else if (kind == "Task" && id.starts_with("0x")) {
      task_ = id;
    } else {
      return false;
    }
    line = ahead;
    return true;
  }

  void add_node(const julia::NodeLine& line) {
    close_nodes(line.indent);
    TreeNode node{.self = line.count, .file = paths_.add(line.file), .labels = labels_};
    node.frame = {.name = builder_.tree().intern(line.function), .offset = line.address, .line = line.line};
    if (line.function.ends_with(kEllipsis) || line.function.ends_with("...")) {
      warn("some names are cut short; print to IOContext(io, :displaysize => (24, 1000)) to keep them whole");
    }
    if (open_.empty()) {
      in_roots_ += line.count;
    } else {
      node.parent = open_.back().index;
      int64_t& left = nodes_[node.parent].self;
      if (line.count > left)
        warn("some calls count more than their caller, so totals are too high; print with recur=:off");
      left -= std::min(left, line.count);
    }
    open_.push_back({line.indent, nodes_.size()});
    nodes_.push_back(node);
  }

  void close_nodes(uint64_t indent) {
    for (; !open_.empty() && open_.back().indent >= indent; open_.pop_back()) {
      if (nodes_[open_.back().index].self != 0) frames_ += open_.size();
    }
  }

  // Snapshots that the tree does not show, such as those with only C frames, still count.
  void close_tree() {
    close_nodes(0);
    if (total_ > in_roots_) nodes_.push_back({.self = static_cast<int64_t>(total_ - in_roots_), .labels = labels_});
    total_ = 0;
    in_roots_ = 0;
    labels_ = kNoLabels;
  }

  void add_samples() {
    paths_.complete();
    TreeBuilder& tree = builder_.tree();
    std::vector<NodeId> ids;
    for (TreeNode& node : nodes_) {
      NodeId id = node.parent == kNowhere ? kRoot : ids[node.parent];
      if (node.file != nullptr) {
        node.frame.file = tree.intern(*node.file);
        id = tree.child(id, tree.intern(node.frame));
      }
      ids.push_back(id);
      if (node.self != 0) builder_.samples().add(builder_.samples().row({id, node.labels}), 0, node.self);
    }
  }

  const Limits& limits_;
  ProfileBuilder builder_;
  Paths paths_;
  std::vector<TreeNode> nodes_;
  std::vector<OpenNode> open_;  // From a root to the last node.
  uint64_t frames_ = 0;
  std::string thread_;
  std::string task_;
  LabelSetId labels_{};
  int64_t total_ = 0;
  Int128 in_roots_ = 0;
  bool needs_total_ = false;
};

}  // namespace

bool looks_like_julia_tree(std::string_view start) {
  for (start = start.substr(0, kLongestBanner); !start.empty();) {
    const std::string_view raw = start.substr(0, start.find('\n'));
    start.remove_prefix(std::min(raw.size() + 1, start.size()));
    const bool has_bar = raw.find(julia::kBar) != kNowhere;
    if (!has_bar && raw.find(".jl:") == kNowhere) continue;
    const std::string line = julia::without_escapes(raw.substr(0, raw.find_last_not_of(" \t\r") + 1));
    if (is_header(line)) return true;
    // Without bars, "; " tells it from folded stacks.
    const auto node = julia::parse_node(line);
    if (node && (has_bar || (node->file.ends_with(".jl") && line.find("; ") != kNowhere))) return true;
  }
  return false;
}

Result<Profile> read_julia_tree(Input& input, const Limits& limits) { return TreeReader(limits).read(input); }

}  // namespace ingle
