#include "compare/changes/hourly_stacks.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "analysis/framework.h"
#include "base/hash.h"
#include "compare/family.h"

namespace ingle::changes {
namespace {

// A tree of no more nodes is cheap enough to search whole.
constexpr uint32_t kSmallTree = 4096;
// A program with no more functions of its own only drives its libraries, which are then what matters.
constexpr uint32_t kMostFunctionsOfDriver = 3;
// Values that are no samples are counted in a unit that gives an average hour so many.
constexpr double kUnitsInAnHour = 1e5;
// A fleet with no more is read process by process, since one that comes or goes moves its sum by much.
constexpr size_t kMostHoursOfProcesses = 3000;
constexpr uint64_t kBytesPerNode = 48;

bool is_driver(const CallTree& tree) {
  uint32_t own = 0;
  for (uint32_t frame = 1; frame < tree.size().frames && own <= kMostFunctionsOfDriver; ++frame)
    own += is_framework(tree, FrameId{frame}) ? 0 : 1;
  return own <= kMostFunctionsOfDriver;
}

// Adds batches to their cells, and keeps those from growing past twice their distinct nodes.
class Gatherer {
 public:
  Gatherer(StackFolder& folder, bool by_process) : folder_(folder), by_process_(by_process) {}

  void add(const StackBatch& batch) {
    Pile& pile = piles_[{batch.hour, batch.build, by_process_ ? batch.process : 0}];
    folder_.fold(batch, [&](uint32_t node, double value) {
      least_ = std::min(least_, value);
      total_ += value;
      note(node, value);
    });
    bytes_ -= pile.entries.capacity() * sizeof(Cell::Entry);
    if (pile.entries.size() >= 2 * pile.distinct) {
      for (const Cell::Entry& entry : std::exchange(pile.entries, {})) note(entry.node, entry.value);
      pile.entries.reserve(pile.distinct = touched_.size());
    }
    for (const uint32_t node : touched_)
      pile.entries.push_back({node, static_cast<float>(std::exchange(sums_[node], 0))});
    touched_.clear();
    bytes_ += pile.entries.capacity() * sizeof(Cell::Entry);
  }

  uint64_t memory_bytes() const { return bytes_ + folder_.memory_bytes(); }

  HourlyStacks finish(const ServiceFacts& facts) && {
    HourlyStacks out{.tree = folder_.tree(), .by_process = by_process_};
    for (auto& [key, pile] : piles_) {
      if (pile.entries.empty()) continue;
      const auto [hour, build, process] = key;
      out.cells.push_back({hour, build, process, std::move(pile.entries)});
      if (out.hours.empty() || out.hours.back() != hour) out.hours.push_back(hour);
    }
    // An upload that names no period is given the usual one, which its values may belie.
    out.is_sampled = facts.type.kind == Kind::kCounter && facts.period > 0 && least_ >= facts.period / 2;
    if (total_ > 0)
      out.sample_value =
          out.is_sampled ? facts.period : total_ / static_cast<double>(out.hours.size()) / kUnitsInAnHour;
    return out;
  }

 private:
  struct Pile {
    std::vector<Cell::Entry> entries;
    size_t distinct = 0;  // When they were last counted.
  };

  void note(uint32_t node, double value) {
    if (node >= sums_.size()) sums_.resize(2 * size_t{node} + 1);
    if (sums_[node] == 0) touched_.push_back(node);
    sums_[node] += value;
  }

  StackFolder& folder_;
  bool by_process_;
  std::map<std::tuple<Nanos, uint32_t, uint32_t>, Pile> piles_;
  std::vector<double> sums_;  // By node, for the batch in hand.
  std::vector<uint32_t> touched_;
  double least_ = std::numeric_limits<double>::infinity();
  double total_ = 0;
  uint64_t bytes_ = 0;
};

}  // namespace

uint32_t FunctionTree::child(uint32_t parent, uint32_t function) {
  const uint32_t id = index_.find_or_add(hash_words(parent, function), [&](uint32_t known) {
    return known != 0 && nodes_[known].parent == parent && nodes_[known].function == function;
  });
  if (id == nodes_.size()) nodes_.push_back({parent, function});
  return id;
}

void FunctionTree::add_up(std::vector<double>& values) const {
  for (size_t node = nodes_.size() - 1; node > 0; --node) values[nodes_[node].parent] += values[node];
}

StackFolder::Source& StackFolder::source_of(const StackBatch& batch) {
  const TreeSize size = batch.tree.size();
  if (!keeps_libraries_) keeps_libraries_ = size.nodes <= kSmallTree || is_driver(batch.tree);
  Source& source = sources_[batch.tree_id];
  source.images.resize(std::max<size_t>(source.images.size(), size.nodes), kUnknown);
  source.functions.resize(std::max<size_t>(source.functions.size(), size.frames), kUnknown);
  return source;
}

uint32_t StackFolder::map(const CallTree& tree, NodeId node, Source& source) {
  for (; source.images[at(node)] == kUnknown; node = tree.node(node).parent) path_.push_back(node);
  uint32_t image = source.images[at(node)];
  for (; !path_.empty(); path_.pop_back()) {
    const FrameId frame = tree.node(path_.back()).frame;
    uint32_t& function = source.functions[at(frame)];
    if (function == kUnknown) function = function_of(tree, frame);
    Function& caller = functions_[tree_[image].function];
    if (caller.in_library && functions_[function].in_library && keeps_libraries_ == false) {
      caller.hides_callees = true;
    } else if (function != 0) {
      image = tree_.child(image, function);
    }
    source.images[at(path_.back())] = image;
  }
  return image;
}

uint32_t StackFolder::function_of(const CallTree& tree, FrameId frame) {
  const std::string name(without_clone_marks(tree.function_name(frame)));
  // Go interrupts a function by making it call this, more often on a busy machine.
  if (name.starts_with("runtime.asyncPreempt")) return 0;
  const std::string file(tree.text(tree.frame(frame).file));
  const auto [entry, is_new] = by_name_.try_emplace(is_script(file) ? name + '\n' + file : name, functions_.size());
  if (is_new) functions_.push_back({name, file, is_framework(tree, frame)});
  return entry->second;
}

uint64_t StackFolder::memory_bytes() const {
  constexpr uint64_t kBytesPerFunction = 400;
  uint64_t bytes = tree_.size() * kBytesPerNode + functions_.size() * kBytesPerFunction;
  for (const auto& [id, source] : sources_)
    bytes += (source.images.size() + source.functions.size()) * sizeof(uint32_t);
  return bytes;
}

size_t HourlyStacks::index_of(Nanos hour) const {
  return std::lower_bound(hours.begin(), hours.end(), hour) - hours.begin();
}

uint64_t HourlyStacks::memory_bytes() const {
  uint64_t bytes = tree.size() * kBytesPerNode;
  for (const Cell& cell : cells) bytes += cell.entries.capacity() * sizeof(Cell::Entry);
  return bytes;
}

Result<HourlyStacks> read_hourly_stacks(const ServiceFacts& facts, TimeRange hours, StackSource& source,
                                        StackFolder& folder) {
  const bool by_process = facts.presences.size() <= kMostHoursOfProcesses;
  Gatherer gatherer(folder, by_process);
  INGLE_TRY(source.read(hours, by_process, [&](const StackBatch& batch) {
    gatherer.add(batch);
    return source.allow(gatherer.memory_bytes());
  }));
  return std::move(gatherer).finish(facts);
}

}  // namespace ingle::changes
