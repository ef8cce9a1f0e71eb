#include "formats/folded_write.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>

#include "base/text.h"
#include "formats/folded_remark.h"
#include "formats/formats.h"
#include "formats/merged_stacks.h"

namespace ingle {
namespace {

std::string folded_name(std::string_view name) {
  std::string text = printable(trim(name));
  std::replace(text.begin(), text.end(), ';', ':');
  return text.empty() ? "[unknown]" : text;
}

// Readers skip a line that starts or ends like a comment or a message, so the sign of that is escaped.
std::string as_first_frame(std::string_view name) {
  if (!is_folded_remark(name)) return std::string(name);
  const auto escaped = [](std::string text, size_t at) {
    return text.replace(at, 1, fmt::format("\\x{:02x}", text[at] + 0));
  };
  std::string start_escaped = escaped(std::string(name), 0);
  if (!is_folded_remark(start_escaped)) return start_escaped;
  const std::string end_escaped = escaped(std::string(name), name.size() - 1);
  return is_folded_remark(end_escaped) ? escaped(end_escaped, 0) : end_escaped;
}

// Whether its start would be taken for a banner, or for lines of two counts because their names end in numbers.
bool is_ambiguous(std::string_view folded) {
  constexpr size_t kEnoughBytes = size_t{64} << 10;
  const Result<Profile> read = read_profile(folded.substr(0, folded.find('\n', kEnoughBytes)), Limits());
  return read ? read->columns.size() != 1 || !read->warnings.empty() : read.error().fault != Fault::kTooLarge;
}

void append_count(std::string& out, int64_t count) {
  std::array<char, 24> digits;
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), count).ptr);
}

// The shortest text that reads back exactly, with no exponent, which other tools do not take.
void append_count(std::string& out, double count) {
  std::array<char, 400> digits;
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), count, std::chars_format::fixed).ptr);
}

// Below its parent a node has two places: its own line, under "name", and the lines of its callees, under "name;".
// Others may sort between the two, as "name.func1" does.
struct Place {
  NodeId node{};
  bool callees = false;
};

class Folder {
 public:
  explicit Folder(const CallTree& tree) : tree_(tree), first_place_(tree.size().nodes + 1) {}

  template <class V>
  std::string fold(const std::vector<V>& self) && {
    std::string out;
    std::string callers;
    const auto append_name = [&](std::string& text, NodeId node) {
      callers.empty() ? text += as_first_frame(name(node)) : text += name(node);
    };
    const auto add_line = [&](NodeId node) {
      append_name(out += callers, node);
      out += ' ';
      append_count(out, self[at(node)]);
      out += '\n';
    };
    out.reserve(list_places(self));
    if (self[at(kRoot)] != 0) add_line(kRoot);

    std::vector<uint32_t> next_place = first_place_;
    for (NodeId caller = kRoot;;) {
      if (next_place[at(caller)] == first_place_[at(caller) + 1]) {
        if (caller == kRoot) return out;
        callers.resize(callers.rfind(';', callers.size() - 2) + 1);
        caller = tree_.node(caller).parent;
      } else if (const Place place = places_[next_place[at(caller)]++]; place.callees) {
        append_name(callers, place.node);
        callers += ';';
        caller = place.node;
      } else {
        add_line(place.node);
      }
    }
  }

 private:
  std::string_view name(NodeId node) const { return tree_.text(tree_.frame_of(node).name); }

  // Returns about how many bytes the lines take.
  template <class V>
  size_t list_places(const std::vector<V>& self) {
    constexpr size_t kCountBytes = 22;
    std::vector<size_t> lines_below(self.size());
    size_t bytes = 0;
    for (auto id = static_cast<uint32_t>(self.size() - 1); id > 0; --id) {
      const NodeId node{id};
      if (self[id] != 0) places_.push_back({node, false});
      if (lines_below[id] != 0) places_.push_back({node, true});
      const size_t lines = lines_below[id] + (self[id] != 0 ? 1 : 0);
      lines_below[at(tree_.node(node).parent)] += lines;
      bytes += lines * (name(node).size() + 1);
    }
    std::sort(places_.begin(), places_.end(), [this](Place a, Place b) { return comes_before(a, b); });
    for (const Place place : places_) ++first_place_[at(tree_.node(place.node).parent) + 1];
    std::partial_sum(first_place_.begin(), first_place_.end(), first_place_.begin());
    return bytes + (lines_below[0] + 1) * kCountBytes;
  }

  bool comes_before(Place a, Place b) const {
    const NodeId a_parent = tree_.node(a.node).parent;
    const NodeId b_parent = tree_.node(b.node).parent;
    if (a_parent != b_parent) return a_parent < b_parent;
    const std::string_view a_name = name(a.node);
    const std::string_view b_name = name(b.node);
    const size_t shared = std::min(a_name.size(), b_name.size());
    if (const int order = a_name.compare(0, shared, b_name, 0, shared)) return order < 0;
    const auto next_byte = [shared](std::string_view text, Place place) -> int {
      if (shared < text.size()) return static_cast<unsigned char>(text[shared]);
      return place.callees ? ';' : -1;
    };
    return next_byte(a_name, a) < next_byte(b_name, b);
  }

  const CallTree& tree_;
  std::vector<Place> places_;          // By parent, and then in the order of the output.
  std::vector<uint32_t> first_place_;  // By parent. The next entry is where its places end.
};

}  // namespace

std::string write_folded(const Profile& profile, const Column& column) {
  const MergedStacks stacks(profile, [&](FrameId frame, TreeBuilder& target) {
    return Frame{.name = target.intern(folded_name(profile.tree.function_name(frame)))};
  });
  std::string folded = std::visit(
      [&](const auto& values) { return Folder(stacks.tree).fold(stacks.self_values(values)); }, column.values);
  if (!folded.empty() && !folded.starts_with(' ') && is_ambiguous(folded)) folded.insert(0, " 0\n");
  return folded;
}

}  // namespace ingle
