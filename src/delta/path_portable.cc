#include "delta/sample_loops.h"

namespace ingle::delta {
namespace {

struct Kernels : PortableBits {
  using Vector [[gnu::vector_size(16)]] = uint64_t;

  // Without vector instructions, nothing beats the general code.
  static bool decode_values(std::string_view /*packed*/, std::span<int64_t> /*values*/) { return false; }

  // Takes ids of one or two bytes. Their sizes are hard to predict, so it does not branch on them.
  template <int kShift>
  static Frame* decode_frames(std::string_view packed, uint64_t highest, Frame* out) {
    const char* at = packed.data();
    const char* end = at + packed.size();
    const uint64_t limit = std::min<uint64_t>(highest, 0x3FFF);  // The start of a longer id looks larger than this.
    uint64_t unusual = 0;                                        // Its top bit is set by an id that is out of range.
    while (at < end) {
      const auto first = static_cast<uint8_t>(at[0]);
      const uint64_t more = first >> 7;
      const uint64_t id = first + (((uint64_t{static_cast<uint8_t>(at[1])} << 7) - 0x80) & (0 - more));
      unusual |= (id - 1) | (limit - id);
      *out++ = static_cast<Frame>(id << kShift);
      at += 1 + more;
    }
    return at == end && unusual >> 63 == 0 ? out : nullptr;
  }
};

[[gnu::flatten]] Status read(const Samples& samples) { return read_samples<Kernels>(samples); }

[[gnu::flatten]] char* write(const Samples& samples, std::span<const uint32_t> rows, bool* used_locations, char* out) {
  return write_samples<Kernels>(samples, rows, used_locations, out);
}

}  // namespace

const SamplePath& portable_path() {
  static constexpr SamplePath kPath = {"portable", read, write};
  return kPath;
}

}  // namespace ingle::delta
