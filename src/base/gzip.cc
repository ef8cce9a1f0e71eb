#include "base/gzip.h"

#include <fmt/core.h>
#include <libdeflate.h>

#include <algorithm>
#include <string>

namespace ingle {
namespace {

constexpr int kLevel = 1;

Failure too_large(uint64_t max_bytes) {
  return fail(Fault::kTooLarge,
              fmt::format("the profile is over the limit of {} bytes (max_profile_bytes)", max_bytes));
}

}  // namespace

bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

struct Gzip::State {
  std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor{
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor};
  std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor{
      libdeflate_alloc_compressor(kLevel), libdeflate_free_compressor};
  std::string expanded;
  std::string compressed;
};

Gzip::Gzip() : state_(std::make_unique<State>()) {}
Gzip::~Gzip() = default;

Result<std::string_view> Gzip::expand(std::string_view input, uint64_t max_bytes) {
  if (!is_gzip(input)) return input.size() <= max_bytes ? Result<std::string_view>(input) : too_large(max_bytes);
  std::string& out = state_->expanded;
  size_t read = 0;
  size_t written = 0;
  while (read < input.size()) {
    size_t member_in = 0;
    size_t member_out = 0;
    const size_t room = std::min<uint64_t>(out.size(), max_bytes);
    const auto result = libdeflate_gzip_decompress_ex(state_->decompressor.get(), &input[read], input.size() - read,
                                                      out.data() + written, room - written, &member_in, &member_out);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE) {
      if (room == max_bytes) return too_large(max_bytes);
      out.resize(std::min<uint64_t>(std::max(2 * room, 6 * input.size()), max_bytes));
      continue;
    }
    if (result != LIBDEFLATE_SUCCESS) {
      return fail(Fault::kBadInput, fmt::format("the gzip member at byte {} is damaged or cut off", read));
    }
    read += member_in;
    written += member_out;
  }
  return std::string_view(out.data(), written);
}

std::string_view Gzip::compress(std::string_view input) {
  std::string& out = state_->compressed;
  out.resize(std::max(out.size(), libdeflate_gzip_compress_bound(state_->compressor.get(), input.size())));
  return {out.data(),
          libdeflate_gzip_compress(state_->compressor.get(), input.data(), input.size(), out.data(), out.size())};
}

}  // namespace ingle
