#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "delta/buffer.h"
#include "delta/header.h"
#include "delta/samples.h"

namespace ingle::delta {

// Writes a delta by copying the parts of the current profile that its samples use. Nothing is renumbered.
class Output {
 public:
  // The result is valid until the next call.
  std::string_view write(const SamplePath& path, const Samples& samples, std::span<const uint32_t> rows,
                         const Header& header, int64_t duration);

  size_t bytes() const { return out_.bytes() + used_locations_.bytes() + used_functions_.bytes() + items_.bytes(); }

 private:
  std::span<const uint32_t> list_used(const bool* used, size_t count);
  char* write_locations(const Samples& samples, char* out);
  char* write_functions(const Samples& samples, char* out);

  Buffer<char> out_;
  Buffer<bool> used_locations_;
  Buffer<bool> used_functions_;
  Buffer<uint32_t> items_;
};

}  // namespace ingle::delta
