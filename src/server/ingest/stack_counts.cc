#include "server/ingest/stack_counts.h"

#include <fmt/core.h>

#include "base/cursor.h"
#include "base/text.h"
#include "formats/lines.h"
#include "profile/profile_builder.h"

namespace ingle {
namespace {

struct Spelt {
  std::string_view function;
  std::string_view place;  // A file, which may end in ":LINE".
};

// rbspy writes "name - a.rb:3", and py-spy "name (a.py:3)" or, in Pyroscope's old agent, "a.py:3 - name".
Spelt take_apart(std::string_view text, std::string_view spy_name) {
  if (!spells_places(spy_name)) return {text};
  if (const size_t dash = text.find(" - "); dash != std::string_view::npos) {
    const std::string_view left = text.substr(0, dash);
    const std::string_view right = text.substr(dash + 3);
    const bool place_first = spy_name == "pyspy" || left.find(".rb:") != std::string_view::npos;
    return place_first ? Spelt{right, left} : Spelt{left, right == "(unknown)" ? "" : right};
  }
  const size_t open = text.find(" (");
  if (spy_name != "pyspy" || open == std::string_view::npos || !text.ends_with(')')) return {text};
  return {text.substr(0, open), text.substr(open + 2, text.size() - open - 3)};
}

class CountReader {
 public:
  CountReader(std::string_view spy_name, const Limits& limits) : spy_name_(spy_name), limits_(limits) {
    out_.samples().add_column({"samples", "count"});
  }

  Status read_text(std::string_view text, bool has_counts) {
    for (uint64_t number = 1; !text.empty(); ++number) {
      const std::string_view line = trim(take_line(text));
      if (line.empty()) continue;
      const size_t space = has_counts ? line.find_last_of(" \t") : line.size();
      const std::optional<int64_t> count = has_counts ? parse_integer(line.substr(space + 1)) : 1;
      if (!count) return fail(Fault::kBadInput, fmt::format("line {} does not end in a count", number));
      INGLE_TRY(add(kRoot, space == std::string_view::npos ? "" : trim(line.substr(0, space)), *count));
    }
    return {};
  }

  // Each node is its text, its count and the number of its children, which follow it.
  Status read_nodes(std::string_view bytes, bool is_trie) {
    struct Level {
      size_t children_left;
      size_t text_size;
      NodeId node;
    };
    std::vector<Level> open = {{1, 0, kRoot}};
    std::string stack;
    Cursor in(bytes);
    while (!open.empty()) {
      const Level parent = open.back();
      if (--open.back().children_left == 0) open.pop_back();
      const std::string_view text = in.sized_bytes();
      const auto count = static_cast<int64_t>(in.varint_below(INT64_MAX));
      const size_t children = in.count();
      if (in.failed()) return fail(Fault::kBadInput, "a node is cut off or damaged");
      stack.resize(parent.text_size);
      if (is_trie) stack += text;
      const NodeId node = is_trie || text.empty() ? parent.node : child(parent.node, text);
      if (count > 0 || !is_trie) INGLE_TRY(add(node, stack, count));
      if (children > 0) open.push_back({children, stack.size(), node});
    }
    return in.at_end() ? Status() : fail(Fault::kBadInput, "more follows the last node");
  }

  Profile finish() && { return std::move(out_).finish(); }

 private:
  NodeId child(NodeId parent, std::string_view text) {
    ++frames_;
    const auto [function, place] = take_apart(text, spy_name_);
    const size_t colon = place.rfind(':');
    const std::optional<int64_t> line =
        colon == std::string_view::npos ? std::nullopt : parse_integer(place.substr(colon + 1));
    TreeBuilder& tree = out_.tree();
    const Frame frame{.name = tree.intern(function),
                      .file = tree.intern(line ? place.substr(0, colon) : place),
                      .line = std::max<int64_t>(0, line.value_or(0))};
    return tree.child(parent, tree.intern(frame));
  }

  // A small trie can spell one long text many times over.
  Status add(NodeId node, std::string_view frames, int64_t count) {
    text_bytes_ += frames.size();
    if (text_bytes_ > limits_.max_profile_bytes) {
      return over_limit("the text of the stacks", limits_.max_profile_bytes, "max_profile_bytes");
    }
    for (size_t at = 0; !frames.empty() && at <= frames.size() && frames_ <= limits_.max_profile_frames;) {
      const size_t end = std::min(frames.find(';', at), frames.size());
      node = child(node, frames.substr(at, end - at));
      at = end + 1;
    }
    if (frames_ > limits_.max_profile_frames) return too_many_frames(limits_);
    if (count != 0) out_.samples().add(out_.samples().row({node}), 0, count);
    return {};
  }

  std::string_view spy_name_;
  const Limits& limits_;
  ProfileBuilder out_;
  uint64_t frames_ = 0;
  uint64_t text_bytes_ = 0;
};

}  // namespace

bool spells_places(std::string_view spy_name) { return spy_name == "rbspy" || spy_name == "pyspy"; }

Result<Profile> read_stack_counts(std::string_view content, CountForm form, std::string_view spy_name,
                                  const Limits& limits) {
  CountReader reader(spy_name, limits);
  if (form == CountForm::kTrie || form == CountForm::kTree) {
    INGLE_TRY(reader.read_nodes(content, form == CountForm::kTrie));
  } else {
    INGLE_TRY(reader.read_text(content, form == CountForm::kFolded));
  }
  return std::move(reader).finish();
}

}  // namespace ingle
