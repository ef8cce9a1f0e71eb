#include "assembly/syntax.h"

#include <charconv>

namespace ingle::assembly {
namespace {

constexpr size_t kNotFound = std::string_view::npos;
constexpr std::string_view kHexDigits = "0123456789abcdefABCDEF";
constexpr std::string_view kHexOrSpace = "0123456789abcdefABCDEF ";

size_t markup_length(std::string_view text) {
  for (const std::string_view tag : {"<reg:", "<imm:", "<mem:", "<target:"}) {
    // "<mem::swap>" is a symbol.
    if (text.starts_with(tag) && !text.substr(tag.size()).starts_with(':')) return tag.size();
  }
  return 0;
}

// With spaces for tabs, and without LLVM's tags, as in <mem:8(<reg:%rax>)>.
std::string plain(std::string_view text) {
  std::string out;
  size_t open_tags = 0;
  while (!text.empty()) {
    const size_t tag = text[0] == '<' ? markup_length(text) : 0;
    if (tag != 0) {
      ++open_tags;
    } else if (text[0] == '>' && open_tags != 0) {
      --open_tags;
    } else {
      out += text[0] == '\t' ? ' ' : text[0];
    }
    text.remove_prefix(std::max<size_t>(tag, 1));
  }
  return out;
}

// Bytes or words in hex may come first. Some mnemonics are hex as well, such as fadd and dc, but no space and tab
// follow those. GNU continues a long encoding on a line that has nothing else.
std::string_view without_encoding(std::string_view text) {
  const size_t end = std::min(text.find_first_not_of(kHexOrSpace), text.size());
  const bool is_column = end < text.size() && end > 0 && text[end] == '\t' && text[end - 1] == ' ';
  const bool is_bytes = text.size() > 2 && text[2] == ' ' && (end == text.size() || text[end] == '\t');
  if (is_column || is_bytes) return trim(text.substr(end));
  while (true) {
    const std::string_view word = text.substr(0, text.find_first_of(" \t"));
    const bool is_hex = word.size() % 2 == 0 && word.find_first_not_of(kHexDigits) == kNotFound;
    if (!is_hex || std::none_of(word.begin(), word.end(), is_digit)) return text;
    text = trim(text.substr(word.size()));
  }
}

bool is_prefix(std::string_view word) {
  return word.starts_with("rex") || word.starts_with('{') ||
         is_one_of(word, {"lock", "rep", "repe", "repz", "repne", "repnz", "bnd", "notrack", "cs", "ds", "es", "fs",
                          "gs", "ss", "data16", "data32", "addr32", "xacquire", "xrelease"});
}

// "#" before a digit is an immediate of Arm's.
size_t comment_start(std::string_view text) {
  return std::min({text.find("# "), text.find("##"), text.find("//"), text.find(" ;"), text.size()});
}

void split_operands(std::string_view text, Statement& statement) {
  const size_t open = text.find('<');
  const size_t close = text.rfind('>');
  const bool has_symbol = open != kNotFound && close != kNotFound && open < close;
  const std::string_view front = has_symbol ? text.substr(0, open) : text;
  const size_t comment = comment_start(front);
  statement.operands = trim(front.substr(0, comment));
  statement.comment = trim(front.substr(comment));
  if (!has_symbol) return;
  statement.symbol = text.substr(open + 1, close - open - 1);
  statement.symbol_in_comment = comment < front.size();
}

}  // namespace

std::string_view Statement::first_operand() const {
  return trim(std::string_view(operands).substr(0, operands.find(',')));
}

std::string_view Statement::last_operand() const {
  return trim(std::string_view(operands).substr(operands.rfind(',') + 1));
}

Statement split_statement(std::string_view text) {
  const std::string line = plain(without_encoding(trim(text)));
  Statement statement;
  for (std::string_view rest = line;;) {
    const std::string_view word = rest.substr(0, rest.find(' '));
    rest = trim(rest.substr(word.size()));
    // A hint may follow, as in "jne,pt".
    statement.mnemonic = to_lower(word.substr(0, word.find_first_of(",;")));
    if (rest.empty() || !is_prefix(statement.mnemonic)) {
      split_operands(rest, statement);
      return statement;
    }
    (statement.prefixes += statement.mnemonic) += ' ';
  }
}

std::pair<std::string_view, std::string_view> split_offset(std::string_view symbol) {
  const size_t sign = symbol.find_last_of("+-");
  if (sign == kNotFound || !parse_number(symbol.substr(sign + 1), 10)) return {symbol, {}};
  return {symbol.substr(0, sign), symbol.substr(sign)};
}

std::optional<uint64_t> parse_number(std::string_view text, int base) {
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.starts_with("0x") || text.starts_with("0X")) {
    text.remove_prefix(2);
    base = 16;
  }
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return is_negative ? 0 - number : number;
}

}  // namespace ingle::assembly
