#include "assembly/disassembly.h"

#include <algorithm>
#include <numeric>

namespace ingle::assembly {
namespace {

Disassembly weigh(const lnt::Code& code, std::optional<size_t> counter) {
  Decoded decoded = decode(code);
  Disassembly result{.architecture = decoded.architecture, .instructions = std::move(decoded.instructions)};
  const ControlFlow& flow = result.flow = find_control_flow(result.instructions);
  result.block_weights.resize(flow.blocks.size());
  result.loop_self_weights.resize(flow.loops.size());
  for (size_t i = 0; i < code.instructions.size(); ++i) {
    const double weight = counter ? code.instructions[i].values[*counter] : 0;
    result.instruction_weights.push_back(weight);
    result.block_weights[flow.block_of[i]] += weight;
    if (flow.loop_of(i) != kNone) result.loop_self_weights[flow.loop_of(i)] += weight;
  }
  result.loop_weights = result.loop_self_weights;
  for (size_t loop = flow.loops.size(); loop-- > 0;) {
    if (flow.loops[loop].parent != kNone) result.loop_weights[flow.loops[loop].parent] += result.loop_weights[loop];
  }
  return result;
}

}  // namespace

Cost Disassembly::cost_at(double weight) const {
  return {weight * per_weight.share, per_weight.count ? std::optional(weight * *per_weight.count) : std::nullopt};
}

uint32_t Disassembly::hottest_loop() const {
  const auto hottest = std::max_element(loop_self_weights.begin(), loop_self_weights.end());
  if (hottest == loop_self_weights.end() || *hottest <= 0) return kNone;
  return static_cast<uint32_t>(hottest - loop_self_weights.begin());
}

Disassembly analyse(const lnt::Index& index, const lnt::Function& function, const lnt::Code& code,
                    std::string_view counter) {
  Disassembly result = weigh(code, lnt::find_counter(code, counter));
  result.name = function.name;
  result.counter = counter;
  result.unit = unit_of(counter);
  result.cost = cost_of(index, function, counter);
  result.per_weight = {lnt::instruction_share(index, function, counter, 1),
                       lnt::instruction_count(index, function, counter, 1)};
  return result;
}

Disassembly analyse_counts(std::string name, const lnt::Code& code, size_t counter, double total, std::string unit) {
  Disassembly result = weigh(code, counter);
  const double sum = std::accumulate(result.block_weights.begin(), result.block_weights.end(), 0.0);
  result.name = std::move(name);
  result.counter = code.counters[counter];
  result.unit = std::move(unit);
  result.cost = {total == 0 ? 0 : sum / total, sum};
  result.per_weight = {sum == 0 ? 0 : 1 / sum, 1};
  return result;
}

}  // namespace ingle::assembly
