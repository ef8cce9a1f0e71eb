#include "native/binary.h"

#include <elf.h>
#include <fmt/core.h>

#include <cstring>
#include <random>

#include "base/testing/results.h"
#include "base/text.h"
#include "native/build_id.h"
#include "native/disassembler.h"
#include "native/line_table.h"
#include "native/testing/fixtures.h"

namespace ingle::native {
namespace {

using testing::binary_bytes;
using testing::binary_of;
using testing::fails_with;
using testing::must;

// What llvm-objdump prints, by address and without its comments.
std::map<uint64_t, std::string> recorded_code(const std::string& name) {
  std::map<uint64_t, std::string> code;
  const std::string text = binary_bytes(name + ".code");
  for (const std::string_view line : split(trim(text), '\n')) {
    const std::string_view instruction = line.substr(line.find(' ') + 1);
    code[std::stoull(std::string(line), nullptr, 16)] = instruction.substr(0, instruction.find(" # "));
  }
  return code;
}

// As llvm-symbolizer prints them.
std::string frames_text(const Binary& binary, uint64_t address) {
  std::vector<std::string> levels;
  for (const SourceFrame& frame : binary.frames_at(address))
    levels.insert(levels.begin(), fmt::format("{} at {}:{}:{}\n", frame.name, frame.file, frame.line, frame.column));
  return fmt::format("{:#x}: {}\n", address, join(levels, " (inlined by) "));
}

void expect_recorded_frames(const Binary& binary, const std::string& name) {
  const std::string recorded = binary_bytes(name + ".frames");
  size_t compared = 0;
  for (const auto& [address, text] : recorded_code(name)) {
    if (binary.function_at(address) == nullptr) continue;  // Padding.
    const size_t start = recorded.find(fmt::format("{:#x}: ", address));
    EXPECT_EQ(frames_text(binary, address), recorded.substr(start, recorded.find("\n\n", start) + 2 - start));
    ++compared;
  }
  EXPECT_GT(compared, 50U);
}

std::map<uint64_t, std::string> own_code(const Binary& binary) {
  std::map<uint64_t, std::string> code;
  for (const Symbol& function : binary.functions()) {
    if (function.name.ends_with("@plt")) continue;
    for (const Instruction& one : must(disassemble(binary, function)))
      code[one.address] = one.text.substr(0, one.text.find(" # "));
  }
  return code;
}

class EachBinaryTest : public ::testing::TestWithParam<const char*> {};

TEST_P(EachBinaryTest, FramesAreThoseOfLlvmSymbolizer) { expect_recorded_frames(*binary_of({GetParam()}), GetParam()); }

// Releases of LLVM differ in how they print numbers, so only x86 is compared whole.
TEST_P(EachBinaryTest, InstructionsAndTheirTargetsAreThoseOfLlvmObjdump) {
  const auto binary = binary_of({GetParam()});
  const std::map<uint64_t, std::string> recorded = recorded_code(GetParam());
  const std::map<uint64_t, std::string> code = own_code(*binary);
  EXPECT_GT(code.size(), 50U);
  for (const auto& [address, text] : code) {
    const std::string& theirs = recorded.at(address);
    const size_t end = binary->facts().machine == Machine::kX86_64 ? std::string::npos
                                                                   : theirs.find(theirs.ends_with('>') ? '<' : ' ');
    EXPECT_EQ(text.substr(0, end), theirs.substr(0, end));
  }
}

TEST_P(EachBinaryTest, TheStubOfAnImportHasItsName) {
  const auto binary = binary_of({GetParam()});
  size_t calls = 0;
  for (const Symbol& function : binary->functions()) {
    for (const Instruction& one : must(disassemble(*binary, function)))
      calls += one.text.ends_with("<puts@plt>") ? 1 : 0;
  }
  EXPECT_EQ(calls, 1U);
}

INSTANTIATE_TEST_SUITE_P(All, EachBinaryTest, ::testing::Values("gcc", "gcc-fixed", "clang", "aarch64", "riscv64"));

TEST(BinaryTest, ADebugFileAloneGivesTheSameFramesAtTheSameOffsets) {
  for (const char* file : {"gcc.debug", "gcc.zstd", "gcc.zdebug", "clang.debug"}) {
    SCOPED_TRACE(file);
    const std::string name(split(file, '.')[0]);
    const auto debug = binary_of({file});
    const auto whole = binary_of({name.c_str()});
    expect_recorded_frames(*debug, name);
    for (const auto& [address, text] : recorded_code(name))
      EXPECT_EQ(debug->address_at(whole->offset_at(address).value()), address);
    EXPECT_TRUE(fails_with(disassemble(*debug, debug->functions()[0]), "only a debug file"));
  }
}

TEST(BinaryTest, TheTwoHalvesAreAsGoodAsTheWholeInEitherOrder) {
  for (const auto& halves :
       {binary_of({"clang.stripped", "clang.debug"}), binary_of({"clang.debug", "clang.stripped"})}) {
    expect_recorded_frames(*halves, "clang");
    EXPECT_EQ(own_code(*halves), own_code(*binary_of({"clang"})));
  }
}

TEST(BinaryTest, AStrippedOneNamesNothingButKnowsWhereFunctionsAre) {
  const auto whole = binary_of({"gcc"});
  const auto stripped = binary_of({"gcc.stripped"});
  EXPECT_FALSE(stripped->facts().has_symbols || stripped->facts().has_dwarf);
  EXPECT_TRUE(stripped->frames_at(0x1050).empty());
  for (const uint64_t address : {0x1020, 0x1050, 0x10d9, 0x10e0}) {
    ASSERT_NE(stripped->code_around(address), nullptr);
    EXPECT_EQ(stripped->code_around(address)->address, whole->function_at(address)->address);
    EXPECT_EQ(stripped->code_around(address)->size, whole->function_at(address)->size);
  }
  EXPECT_EQ(stripped->code_around(0x1077), nullptr);
}

TEST(BinaryTest, TheLinesOfADroppedFunctionAreNotMixedWithThoseOfRealCode) {
  using std::string_literals::operator""s;
  const std::string header = "\4\0\x12\0\0\0\1\1\1\xfb\x0e\x0d\0\1\1\1\1\0\0\0\1\0\0\1"s;
  // Each sets the address, moves the line on, adds a row, and ends 0x20 bytes later. The second adds one more row.
  const std::string real = "\0\3\2\x10\0\3\x09\1\2\x20\0\1\1"s;
  const std::string dropped = "\0\3\2\0\0\3\x31\1\2\x18\1\2\x08\0\1\1"s;
  const std::string unit = header + real + dropped;
  const LineTable table(static_cast<char>(unit.size()) + "\0\0\0"s + unit, false,
                        [](uint64_t at) { return at >= 0x10; });
  EXPECT_EQ(table.size(), 1U);
  for (const uint64_t address : {0x10, 0x18, 0x2f}) EXPECT_EQ(table.row_at(address)->line, 10U);
  EXPECT_EQ(table.row_at(0x0f), nullptr);
  EXPECT_EQ(table.row_at(0x30), nullptr);
}

TEST(BinaryTest, SpellingsOfABuildIdHaveOneKey) {
  EXPECT_EQ(testing::build_id_of("gcc"), testing::build_id_of("gcc.debug"));
  EXPECT_EQ(testing::build_id_of("gcc.anonymous"), "");
  EXPECT_EQ(build_key("0123456789ABCDEF"), build_key("0123456789abcdef000000000000000000000000"));
  EXPECT_EQ(build_key(std::string(40, 'a') + "bb"), std::string(40, 'a'));
  EXPECT_EQ(build_key("../x"), "2e2e2f78");
  EXPECT_EQ(build_key(std::string(40, '0')), "");
}

TEST(BinaryTest, OtherFilesAreRefused) {
  EXPECT_TRUE(fails_with(ElfFile::of_bytes(""), "this is no ELF file"));
  EXPECT_TRUE(fails_with(ElfFile::of_bytes("#!/bin/sh\n"), "this is no ELF file"));
  EXPECT_TRUE(fails_with(ElfFile::open("/dev/null"), "is no regular file"));
  std::string core = binary_bytes("gcc");
  core[offsetof(Elf64_Ehdr, e_type)] = ET_CORE;
  EXPECT_TRUE(fails_with(ElfFile::of_bytes(core), "core dump"));
}

TEST(BinaryTest, EveryPrefixIsRefused) {
  const std::string bytes = binary_bytes("clang");
  for (size_t size = 0; size < bytes.size(); ++size) EXPECT_FALSE(ElfFile::of_bytes(bytes.substr(0, size))) << size;
}

Result<std::shared_ptr<const Binary>> binary_in(std::string bytes) {
  std::vector<ElfFile> files;
  INGLE_ASSIGN(ElfFile file, ElfFile::of_bytes(std::move(bytes)));
  files.push_back(std::move(file));
  return Binary::of(std::move(files));
}

TEST(BinaryTest, DwarfThatWouldExpandTooFarIsLeftOutAndSymbolsStay) {
  std::string bytes = binary_bytes("gcc.zdebug");
  bytes[bytes.find("ZLIB", bytes.find("ZLIB") + 1) + 7] = 1;  // .debug_info claims 4 GiB more.
  const auto binary = must(binary_in(bytes));
  EXPECT_NE(binary->problem().find("would expand to more than"), std::string::npos) << binary->problem();
  EXPECT_EQ(frames_text(*binary, 0x1050), "0x1050: _ZN4shop5totalEPKll at :0:0\n\n");
}

// Returns how many frames it found.
size_t use_all_of(const Binary& binary) {
  size_t frames = 0;
  uint64_t end = 0;
  for (const Symbol& function : binary.functions()) {
    EXPECT_GE(function.address, std::exchange(end, function.address + function.size));
    for (uint64_t at = 0; at < std::min<uint64_t>(function.size, 200); at += 8)
      frames += binary.frames_at(function.address + at).size();
    if (const auto code = disassemble(binary, function)) {
      EXPECT_EQ(code->back().address + code->back().size - function.address,
                binary.code(function.address, function.size).size());
    }
  }
  return frames;
}

TEST(BinaryTest, ChangedBytesGiveAResultOrAnError) {
  std::mt19937 random(8);
  const int rounds = static_cast<int>(parse_integer(environment_variable("INGLE_TEST_ROUNDS")).value_or(200));
  for (const char* name : {"gcc.debug", "gcc.zstd", "clang", "clang.stripped", "aarch64", "riscv64"}) {
    const std::string sound = binary_bytes(name);
    size_t frames = 0;
    for (int round = 0; round < rounds; ++round) {
      std::string bytes = sound;
      for (auto count = 1 + random() % 8; count > 0; --count) {
        const auto value = random();
        bytes[random() % bytes.size()] = static_cast<char>(value % 4 == 0 ? 0xff : value >> 8);
      }
      if (const auto binary = binary_in(bytes)) frames += use_all_of(**binary);
    }
    EXPECT_GT(frames, 0U) << name;
  }
}

}  // namespace
}  // namespace ingle::native
