#include "delta/sample_loops.h"

namespace ingle::delta {
namespace {

struct Kernels : PortableBits {
  using Vector [[gnu::vector_size(16)]] = uint64_t;

  // Takes ids of one or two bytes. Their sizes are hard to predict, so it writes a frame for every byte, and moves on
  // to the next frame only after an id's last byte.
  static Frame* decode_frames(std::string_view packed, uint64_t highest, Frame* out) {
    uint32_t previous = 0;  // The byte before, if it began an id.
    uint32_t largest_less_one = 0;
    uint32_t too_long = 0;
    for (const char letter : packed) {
      const uint32_t byte = static_cast<uint8_t>(letter);
      const uint32_t more = byte >> 7;
      const uint32_t id = previous != 0 ? (byte << 7) + previous - 0x80 : byte;
      *out = id;
      out += 1 - more;
      largest_less_one = std::max(largest_less_one, (id - 1) & (more - 1));
      too_long |= previous & byte;
      previous = byte & (0 - more);
    }
    return ((too_long | previous) & 0x80) == 0 && largest_less_one < highest ? out : nullptr;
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
