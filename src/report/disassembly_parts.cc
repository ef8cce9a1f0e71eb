#include "report/disassembly_parts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "report/quantity.h"
#include "report/text.h"
#include "symbols/demangle.h"

namespace ingle {

using assembly::kNone;

Gutter::Gutter(const std::vector<assembly::Instruction>& instructions, size_t most_lanes)
    : instructions_(instructions) {
  std::map<uint32_t, Arrow> by_target;
  for (uint32_t i = 0; i < instructions.size(); ++i) {
    const uint32_t target = instructions[i].target;
    if (target == kNone) continue;
    Arrow& arrow = by_target.try_emplace(target, Arrow{std::min(i, target), target, target}).first->second;
    arrow.last = std::max(arrow.last, i);
  }
  std::vector<Arrow> arrows;
  arrows.reserve(by_target.size());
  for (const auto& [target, arrow] : by_target) arrows.push_back(arrow);
  std::stable_sort(arrows.begin(), arrows.end(),
                   [](const Arrow& a, const Arrow& b) { return a.last - a.first < b.last - b.first; });
  for (const Arrow& arrow : arrows) {
    size_t lane = 0;
    while (lane < lanes_.size() && reaching(lanes_[lane], arrow.first, arrow.last) != nullptr) ++lane;
    if (lane == most_lanes) continue;
    if (lane == lanes_.size()) lanes_.emplace_back();
    lanes_[lane].emplace(arrow.last, arrow);
  }
}

const Gutter::Arrow* Gutter::reaching(const Lane& lane, size_t first, size_t last) {
  const auto found = lane.lower_bound(static_cast<uint32_t>(first));
  return found != lane.end() && found->second.first <= last ? &found->second : nullptr;
}

std::string Gutter::at(size_t instruction) const {
  if (lanes_.empty()) return "";
  std::string text;
  bool is_joined = false;
  bool is_target = false;
  for (size_t lane = lanes_.size(); lane-- > 0;) {
    const Arrow* const arrow = reaching(lanes_[lane], instruction, instruction);
    if (arrow == nullptr) {
      text += is_joined ? "─" : " ";
    } else if (arrow->target != instruction && arrow->target != instructions_[instruction].target) {
      text += "│";
    } else {
      const bool is_first = arrow->first == instruction;
      const bool is_last = arrow->last == instruction;
      text += is_first && is_last ? "─" : is_first ? "╭" : is_last ? "╰" : "├";
      is_joined = true;
      is_target |= arrow->target == instruction;
    }
  }
  return text + (is_target ? "> " : is_joined ? "─ " : "  ");
}

std::string Gutter::before(size_t instruction) const {
  if (lanes_.empty()) return "";
  std::string text;
  for (size_t lane = lanes_.size(); lane-- > 0;) {
    const Arrow* const arrow = reaching(lanes_[lane], instruction, instruction);
    text += arrow != nullptr && arrow->first < instruction ? "│" : " ";
  }
  return text + "  ";
}

std::string count_words(double count, std::string_view unit) {
  if (std::abs(count) >= 1e15) return fmt::format("{:.3g}", count);
  const bool is_whole = std::abs(count) >= 10 || std::abs(count - std::round(count)) < 1e-4 * std::abs(count);
  return format_quantity(is_whole ? std::round(count) : count, unit);
}

std::string cost_words(const assembly::Cost& cost, std::string_view unit, assembly::Values values) {
  if (cost.share == 0 && cost.count.value_or(0) == 0) return "";
  if (values == assembly::Values::kCount && cost.count) return count_words(*cost.count, unit);
  if (std::abs(cost.share) >= 1000) return fmt::format("{:.2g}%", 100 * cost.share);
  return cost.share > 0 && cost.share < 0.0005 ? "<0.1%" : format_share(cost.share, 1.0);
}

std::string delta_words(double delta, std::string_view unit, assembly::Values values) {
  if (delta == 0) return "0";
  if (values == assembly::Values::kShare) return fmt::format("{:+.1f} pt", 100 * delta);
  return (delta > 0 ? "+" : "") + count_words(delta, unit);
}

std::string function_cost_words(const assembly::Disassembly& code) {
  const std::string share = format_share(code.cost.share, 1.0) + " of the profile";
  return code.cost.count ? count_words(*code.cost.count, code.unit) + ", " + share : share;
}

std::string extent_words(const assembly::Disassembly& code, uint32_t first, uint32_t last) {
  const std::string start = fmt::format("{:x}", code.instructions[first].address);
  return first == last ? start : fmt::format("{}-{:x}", start, code.instructions[last].address);
}

std::string function_words(std::string_view name) { return name.empty() ? "(no name)" : printable(display_name(name)); }

std::string heated(std::string_view text, double share, bool colour) {
  return styled(text, share >= 0.1 ? "1;31" : "33", colour && share >= 0.01);
}

std::vector<bool> warm_instructions(const assembly::Disassembly& code) {
  constexpr double kHotLoop = 0.05;
  std::vector<bool> marks(code.instructions.size());
  for (size_t i = 0; i < marks.size(); ++i) {
    const uint32_t loop = code.flow.loop_of(i);
    marks[i] = code.instruction_weights[i] != 0 || (loop != kNone && code.flow.loops[loop].length <= kShortListing &&
                                                    code.cost_at(code.loop_self_weights[loop]).share >= kHotLoop);
  }
  return marks;
}

std::vector<bool> widened(const std::vector<bool>& marks, uint64_t context) {
  constexpr size_t kShortGap = 2;
  const size_t size = marks.size();
  const size_t reach = std::min<uint64_t>(context, size);
  std::vector<bool> shown(size, context == UINT64_MAX);
  size_t next = 0;
  for (size_t i = 0; i < size; ++i) {
    if (!marks[i]) continue;
    if (i > next + reach + kShortGap) next = i - reach;
    const size_t end = i + reach + 1 + kShortGap >= size ? size : i + reach + 1;
    for (; next < end; ++next) shown[next] = true;
  }
  return shown;
}

void add_line(std::string& text, std::string_view line) {
  text.append(line.substr(0, line.find_last_not_of(' ') + 1)) += '\n';
}

}  // namespace ingle
