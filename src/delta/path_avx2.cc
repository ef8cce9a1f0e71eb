// Only functions marked INGLE_AVX2 may use the new instructions, and the shared templates get them by being inlined
// there. A compiler flag for the whole file would let them into inline functions that other files share.
#include "base/cpu.h"
#include "delta/sample_loops.h"

#if defined(__x86_64__)
#include <immintrin.h>

#include "delta/id_shuffles.h"

#define INGLE_AVX2 gnu::target("avx2,bmi,bmi2,popcnt")

namespace ingle::delta {
namespace {

struct Kernels {
  using Vector [[gnu::vector_size(32)]] = uint64_t;

  [[INGLE_AVX2]] static uint64_t join_septets(uint64_t word) { return _pext_u64(word, ~kHighBits); }
  [[INGLE_AVX2]] static uint64_t split_septets(uint64_t value) { return _pdep_u64(value, ~kHighBits); }

  // Finds the ends of all the values at once, so that none waits for the size of the one before.
  [[INGLE_AVX2]] static bool decode_values(std::string_view packed, std::span<int64_t> values) {
    if (packed.size() > 32) return false;
    const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(packed.data()));
    uint64_t stops = _bzhi_u64(~static_cast<uint32_t>(_mm256_movemask_epi8(bytes)), packed.size());
    if (static_cast<size_t>(_mm_popcnt_u64(stops)) != values.size()) return false;
    uint64_t start = 0;
    uint64_t last_bytes = 0;
#pragma GCC unroll 4
    for (int64_t& value : values) {
      const uint64_t last = _tzcnt_u64(stops) - start;
      value = static_cast<int64_t>(_bzhi_u64(join_septets(load_word(packed.data() + start)), 7 * last + 7));
      last_bytes |= last;
      start += last + 1;
      stops &= stops - 1;
    }
    return last_bytes < 8 && start == packed.size();
  }

  // The ids that end in the eight bytes at `group`, then zeros. The byte before a list is its length, and can be read.
  [[INGLE_AVX2]] static __m128i decode_group(const char* group, uint64_t stops) {
    const __m128i window = _mm_loadu_si128(reinterpret_cast<const __m128i*>(group - 1));
    const __m128i shuffle = _mm_load_si128(reinterpret_cast<const __m128i*>(&kShuffles[stops & 0x1FF]));
    const __m128i septets = _mm_shuffle_epi8(_mm_and_si128(window, _mm_set1_epi8(0x7F)), shuffle);
    return _mm_maddubs_epi16(_mm_set1_epi16(static_cast<int16_t>(0x8001)), septets);  // low + 128 * high
  }

  // Takes ids of one or two bytes, 32 bytes at a time.
  template <int kShift>
  [[INGLE_AVX2]] static Frame* decode_frames(std::string_view packed, uint64_t highest, Frame* out) {
    __m128i largest = _mm_setzero_si128();
    uint64_t unusual = 0;
    uint64_t stop_before = 1;
    for (size_t done = 0; done < packed.size(); done += 32) {
      const char* chunk = packed.data() + done;
      const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(chunk));
      const uint64_t inside = _bzhi_u64(UINT32_MAX, std::min<size_t>(packed.size() - done, 32));
      const uint64_t stops = ~static_cast<uint32_t>(_mm256_movemask_epi8(bytes)) & inside;
      const auto zeros = static_cast<uint32_t>(_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_setzero_si256())));
      const uint64_t window_stops = stops << 1 | stop_before;
      unusual |= (zeros | ~(stops | window_stops)) & inside;  // An id of 0, or one that goes on to a third byte.
#pragma GCC unroll 4
      for (unsigned at = 0; at < 32; at += 8) {
        const __m128i ids = decode_group(chunk + at, window_stops >> at);
        largest = _mm_max_epu16(largest, ids);
        Frame* frames = out + _mm_popcnt_u64(stops & ((uint64_t{1} << at) - 1));
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(frames), _mm256_cvtepu16_epi32(_mm_slli_epi16(ids, kShift)));
      }
      out += _mm_popcnt_u64(stops);
      stop_before = stops >> 31;
    }
    const __m128i limit = _mm_set1_epi16(static_cast<int16_t>(std::min<uint64_t>(highest, INT16_MAX)));
    unusual |= static_cast<uint32_t>(_mm_movemask_epi8(_mm_cmpgt_epi16(largest, limit)));
    unusual |= static_cast<uint8_t>(*(packed.data() + packed.size() - 1)) & 0x80;  // The last id is cut off.
    return unusual == 0 ? out : nullptr;
  }
};

[[INGLE_AVX2, gnu::flatten]] Status read(const Samples& samples) { return read_samples<Kernels>(samples); }

[[INGLE_AVX2, gnu::flatten]] char* write(const Samples& samples, std::span<const uint32_t> rows, bool* used_locations,
                                         char* out) {
  return write_samples<Kernels>(samples, rows, used_locations, out);
}

}  // namespace

const SamplePath* avx2_path() {
  static constexpr SamplePath kPath = {"avx2", read, write};
  return cpu_has_avx2() ? &kPath : nullptr;
}

}  // namespace ingle::delta

#else

const ingle::delta::SamplePath* ingle::delta::avx2_path() { return nullptr; }

#endif
