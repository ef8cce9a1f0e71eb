// Every AArch64 processor has NEON, so this path needs no compiler flag and no check at run time.
#include "delta/sample_loops.h"

#if defined(__aarch64__)
#include <arm_neon.h>

#include "delta/id_shuffles.h"

namespace ingle::delta {
namespace {

constexpr uint8x16_t kPositions = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
constexpr uint8x16_t kBitOfByte = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};

uint8x16_t load(const char* at) { return vld1q_u8(reinterpret_cast<const uint8_t*>(at)); }

// All ones in each byte that is not the last of its number.
uint8x16_t goes_on(uint8x16_t bytes) { return vcltzq_s8(vreinterpretq_s8_u8(bytes)); }

// One bit for each of 32 bytes that are all ones or all zeros. NEON has no instruction for it, so neighbours are added.
uint32_t as_bits(uint8x16_t first, uint8x16_t second) {
  const uint8x16_t pairs = vpaddq_u8(vandq_u8(first, kBitOfByte), vandq_u8(second, kBitOfByte));
  const uint8x16_t fours = vpaddq_u8(pairs, pairs);
  return vgetq_lane_u32(vreinterpretq_u32_u8(vpaddq_u8(fours, fours)), 0);
}

// The ids that end in the eight bytes at `group`, then zeros. `stops` is as for shuffle_for().
uint16x8_t decode_group(const char* group, uint64_t stops) {
  const uint8x16_t shuffle = vld1q_u8(kShuffles[stops & 0x1FF].sources);
  const uint16x8_t pairs = vreinterpretq_u16_u8(vqtbl1q_u8(load(group - 1), shuffle));
  return vsliq_n_u16(pairs, vshrq_n_u16(pairs, 8), 7);  // The second byte, over the top bit of the first.
}

// Marks in `unusual` what decode_frames() declines: a zero, or an id that goes on to a third byte. Returns all ones in
// each byte that ends an id. Only the first `size` bytes count. The byte before a list ends its length, as if an id.
uint8x16_t find_stops(const char* chunk, size_t size, uint8x16_t& unusual) {
  const uint8x16_t bytes = load(chunk);
  const uint8x16_t inside = vcltq_u8(kPositions, vdupq_n_u8(static_cast<uint8_t>(std::min<size_t>(size, 16))));
  const uint8x16_t too_long = goes_on(vandq_u8(bytes, load(chunk - 1)));
  unusual = vorrq_u8(unusual, vandq_u8(inside, vorrq_u8(vceqzq_u8(bytes), too_long)));
  return vbicq_u8(inside, goes_on(bytes));
}

struct Kernels : PortableBits {
  using Vector = uint64x2_t;

  // Finds the ends of all the values at once, so that none waits for the size of the one before.
  static bool decode_values(std::string_view packed, std::span<int64_t> values) {
    if (packed.size() > 32) return false;
    const uint64_t inside = (uint64_t{1} << packed.size()) - 1;
    uint64_t stops = ~as_bits(goes_on(load(packed.data())), goes_on(load(packed.data() + 16))) & inside;
    size_t start = 0;
    for (int64_t& value : values) {
      const size_t size = std::countr_zero(stops) + 1 - start;
      if (size > sizeof(uint64_t)) return false;  // Also if there are too few values.
      value = static_cast<int64_t>(join_septets(load_word(packed.data() + start) & (UINT64_MAX >> (64 - 8 * size))));
      start += size;
      stops &= stops - 1;
    }
    return start == packed.size();
  }

  // Takes ids of one or two bytes, 32 bytes at a time.
  template <int kShift>
  static Frame* decode_frames(std::string_view packed, uint64_t highest, Frame* out) {
    uint16x8_t largest = vdupq_n_u16(0);
    uint8x16_t unusual = vdupq_n_u8(0);
    uint64_t stop_before = 1;
    for (size_t done = 0; done < packed.size(); done += 32) {
      const char* chunk = packed.data() + done;
      const size_t left = packed.size() - done;
      const uint64_t stops =
          as_bits(find_stops(chunk, left, unusual), find_stops(chunk + 16, left - std::min<size_t>(left, 16), unusual));
      const uint64_t window_stops = stops << 1 | stop_before;
      const uint64_t counts = vget_lane_u64(vreinterpret_u64_u8(vcnt_u8(vcreate_u8(stops))), 0);  // A byte a group.
#pragma GCC unroll 4
      for (unsigned at = 0; at < 32; at += 8) {
        const uint16x8_t ids = decode_group(chunk + at, window_stops >> at);
        largest = vmaxq_u16(largest, ids);
        vst1q_u32(out, vshlq_n_u32(vmovl_u16(vget_low_u16(ids)), kShift));
        vst1q_u32(out + 4, vshlq_n_u32(vmovl_high_u16(ids), kShift));
        out += counts >> at & 0xFF;
      }
      stop_before = stops >> 31;
    }
    const bool cut_off = !packed.empty() && static_cast<uint8_t>(packed.back()) >= 0x80;
    return cut_off || vmaxvq_u8(unusual) != 0 || vmaxvq_u16(largest) > highest ? nullptr : out;
  }
};

[[gnu::flatten]] Status read(const Samples& samples) { return read_samples<Kernels>(samples); }

[[gnu::flatten]] char* write(const Samples& samples, std::span<const uint32_t> rows, bool* used_locations, char* out) {
  return write_samples<Kernels>(samples, rows, used_locations, out);
}

}  // namespace

const SamplePath* neon_path() {
  static constexpr SamplePath kPath = {"neon", read, write};
  return &kPath;
}

}  // namespace ingle::delta

#else

const ingle::delta::SamplePath* ingle::delta::neon_path() { return nullptr; }

#endif
