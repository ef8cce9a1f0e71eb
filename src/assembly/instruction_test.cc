#include "assembly/instruction.h"

#include <gtest/gtest.h>

#include "assembly/testing/listings.h"

namespace ingle::assembly {
namespace {

using testing::code_of;

constexpr const char* kX86 = "mov %rax,%rbx";
constexpr const char* kArm = "ldp x29, x30, [sp, #16]";
constexpr const char* kRiscV = "mv a0,a1";

// At 0x1004, between two instructions that settle the architecture.
Instruction decoded(const char* neighbour, const std::string& text) {
  return decode(code_of({neighbour, text, neighbour, neighbour})).instructions[1];
}

TEST(Instruction, TextLosesTabsEncodingsAndMarkup) {
  EXPECT_EQ(decoded(kArm, "\ta9be4ff4 \tstp\tx20, x19, [sp,#-32]!").text, "stp    x20, x19, [sp,#-32]!");
  EXPECT_EQ(decoded(kArm, "\tfadd\ts0, s0, s1").text, "fadd   s0, s0, s1");
  EXPECT_EQ(decoded(kArm, "\tdc\tzva, x3").text, "dc     zva, x3");
  EXPECT_EQ(decoded(kRiscV, "\tfadd                \tbnez\ta3,1000 <f>").text, "bnez   a3,1000 <+0x0>");
  EXPECT_EQ(decoded(kX86, "\tfadd   %st(1),%st").text, "fadd   %st(1),%st");
  EXPECT_EQ(decoded(kX86, " 66 2e 0f 1f 84 00 00 00 00 00\tnopw\t%cs:(%rax,%rax)").text, "nopw   %cs:(%rax,%rax)");
  EXPECT_EQ(decoded(kX86, "\tff ff 00 ").text, "");
  EXPECT_EQ(decoded(kX86, "\tmovq\t<mem:8(<reg:%rdi>)>, <reg:%rax>").text, "movq   8(%rdi), %rax");
  EXPECT_EQ(decoded(kX86, "\tcall   2000 <_Z5clearR6Matrix@plt>").text, "call   2000 <clear(Matrix&)@plt>");
  EXPECT_EQ(decoded(kX86, "\tcall   2000 <mem::swap<[u8; 4]>>").label, "mem::swap<[u8; 4]>");
  EXPECT_EQ(decoded(kArm, "\tb.ne\t1000 <f+0x10>  // b.any").text, "b.ne   1000 <+0x10>");
}

TEST(Instruction, KnowsWhereControlGoes) {
  struct Case {
    const char* neighbour;
    const char* text;
    Flow flow;
    uint32_t target = kNone;
  };
  const std::vector<Case> cases = {
      {kX86, "retq", Flow::kReturn},
      {kX86, "repz ret", Flow::kReturn},
      {kX86, "rep\t\tretq", Flow::kReturn},
      {kX86, "bnd jmp 100c <f+0xc>", Flow::kJump, 3},
      {kX86, "JNE 0x1000", Flow::kBranch, 0},
      {kX86, "jne,pt 1008 <f+0x8>", Flow::kBranch, 2},
      {kX86, "jne <target:0x1008>", Flow::kBranch, 2},
      {kX86, "je 1009 <f+0x9>", Flow::kBranch, 2},
      {kX86, "jne -8 <f>", Flow::kBranch, 0},
      {kX86, "jne <imm:4>", Flow::kBranch, 3},
      {kX86, "loopne 1000 <f>", Flow::kBranch, 0},
      {kX86, "notrack jmp *%rax", Flow::kIndirect},
      {kX86, "jmp rax", Flow::kIndirect},
      {kX86, "jmp QWORD PTR [rax*8+0x1000]", Flow::kIndirect},
      {kX86, "bnd jmp *0x2fe2(%rip)  # 4018 <puts@GLIBC_2.2.5>", Flow::kTailCall},
      {kX86, "callq 1000 <f>", Flow::kCall},
      {kX86, "call 2000 <__stack_chk_fail@plt>", Flow::kStop},
      {kX86, "call 2000 <_ZSt20__throw_length_errorPKc@plt>", Flow::kStop},
      {kX86, "call 2000 <abort+0x80>", Flow::kCall},
      {kX86, "ud2", Flow::kStop},
      {kArm, "b.lt 0x100c <f+0xc>", Flow::kBranch, 3},
      {kArm, "tbnz w0, #31, 1000 <f>", Flow::kBranch, 0},
      {kArm, "cbz x0, #-4 <f>", Flow::kBranch, 0},
      {kArm, "b #0x8", Flow::kJump, 3},
      {kArm, "bic x0, x0, x1", Flow::kNext},
      {kArm, "blraaz x8", Flow::kCall},
      {kArm, "br x8", Flow::kIndirect},
      {kArm, "br x17", Flow::kTailCall},
      {kArm, "retaa", Flow::kReturn},
      {kArm, "brk #0x1", Flow::kStop},
      {kRiscV, "bgeu a0,a1,1008 <f+0x8>", Flow::kBranch, 2},
      {kRiscV, "c.beqz a0, -4", Flow::kBranch, 0},
      {kRiscV, "bext a0,a1,a2", Flow::kNext},
      {kRiscV, "jal zero,100c <f+0xc>", Flow::kJump, 3},
      {kRiscV, "jal ra,1000 <f>", Flow::kCall},
      {kRiscV, "jalr a5", Flow::kCall},
      {kRiscV, "jalr zero,0(ra)", Flow::kReturn},
      {kRiscV, "c.jr ra", Flow::kReturn},
      {kRiscV, "jr a5", Flow::kIndirect},
  };
  for (const Case& one : cases) {
    const Instruction instruction = decoded(one.neighbour, one.text);
    EXPECT_EQ(instruction.flow, one.flow) << one.text;
    EXPECT_EQ(instruction.target, one.target) << one.text;
  }
}

TEST(Instruction, AStubOfOneJumpHasAnArchitecture) {
  EXPECT_EQ(decode(code_of({"b 9000 <g>", "nop"})).architecture, Architecture::kAarch64);
  EXPECT_EQ(decode(code_of({"mov r0, #1", "b 9000 <g>"})).architecture, Architecture::kUnknown);
}

TEST(Instruction, ALongTextIsCutBetweenCharacters) {
  std::string name;
  while (name.size() < 5000) name += "計";
  const Instruction call = decoded(kX86, "call 2000 <" + name + ">");
  for (const std::string& text : {call.text, call.label}) {
    EXPECT_LE(text.size(), 4096);
    EXPECT_TRUE(text.ends_with("計…"));
  }
}

TEST(Instruction, OtherArchitecturesAreNotMistakenForOurs) {
  EXPECT_EQ(decode(code_of({"add r0, r0, r1", "bne 1000 <f>", "bx lr"})).architecture, Architecture::kUnknown);
  EXPECT_EQ(decode(code_of({"addi r3,r3,1", "li r4,0", "blr"})).architecture, Architecture::kUnknown);
  EXPECT_EQ(decode(code_of({"", "<unknown>", "(bad)", "<", ">", "# "})).architecture, Architecture::kUnknown);
  EXPECT_EQ(decode(code_of({})).architecture, Architecture::kUnknown);
}

TEST(Instruction, ShapeIgnoresRegistersAddressesAndSpelling) {
  const auto same = [](const char* neighbour, const char* a, const char* b) {
    return decoded(neighbour, a).shape == decoded(neighbour, b).shape;
  };
  EXPECT_TRUE(same(kX86, "add $0x10,%rax", "addq $16, %r9"));
  EXPECT_TRUE(same(kX86, "mov rax,QWORD PTR [rip+0x10]  # 20 <a>", "mov rcx, qword ptr [rip + 99]"));
  EXPECT_TRUE(same(kX86, "call 2000 <g.isra.0>", "callq 0x3000 <g>"));
  EXPECT_TRUE(same(kX86, "xchg %ax,%ax", "cs nopw 0x0(%rax,%rax,1)"));
  EXPECT_TRUE(same(kX86, "lea 0x0(%rbp,%rbx,1),%rdi", "leaq (%rbp,%rbx), %rdi"));
  EXPECT_TRUE(same(kX86, "cmp $0xffffffff,%edi", "cmpl $-1, %edi"));
  EXPECT_TRUE(same(kArm, "b.cs 1000 <f>", "b.hs 0x1000 <f>"));
  EXPECT_TRUE(same(kArm, "cset w0, cc  // cc = lo, ul, last", "cset w0, lo"));
  EXPECT_TRUE(same(kRiscV, "sllw a5,a5,0x1", "slliw a5, a5, 1"));
  EXPECT_TRUE(same(kRiscV, "add sp,sp,16", "addi sp, sp, 16"));
  EXPECT_FALSE(same(kRiscV, "add a0,a0,a1", "addi a0,a0,1"));
  EXPECT_FALSE(same(kX86, "lea (%rbp,%rbx,1),%rdi", "lea (%rbp,%rbx,4),%rdi"));
  EXPECT_FALSE(same(kX86, "add $0x10,%rax", "add $0x4,%rax"));
  EXPECT_FALSE(same(kX86, "add $0x10,%rax", "add $0x10,%eax"));
  EXPECT_FALSE(same(kX86, "add $0x10,%rax", "add $0x10,%rsp"));
  EXPECT_FALSE(same(kX86, "movl $0x0,(%rax)", "movq $0x0,(%rax)"));
  EXPECT_FALSE(same(kX86, "movl $0x1,0x10(%rip)", "movl $0x2,0x10(%rip)"));
  EXPECT_FALSE(same(kX86, "lock add %eax,(%rdi)", "add %eax,(%rdi)"));
  EXPECT_FALSE(same(kX86, "call 2000 <g>", "call 2000 <h>"));
  EXPECT_FALSE(same(kArm, "fadd v0.4s, v0.4s, v1.4s", "fadd v0.2d, v0.2d, v1.2d"));
  EXPECT_TRUE(same(kRiscV, "addi a0,gp,-2040 # 12008 <x>", "addi a1,gp,-2000 # 12030 <x>"));
}

TEST(Instruction, TheLowerPartOfAnAddressMovesToo) {
  const auto shapes = [](const std::string& low) {
    const Decoded code = decode(code_of({"adrp x8, 5000 <d>", "ldr w8, [x8, #" + low + "]", "add x0, x8, #" + low}));
    return std::pair(code.instructions[1].shape, code.instructions[2].shape);
  };
  EXPECT_EQ(shapes("16").first, shapes("32").first);
  EXPECT_NE(shapes("16").second, shapes("32").second);
}

}  // namespace
}  // namespace ingle::assembly
