#pragma once

#include <cstdint>
#include <string_view>

#include "base/gzip_codec.h"
#include "base/result.h"
#include "delta/delta.h"

namespace ingle::library {

// All the memory that one step needs beside the stream's state.
struct Workspace {
  delta::Scratch scratch;
  GzipCodec gzip;
  std::string_view last_delta;

  // As Gzip::expand(), with less to say about damage: that would take a second compression library.
  Result<std::string_view> expand(std::string_view input, uint64_t max_bytes);

  bool is_in_last_delta(const void* address) const;
  size_t bytes() const { return scratch.bytes() + gzip.buffer_bytes(); }
};

}  // namespace ingle::library
