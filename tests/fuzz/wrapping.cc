#include "wrapping.h"

#include <lz4frame.h>
#include <zstd.h>

#include "base/gzip.h"
#include "base/input.h"

namespace ingle::fuzz {
namespace {

std::string as_zstd(std::string_view content) {
  std::string out(ZSTD_compressBound(content.size()), '\0');
  out.resize(ZSTD_compress(out.data(), out.size(), content.data(), content.size(), 1));
  return out;
}

std::string as_lz4(std::string_view content) {
  std::string out(LZ4F_compressFrameBound(content.size(), nullptr), '\0');
  out.resize(LZ4F_compressFrame(out.data(), out.size(), content.data(), content.size(), nullptr));
  return out;
}

// Each byte becomes a character.
std::string as_utf16(std::string_view content, bool big_endian) {
  std::string out = big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char c : content) out += {big_endian ? '\0' : c, big_endian ? c : '\0'};
  return out;
}

}  // namespace

std::string wrap(std::string_view content, size_t kind) {
  static Gzip gzip;
  if (kind == 0) return std::string(gzip.compress(content));
  if (kind == 1) return as_zstd(content);
  if (kind == 2) return as_lz4(content);
  return as_utf16(content, kind == 3);
}

std::optional<std::string> unwrap(std::string_view file, const Limits& limits) {
  Result<Input> input = Input::of_bytes(file, limits);
  if (!input) return {};
  const Result<std::string_view> content = input->whole();
  if (!content) return {};
  return std::string(*content);
}

}  // namespace ingle::fuzz
