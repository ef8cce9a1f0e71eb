// Takes a disassembler's line apart, whatever the architecture.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.h"

namespace ingle::assembly {

// The parts of "f2 e9 00 01 00 00 \tbnd jmp 1360 <main+0x40>  # comment". The encoding and LLVM's markup are dropped.
struct Statement {
  std::string prefixes;  // Each with a space after it.
  std::string mnemonic;  // In lower case.
  std::string operands;
  std::string symbol;  // From between the angle brackets, also those of a comment.
  std::string comment;
  bool symbol_in_comment = false;

  std::string_view first_operand() const;
  std::string_view last_operand() const;
};

Statement split_statement(std::string_view text);

// "main" and "+0x40".
std::pair<std::string_view, std::string_view> split_offset(std::string_view symbol);

// Hexadecimal after "0x", and otherwise in `base`. A negative number wraps around.
std::optional<uint64_t> parse_number(std::string_view text, int base);

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

constexpr bool in_word(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

// Calls `visit` for each word or number, and for each other character but a space.
template <class Visit>
void for_tokens(std::string_view operands, Visit visit) {
  while (!operands.empty()) {
    size_t length = 1;
    while (in_word(operands[0]) && length < operands.size() && in_word(operands[length])) ++length;
    if (operands[0] != ' ') visit(operands.substr(0, length));
    operands.remove_prefix(length);
  }
}

}  // namespace ingle::assembly
