// An input is a file, gzipped or not. If it can be read, it must keep its totals when written and read again.
#include <algorithm>
#include <cmath>

#include "base/gzip.h"
#include "formats/formats.h"
#include "formats/pprof.h"
#include "fuzzer.h"

namespace ingle::fuzz {
namespace {

// Low enough for small inputs to reach.
constexpr Limits kLimits = {.max_profile_bytes = 1 << 16, .max_profile_frames = 5000, .max_sample_types = 16};

// A column whose sum outgrew 64 bits is rounded when read, and each value is written as 64 bits at most.
bool kept_total(const Column& before, const Column& after) {
  const auto* rounded = std::get_if<std::vector<double>>(&before.values);
  if (rounded == nullptr) return before.total() == after.total();
  double total = 0;
  double magnitude = 0;
  for (const double value : *rounded) {
    total += std::clamp(value, -0x1p63, 0x1p63);
    magnitude += std::abs(value);
  }
  return std::abs(total - as_double(after.total())) <= magnitude * 1e-12;
}

Status check_round_trip(const Profile& before, bool gzipped) {
  const std::string plain = write_pprof(before);
  INGLE_ASSIGN(const Profile after, read_profile(gzipped ? std::string(Gzip().compress(plain)) : plain, {}));
  const auto same = [](const Column& a, const Column& b) { return a.type == b.type && kept_total(a, b); };
  if (std::equal(before.columns.begin(), before.columns.end(), after.columns.begin(), after.columns.end(), same)) {
    return {};
  }
  return fail(Fault::kInternal, "writing and reading changed a sample type or its total");
}

// Hardly any change to gzip data passes its checksum, so half of them are made to the content.
std::string change_file(std::string_view file, Mutator& mutator) {
  static Gzip gzip;
  const Result<std::string_view> content = gzip.expand(file, kLimits.max_profile_bytes);
  if (!content || (is_gzip(file) && mutator.one_in(2))) return Mutator::change_bytes(std::string(file));
  const std::string changed = mutator.change_message(*content);
  return mutator.one_in(is_gzip(file) ? 2 : 32) ? std::string(gzip.compress(changed)) : changed;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view file = as_text(data, size);
  if (const Result<Profile> profile = read_profile(file, kLimits)) require(check_round_trip(*profile, is_gzip(file)));
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  Mutator mutator(seed);
  return hand_back(change_file(as_text(data, size), mutator), data, size, max_size);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace ingle::fuzz
