#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "report/disassembly_parts.h"
#include "report/quantity.h"
#include "report/text.h"

namespace ingle {
namespace {

using assembly::Disassembly;
using assembly::Edge;
using assembly::kNone;

constexpr size_t kMostLanes = 8;
constexpr size_t kBarWidth = 6;
constexpr std::string_view kLoop = "36";

std::string title(const Disassembly& code, bool colour) {
  std::string text = styled(function_words(code.name), kBold, colour) + '\n';
  if (!code.counter.empty()) text += fmt::format("{}: {}; ", printable(code.counter), function_cost_words(code));
  text += format_count(code.instructions.size(), "instruction");
  if (code.architecture == assembly::Architecture::kUnknown)
    return text + (code.instructions.empty() ? "\n" : " of an unknown architecture, so with no control flow\n");
  return text + fmt::format(" of {}, {}, {}\n", name_of(code.architecture),
                            format_count(code.flow.blocks.size(), "block"),
                            format_count(code.flow.loops.size(), "loop"));
}

std::string_view value_heading(const Disassembly& code, const DisassemblyStyle& style) {
  return style.values == assembly::Values::kCount && code.per_weight.count ? "COUNT" : "SHARE";
}

std::string weight_words(const Disassembly& code, double weight, const DisassemblyStyle& style) {
  return cost_words(code.cost_at(weight), code.unit, style.values);
}

// `part` is from 0 to 1.
std::string bar(double part) {
  constexpr std::array<std::string_view, 9> kEighths = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
  const auto eighths = static_cast<size_t>(std::lround(std::clamp(part, 0.0, 1.0) * 8 * kBarWidth));
  std::string text;
  for (size_t i = 0; i < kBarWidth; ++i) text += kEighths[std::clamp(eighths, 8 * i, 8 * i + 8) - 8 * i];
  return text;
}

class ListingText {
 public:
  ListingText(const Disassembly& code, const DisassemblyStyle& style, const Remarks& remarks)
      : code_(code), style_(style), remarks_(remarks), gutter_(code.instructions, kMostLanes) {
    for (size_t i = 0; i < code.instructions.size(); ++i) {
      hottest_ = std::max(hottest_, code.instruction_weights[i]);
      address_width_ = std::max(address_width_, fmt::formatted_size("{:x}", code.instructions[i].address));
      value_width_ = std::max(value_width_, weight_words(code, code.instruction_weights[i], style).size());
    }
  }

  std::string text() {
    const size_t size = code_.instructions.size();
    std::vector<bool> marks = warm_instructions(code_);
    marks[0] = true;
    const std::vector<bool> shown = widened(marks, size <= kShortListing ? UINT64_MAX : style_.context);
    add_line(text_, styled(fmt::format("{:>{}} {:{}} {:>{}}", value_heading(code_, style_), value_width_, "", kBarWidth,
                                       "ADDRESS", address_width_),
                           kBold, style_.colour));
    size_t next = 0;
    for (size_t i = 0; i < size; ++i) {
      if (!shown[i]) continue;
      add_gap(next, i);
      add_loop_title(i);
      add_remarks(next, i);
      add_instruction(i);
      next = i + 1;
    }
    add_gap(next, size);
    return std::move(text_);
  }

 private:
  void add_aside(size_t before, std::string_view words) {
    add_line(text_, fmt::format("{:{}}{}{}", "", value_width_ + kBarWidth + address_width_ + 4, gutter_.before(before),
                                words));
  }

  void add_gap(size_t first, size_t end) {
    if (first == end) return;
    add_aside(end, styled("... " + format_count(end - first, "instruction"), kFaint, style_.colour));
  }

  void add_remarks(size_t first, size_t instruction) {
    const auto after = remarks_.upper_bound(instruction);
    if (after == remarks_.begin() || std::prev(after)->first < first) return;
    for (const std::string& line : std::prev(after)->second) add_aside(instruction, line);
  }

  // Several loops may start at one instruction.
  void add_loop_title(size_t instruction) {
    std::vector<uint32_t> starting;
    const std::vector<assembly::Loop>& loops = code_.flow.loops;
    for (uint32_t i = code_.flow.loop_of(instruction); i != kNone && loops[i].first == instruction; i = loops[i].parent)
      starting.push_back(i);
    for (; !starting.empty(); starting.pop_back()) {
      const uint32_t i = starting.back();
      std::string words = fmt::format("loop {}", i + 1);
      if (loops[i].parent != kNone) words += fmt::format(", in loop {}", loops[i].parent + 1);
      if (code_.loop_weights[i] != 0) words += ": " + weight_words(code_, code_.loop_weights[i], style_);
      add_aside(instruction, styled(words, kLoop, style_.colour));
    }
  }

  void add_instruction(size_t i) {
    const double weight = code_.instruction_weights[i];
    const double share = code_.cost_at(weight).share;
    const std::string heat = fmt::format("{:>{}} {}", weight_words(code_, weight, style_), value_width_,
                                         bar(hottest_ > 0 ? weight / hottest_ : 0));
    add_line(text_, fmt::format("{} {:>{}x}  {}{}", heated(heat, share, style_.colour), code_.instructions[i].address,
                                address_width_, gutter_.at(i),
                                heated(printable(code_.instructions[i].text), share, style_.colour)));
  }

  const Disassembly& code_;
  const DisassemblyStyle& style_;
  const Remarks& remarks_;
  Gutter gutter_;
  double hottest_ = 0;
  size_t address_width_ = std::string_view("ADDRESS").size();
  size_t value_width_ = std::string_view("SHARE").size();
  std::string text_;
};

std::string loops_text(const Disassembly& code, const DisassemblyStyle& style) {
  constexpr size_t kDeepestIndent = 16;
  Table rows = {{std::string(value_heading(code, style)), "SELF", "INSTRUCTIONS", "ADDRESSES", "HEADER", "LOOP"}};
  for (size_t i = 0; i < code.flow.loops.size(); ++i) {
    const assembly::Loop& loop = code.flow.loops[i];
    rows.push_back({weight_words(code, code.loop_weights[i], style),
                    weight_words(code, code.loop_self_weights[i], style), std::to_string(loop.length),
                    extent_words(code, loop.first, loop.last), fmt::format("B{}", loop.header + 1),
                    fmt::format("{:{}}loop {}{}", "", 2 * std::min<size_t>(loop.depth - 1, kDeepestIndent), i + 1,
                                loop.is_irreducible ? ", with several entries" : "")});
  }
  return rows.size() == 1 ? "" : '\n' + table_text(rows, style.colour);
}

std::string edge_words(const Disassembly& code, const Edge& edge) {
  const std::string label = printable(code.instructions[code.flow.blocks[edge.from].last()].label);
  if (edge.to != kNone) {
    return fmt::format("B{}{}{}", edge.to + 1, edge.kind == Edge::Kind::kIndirect ? "?" : "",
                       edge.is_back ? " (back)" : "");
  }
  if (edge.kind == Edge::Kind::kTailCall) return label.empty() ? "tail call" : "tail call of " + label;
  return edge.kind == Edge::Kind::kOutside ? "out to " + label : std::string(name_of(edge.kind));
}

std::string blocks_text(const Disassembly& code, const DisassemblyStyle& style) {
  Table rows = {{std::string(value_heading(code, style)), "BLOCK", "INSTRUCTIONS", "ADDRESSES", "LOOP", "LEADS TO"}};
  auto edge = code.flow.edges.begin();
  for (size_t i = 0; i < code.flow.blocks.size(); ++i) {
    const assembly::Block& block = code.flow.blocks[i];
    std::vector<std::string> edges;
    for (; edge != code.flow.edges.end() && edge->from == i; ++edge) edges.push_back(edge_words(code, *edge));
    if (edges.empty()) edges.emplace_back(block.is_padding ? "(padding)" : "nowhere");
    rows.push_back({weight_words(code, code.block_weights[i], style), fmt::format("B{}", i + 1),
                    std::to_string(block.length), extent_words(code, block.first, block.last()),
                    block.loop == kNone ? "" : std::to_string(block.loop + 1),
                    heated(join(edges, ", "), code.cost_at(code.block_weights[i]).share, style.colour)});
  }
  return rows.size() == 1 ? "" : '\n' + table_text(rows, style.colour);
}

}  // namespace

std::string disassembly_text(const Disassembly& code, const DisassemblyStyle& style, const Remarks& remarks) {
  return title(code, style.colour) + (code.instructions.empty() ? "" : ListingText(code, style, remarks).text());
}

std::string control_flow_text(const Disassembly& code, const DisassemblyStyle& style) {
  return title(code, style.colour) + loops_text(code, style) + blocks_text(code, style);
}

}  // namespace ingle
