// Loops are found from the inside out, as by Tarjan and Havlak: each is the blocks that reach a back edge of a
// depth-first search without passing its header, and is then collapsed into that header. An edge counts only once the
// work has come up to the nearest common ancestor of its ends, as by Ramalingam, which keeps irreducible code
// near-linear too. Where the code is reducible, these are its natural loops.
#include <algorithm>
#include <numeric>
#include <utility>

#include "assembly/control_flow.h"

namespace ingle::assembly {
namespace {

class Sets {
 public:
  explicit Sets(size_t size) : parents_(size) { std::iota(parents_.begin(), parents_.end(), 0); }

  uint32_t find(uint32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void put_under(uint32_t root, uint32_t parent) { parents_[root] = parent; }

 private:
  std::vector<uint32_t> parents_;
};

// A list of edges for each block. An edge is in one list at most.
class EdgeLists {
 public:
  explicit EdgeLists(const ControlFlow& flow) : heads_(flow.blocks.size(), kNone), links_(flow.edges.size(), kNone) {}

  void add(uint32_t block, uint32_t edge) { links_[edge] = std::exchange(heads_[block], edge); }

  // Empties the list.
  template <class Visit>
  void drain(uint32_t block, Visit visit) {
    for (uint32_t edge = take(block); edge != kNone; edge = take(block)) visit(edge);
  }

  uint32_t take(uint32_t block) {
    return heads_[block] == kNone ? kNone : std::exchange(heads_[block], links_[heads_[block]]);
  }

 private:
  std::vector<uint32_t> heads_;
  std::vector<uint32_t> links_;
};

class LoopFinder {
 public:
  explicit LoopFinder(ControlFlow& flow)
      : flow_(flow),
        outgoing_(flow),
        waiting_(flow),
        incoming_(flow),
        states_(flow.blocks.size(), kUnseen),
        ancestors_(flow.blocks.size()),
        collapsed_(flow.blocks.size()),
        headed_(flow.blocks.size(), kNone) {
    for (auto edge = static_cast<uint32_t>(flow.edges.size()); edge-- > 0;) {
      if (flow.edges[edge].to != kNone) outgoing_.add(flow.edges[edge].from, edge);
    }
  }

  // What the entry does not reach, such as a handler of exceptions, is searched by itself.
  void run() {
    for (uint32_t root = 0; root < flow_.blocks.size(); ++root) {
      if (states_[root] == kUnseen) search(root);
    }
  }

 private:
  enum State : uint8_t { kUnseen, kOpen, kDone };

  void search(uint32_t root) {
    std::vector<uint32_t> path = {root};
    states_[root] = kOpen;
    while (!path.empty()) {
      const uint32_t block = path.back();
      const uint32_t edge = outgoing_.take(block);
      if (edge == kNone) {
        path.pop_back();
        states_[block] = kDone;
        if (!path.empty()) ancestors_.put_under(block, path.back());
        close(block);
        continue;
      }
      const uint32_t to = flow_.edges[edge].to;
      flow_.edges[edge].is_back = states_[to] == kOpen;
      if (states_[to] == kUnseen) {
        waiting_.add(block, edge);
        states_[to] = kOpen;
        path.push_back(to);
      } else if (const uint32_t ancestor = ancestors_.find(to); states_[ancestor] == kOpen) {
        waiting_.add(ancestor, edge);
      }
    }
  }

  // All below `block` in the search is done.
  void close(uint32_t block) {
    std::vector<uint32_t> body;
    waiting_.drain(block, [&](uint32_t index) {
      const Edge& edge = flow_.edges[index];
      if (edge.is_back) return body.push_back(edge.from);
      const uint32_t entered = collapsed_.find(edge.to);
      if (entered != edge.to) flow_.loops[headed_[entered]].is_irreducible = true;
      incoming_.add(entered, index);
    });
    if (body.empty()) return;
    const auto loop = static_cast<uint32_t>(flow_.loops.size());
    flow_.loops.push_back({.header = block});
    flow_.blocks[block].loop = headed_[block] = loop;
    while (!body.empty()) {
      const uint32_t member = collapsed_.find(body.back());
      body.pop_back();
      if (member == block) continue;
      collapsed_.put_under(member, block);
      (headed_[member] == kNone ? flow_.blocks[member].loop : flow_.loops[headed_[member]].parent) = loop;
      incoming_.drain(member, [&](uint32_t edge) { body.push_back(flow_.edges[edge].from); });
    }
  }

  ControlFlow& flow_;
  EdgeLists outgoing_;
  EdgeLists waiting_;   // By the nearest common ancestor of their ends.
  EdgeLists incoming_;  // By the outermost loop or the block that they enter.
  std::vector<State> states_;
  Sets ancestors_;  // Of a block that is done, the nearest that is open.
  Sets collapsed_;
  std::vector<uint32_t> headed_;  // By block.
};

// Inner loops come first here.
void measure(ControlFlow& flow) {
  const auto extend = [&](uint32_t index, uint32_t first, uint32_t last, uint32_t length) {
    if (index == kNone) return;
    Loop& loop = flow.loops[index];
    loop.first = std::min(loop.first, first);
    loop.last = std::max(loop.last, last);
    loop.length += length;
  };
  for (const Block& block : flow.blocks) extend(block.loop, block.first, block.last(), block.length);
  for (const Loop& loop : flow.loops) extend(loop.parent, loop.first, loop.last, loop.length);
}

void put_in_reading_order(ControlFlow& flow) {
  std::vector<uint32_t> last_first(flow.loops.size());
  std::iota(last_first.begin(), last_first.end(), 0);
  std::sort(last_first.begin(), last_first.end(),
            [&](uint32_t a, uint32_t b) { return flow.loops[a].first > flow.loops[b].first; });
  std::vector<std::vector<uint32_t>> children(flow.loops.size());
  std::vector<uint32_t> pending;
  for (const uint32_t loop : last_first) {
    const uint32_t parent = flow.loops[loop].parent;
    (parent == kNone ? pending : children[parent]).push_back(loop);
  }
  std::vector<Loop> ordered;
  std::vector<uint32_t> places(flow.loops.size());
  while (!pending.empty()) {
    const uint32_t index = pending.back();
    pending.pop_back();
    pending.insert(pending.end(), children[index].begin(), children[index].end());
    places[index] = static_cast<uint32_t>(ordered.size());
    Loop& loop = ordered.emplace_back(flow.loops[index]);
    if (loop.parent == kNone) continue;
    loop.parent = places[loop.parent];
    loop.depth = ordered[loop.parent].depth + 1;
  }
  flow.loops = std::move(ordered);
  for (Block& block : flow.blocks) {
    if (block.loop != kNone) block.loop = places[block.loop];
  }
}

}  // namespace

void find_loops(ControlFlow& flow) {
  LoopFinder(flow).run();
  measure(flow);
  put_in_reading_order(flow);
}

}  // namespace ingle::assembly
