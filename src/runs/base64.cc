#include "runs/base64.h"

#include <fmt/core.h>

#include <array>
#include <cstdint>

#include "base/text.h"

namespace ingle::runs {
namespace {

constexpr uint8_t kSpace = 64;
constexpr uint8_t kPadding = 65;
constexpr uint8_t kStray = 66;

constexpr std::array<uint8_t, 256> kDigits = [] {
  constexpr std::string_view kAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::array<uint8_t, 256> digits{};
  digits.fill(kStray);
  for (uint8_t i = 0; i < 64; ++i) digits[static_cast<uint8_t>(kAlphabet[i])] = i;
  for (const char space : std::string_view(" \t\n\v\f\r")) digits[static_cast<uint8_t>(space)] = kSpace;
  digits['='] = kPadding;
  return digits;
}();

}  // namespace

Result<std::string> decode_base64(std::string_view text) {
  std::string bytes(text.size() / 4 * 3, '\0');
  char* out = bytes.data();
  uint32_t group = 0;
  int filled = 0;
  size_t padding = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    uint8_t digit = kDigits[static_cast<uint8_t>(text[i])];
    if (digit >= kSpace || padding != 0) {
      if (digit == kSpace) continue;
      if (digit != kPadding || filled < 2) {
        return fail(Fault::kBadInput,
                    fmt::format("it is not base64: {} cannot stand at byte {}", in_quotes(text.substr(i, 1)), i));
      }
      ++padding;
      digit = 0;
    }
    group = group << 6 | digit;
    if (++filled < 4) continue;
    for (const int shift : {16, 8, 0}) *out++ = static_cast<char>(group >> shift);
    filled = 0;
  }
  if (filled != 0) return fail(Fault::kBadInput, "it is not base64: it is cut short, or lacks its = padding");
  bytes.resize(out - bytes.data() - padding);
  return bytes;
}

}  // namespace ingle::runs
