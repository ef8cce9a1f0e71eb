#include "base/gzip_codec.h"

#include <libdeflate.h>

#include <algorithm>
#include <new>

namespace ingle {
namespace {

// The size in a trailer is believed up to this many times the input. Profiles expand about 3 to 10 times.
constexpr uint64_t kPlausibleExpansion = 32;

// Readable bytes after every result, so that a JSON parser can take it as it is.
constexpr size_t kPadding = 64;

// Level 1 is much the fastest, but on long inputs it comes out a tenth larger than other libraries' default.
constexpr size_t kLongInputBytes = 256 << 10;
constexpr int kShortInputLevel = 1;
constexpr int kLongInputLevel = 2;

}  // namespace

uint64_t likely_expanded_size(std::string_view gzip, uint64_t max_bytes) {
  uint64_t size = 0;
  for (size_t i = 1; i <= std::min<size_t>(4, gzip.size()); ++i) {
    size = size << 8 | static_cast<uint8_t>(gzip[gzip.size() - i]);
  }
  return size <= std::min(max_bytes, kPlausibleExpansion * gzip.size()) ? size : 0;
}

void GzipCodec::Room::reserve(size_t size) {
  if (bytes_ && size <= size_) return;
  const size_t generous = size + size / 4;  // The next profile is usually a little larger.
  bytes_ = std::make_unique_for_overwrite<char[]>(generous + kPadding);
  size_ = generous;
}

void GzipCodec::Free::operator()(libdeflate_compressor* compressor) const { libdeflate_free_compressor(compressor); }

void GzipCodec::Free::operator()(libdeflate_decompressor* decompressor) const {
  libdeflate_free_decompressor(decompressor);
}

GzipCodec::Expansion GzipCodec::expand(std::string_view input, uint64_t room, uint64_t max_bytes) {
  if (!decompressor_) decompressor_.reset(libdeflate_alloc_decompressor());
  if (!decompressor_) throw std::bad_alloc();
  expanded_.reserve(room);
  const size_t usable = std::min<uint64_t>(expanded_.size(), max_bytes);
  size_t written = 0;
  for (size_t read = 0; read < input.size();) {
    size_t member_in = 0;
    size_t member_out = 0;
    const libdeflate_result result =
        libdeflate_gzip_decompress_ex(decompressor_.get(), &input[read], input.size() - read,
                                      expanded_.data() + written, usable - written, &member_in, &member_out);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE) return {.end = Expansion::kNeedsRoom, .member = read};
    if (result != LIBDEFLATE_SUCCESS) return {.end = Expansion::kDamaged, .member = read};
    read += member_in;
    written += member_out;
  }
  return {.end = Expansion::kDone, .bytes = {expanded_.data(), written}};
}

libdeflate_compressor* GzipCodec::compressor_for(size_t size) {
  if (!short_compressor_) short_compressor_.reset(libdeflate_alloc_compressor(kShortInputLevel));
  if (!long_compressor_) long_compressor_.reset(libdeflate_alloc_compressor(kLongInputLevel));
  if (!short_compressor_ || !long_compressor_) throw std::bad_alloc();
  return (size < kLongInputBytes ? short_compressor_ : long_compressor_).get();
}

std::string_view GzipCodec::compress(std::string_view input, size_t largest) {
  libdeflate_compressor* compressor = compressor_for(input.size());
  compressed_.reserve(libdeflate_gzip_compress_bound(compressor, std::max(input.size(), largest)));
  char* out = compressed_.data();
  return {out, libdeflate_gzip_compress(compressor, input.data(), input.size(), out, compressed_.size())};
}

}  // namespace ingle
