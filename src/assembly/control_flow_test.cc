#include "assembly/control_flow.h"

#include <gtest/gtest.h>

#include <set>

#include "assembly/testing/listings.h"
#include "base/testing/data.h"

namespace ingle::assembly {
namespace {

using testing::analysed;
using testing::code_of;

// By addresses, since GNU has more lines than instructions.
std::string edges_of(const Disassembly& code) {
  std::ostringstream text;
  const auto address = [&](uint32_t block) { return code.instructions[code.flow.blocks[block].first].address; };
  for (const Edge& edge : code.flow.edges) {
    text << std::hex << address(edge.from) << ' ' << name_of(edge.kind);
    if (edge.to != kNone) text << ' ' << address(edge.to);
    text << (edge.is_back ? " back; " : "; ");
  }
  return text.str();
}

std::vector<uint32_t> depths_of(const Disassembly& code) {
  std::vector<uint32_t> depths;
  for (const Loop& loop : code.flow.loops) depths.push_back(loop.depth);
  return depths;
}

TEST(ControlFlow, IsTheSameFromEveryDisassembler) {
  const std::map<Architecture, std::vector<std::string>> recordings = {
      {Architecture::kX86, {"x86_64-gnu", "x86_64-llvm", "x86_64-gnu-intel", "x86_64-llvm-intel"}},
      {Architecture::kAarch64, {"aarch64-gnu", "aarch64-llvm"}},
      {Architecture::kRiscV, {"riscv64-gnu", "riscv64-llvm", "riscv64-gnu-plain", "riscv64-llvm-plain"}}};
  for (const auto& [architecture, names] : recordings) {
    std::set<std::string> graphs;
    for (const std::string& name : names) {
      SCOPED_TRACE(name);
      auto functions = testing::objdump_functions(testing::data_file("disassembly/" + name + ".txt"));
      const Disassembly nested = analysed(functions.at("nested"));
      const Disassembly interpret = analysed(functions.at("interpret"));
      EXPECT_EQ(nested.architecture, architecture);
      EXPECT_EQ(depths_of(nested), std::vector<uint32_t>({1, 2, 3}));
      EXPECT_EQ(analysed(functions.at("tail")).flow.edges.at(0).kind, Edge::Kind::kTailCall);
      EXPECT_EQ(analysed(functions.at("tail_pointer")).flow.edges.at(0).to, kNone);
      const auto is_case = [&](const Edge& edge) {
        return edge.kind == Edge::Kind::kIndirect && edge.to != kNone && interpret.flow.blocks[edge.to].loop != kNone;
      };
      EXPECT_GE(std::count_if(interpret.flow.edges.begin(), interpret.flow.edges.end(), is_case), 5);
      graphs.insert(edges_of(nested) + edges_of(interpret));
    }
    EXPECT_EQ(graphs.size(), 1) << ::testing::PrintToString(graphs);
  }
}

TEST(ControlFlow, TellsTheWaysOutApart) {
  const Disassembly code = analysed(code_of({"je 9000 <f.cold>", "js 9000 <g+0x10>", "jl 9000 <g>", "jg 1018 <f+0x18>",
                                             "ret", "nop", "pop %rbx", "jmp *%rax", "call 9000 <abort@plt>", "ret"}));
  EXPECT_EQ(edges_of(code),
            "1000 outside; 1000 next 1004; 1004 outside; 1004 next 1008; 1008 tail-call; 1008 next 100c; "
            "100c taken 1018; 100c next 1010; 1010 return; 1018 tail-call; 1024 return; ");
  EXPECT_TRUE(code.flow.blocks[code.flow.block_of[5]].is_padding);
}

TEST(ControlFlow, WeighsBlocksAndLoops) {
  const Disassembly code = analysed(code_of(
      {"10|xor %eax,%eax", "20|xor %ecx,%ecx", "30|inc %ecx", "25|jne 1008 <f+0x8>", "5|jne 1004 <f+0x4>", "10|ret"}));
  EXPECT_EQ(code.block_weights, std::vector<double>({10, 20, 55, 5, 10}));
  EXPECT_EQ(code.loop_weights, std::vector<double>({80, 55}));
  EXPECT_EQ(code.loop_self_weights, std::vector<double>({25, 55}));
  EXPECT_EQ(code.hottest_loop(), 1);
  EXPECT_DOUBLE_EQ(code.cost_at(80).share, 0.8);
}

TEST(ControlFlow, MarksALoopWithTwoEntries) {
  const Disassembly code = analysed(code_of({"je 1008 <f+0x8>", "inc %eax", "inc %ecx", "jne 1004 <f+0x4>", "ret"}));
  ASSERT_EQ(code.flow.loops.size(), 1);
  EXPECT_TRUE(code.flow.loops[0].is_irreducible);
  EXPECT_EQ(code.flow.loops[0].length, 3);
}

// From `start`, without passing `barrier`.
std::set<uint32_t> reached(const ControlFlow& flow, uint32_t start, uint32_t barrier, bool backwards) {
  std::set<uint32_t> found;
  for (std::vector<uint32_t> open = {start}; !open.empty();) {
    const uint32_t block = open.back();
    open.pop_back();
    if (block == barrier || block == kNone || !found.insert(block).second) continue;
    for (const Edge& edge : flow.edges) {
      if ((backwards ? edge.to : edge.from) == block) open.push_back(backwards ? edge.from : edge.to);
    }
  }
  return found;
}

// By the textbook's definition: the blocks of each header.
std::map<uint32_t, std::set<uint32_t>> natural_loops(const ControlFlow& flow) {
  std::map<uint32_t, std::set<uint32_t>> loops;
  for (const Edge& edge : flow.edges) {
    if (edge.to == kNone || reached(flow, 0, edge.to, false).contains(edge.from)) continue;
    loops[edge.to].insert(edge.to);
    loops[edge.to].merge(reached(flow, edge.from, edge.to, true));
  }
  return loops;
}

TEST(ControlFlow, FindsTheNaturalLoopsOfRandomCode) {
  std::mt19937 random(1);
  size_t checked = 0;
  for (int round = 0; round < 1500; ++round) {
    const auto steps = testing::random_steps(random, 5 + random() % 40);
    const ControlFlow flow = analysed(testing::rendered(steps, Architecture::kX86, 0x1000, 0)).flow;
    if (reached(flow, 0, kNone, false).size() < flow.blocks.size()) continue;
    std::map<uint32_t, std::set<uint32_t>> found;
    for (uint32_t block = 0; block < flow.blocks.size(); ++block) {
      for (uint32_t loop = flow.blocks[block].loop; loop != kNone; loop = flow.loops[loop].parent)
        found[flow.loops[loop].header].insert(block);
    }
    const auto expected = natural_loops(flow);
    if (std::any_of(flow.loops.begin(), flow.loops.end(), std::mem_fn(&Loop::is_irreducible))) {
      EXPECT_NE(found, expected) << "round " << round;
    } else {
      EXPECT_EQ(found, expected) << "round " << round;
      checked += found.size();
    }
  }
  EXPECT_GT(checked, 200);
}

TEST(ControlFlow, TakesLoopsOfAnyDepth) {
  constexpr uint32_t kDepth = 300'000;
  std::vector<Instruction> instructions(2 * kDepth);
  for (uint32_t i = 0; i < kDepth; ++i) instructions[kDepth + i] = {.target = kDepth - 1 - i, .flow = Flow::kBranch};
  const ControlFlow flow = find_control_flow(instructions);
  ASSERT_EQ(flow.loops.size(), kDepth);
  EXPECT_EQ(flow.loops.back().depth, kDepth);
  EXPECT_EQ(flow.loops.front().length, 2 * kDepth);
}

}  // namespace
}  // namespace ingle::assembly
