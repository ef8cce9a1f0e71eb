#include "lnt/testing/documents.h"

#include <bit>

#include "base/number_bytes.h"
#include "base/testing/results.h"
#include "lnt/parts.h"

namespace ingle::testing {
namespace {

std::string random_text(std::mt19937& random) {
  constexpr std::string_view kParts[] = {"a", "Z", "/", " ", "\t", "\r", "é", "🛒", "%", {"\0", 1}};
  std::string text;
  for (size_t i = random() % 4; i > 0; --i) text += kParts[random() % std::size(kParts)];
  return text;
}

uint64_t random_number(std::mt19937& random) { return std::mt19937_64(random())() >> random() % 64; }

double random_value(std::mt19937& random) {
  constexpr uint32_t kInfinity = 0x7F800000;
  return random() % 2 == 0 ? 0 : std::bit_cast<float>(static_cast<uint32_t>(random() % kInfinity));
}

lnt::FunctionWithCode random_function(std::mt19937& random) {
  lnt::FunctionWithCode out{.function = {.name = random_text(random)}};
  for (size_t i = random() % 4; i > 0; --i)
    out.function.counters.push_back({random_text(random), random_value(random)});
  lnt::keep_last_by_name(out.function.counters);
  out.code.counters = lnt::names_of(out.function.counters);
  uint64_t address = 0;
  for (size_t i = random() % 12; i > 0; --i) {
    address += std::min(random_number(random), UINT64_MAX - address);
    lnt::Instruction instruction{address, random_text(random), std::vector<double>(out.code.counters.size())};
    for (double& value : instruction.values) value = random_value(random);
    out.code.instructions.push_back(std::move(instruction));
  }
  return out;
}

}  // namespace

lnt::Document shop_document() {
  lnt::Document document;
  document.index = {.disassembly_format = "llvm-objdump",
                    .counters = {{"cycles", (uint64_t{1} << 63) + 4000}, {"page-faults", 200}},
                    .functions = {{"größe<'\\', \"🛒\">::operator/", {{"cycles", 12.5}}, 2},
                                  {"main", {{"cycles", 62.5}, {"page-faults", 10}}, 3},
                                  {"stub", {{"page-faults", 50}}, 0}},
                    .units = lnt::Units::kPercentages};
  document.code = {{{"cycles"}, {{0xFFFFFFFF81000000, "", {100}}, {UINT64_MAX, "\tret", {0}}}},
                   {{"cycles", "page-faults"},
                    {{0x1000, "\tmov\t%rdi,%rax", {75, 0}}, {0x1003, "\tnop", {0, 0}}, {0x1004, "\tret", {25, 100}}}},
                   {{"page-faults"}, {}}};
  return document;
}

lnt::Document random_document(std::mt19937& random) {
  lnt::Document document;
  document.index.disassembly_format = random_text(random);
  for (size_t i = random() % 4; i > 0; --i)
    document.index.counters.push_back({random_text(random), random_number(random)});
  lnt::keep_last_by_name(document.index.counters);
  std::vector<lnt::FunctionWithCode> functions(random() % 40);
  for (lnt::FunctionWithCode& function : functions) function = random_function(random);
  lnt::set_functions(document, std::move(functions));
  document.index.units = lnt::guess_units(document.index);
  return document;
}

std::string with_section(std::string_view blob, lnt::Section section, std::string_view body) {
  lnt::Sections sections = must(lnt::split_sections(blob));
  sections[section] = body;
  return lnt::join_sections(sections);
}

std::string zlib_of(std::string_view bytes) {
  constexpr uint32_t kModulus = 65521;
  uint32_t low = 1;
  uint32_t high = 0;
  for (const char c : bytes) {
    low = (low + static_cast<uint8_t>(c)) % kModulus;
    high = (high + low) % kModulus;
  }
  std::string out = "\x78\x9C";
  do {
    const std::string_view block = bytes.substr(0, UINT16_MAX);
    bytes.remove_prefix(block.size());
    out += bytes.empty() ? '\1' : '\0';
    append_fixed(out, block.size(), 2);
    append_fixed(out, ~block.size(), 2);
    out += block;
  } while (!bytes.empty());
  append_fixed(out, __builtin_bswap32(high << 16 | low), 4);
  return out;
}

void for_each_damage(std::string_view bytes, const std::vector<int>& masks,
                     const std::function<void(std::string_view)>& visit) {
  std::string changed(bytes);
  for (size_t at = 0; at < bytes.size(); ++at) {
    // A copy, so that a sanitizer sees a read past its end.
    const std::vector<char> prefix(bytes.begin(), bytes.begin() + at);
    visit({prefix.data(), prefix.size()});
    for (const int mask : masks) {
      changed[at] = static_cast<char>(bytes[at] ^ mask);
      visit(changed);
    }
    changed[at] = bytes[at];
  }
}

}  // namespace ingle::testing
