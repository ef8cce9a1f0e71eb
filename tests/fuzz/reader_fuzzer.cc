// usage: reader_fuzzer --target=NAME [libFuzzer's arguments]
// An input is a file. NAME is a row of the table of formats, or "detection" for all that read_profile() does.
#include "formats/formats.h"
#include "formats/pprof.h"
#include "formats/testing/lazy_comparison.h"
#include "fuzzer.h"
#include "profile_checks.h"
#include "wrapping.h"

namespace ingle::fuzz {
namespace {

// Low enough for small inputs to reach.
constexpr Limits kLimits = {
    .max_profile_bytes = kMiB, .max_profile_frames = 20'000, .max_line_bytes = 100'000, .max_sample_types = 32};

const Format* chosen = nullptr;  // Null for detection.

Status choose(std::string_view name) {
  for (const Format& format : all_formats()) {
    if (format.name == name) chosen = &format;
  }
  if (chosen != nullptr || name == kDetection) return {};
  return fail(Fault::kUsage, "--target must be " + std::string(kDetection) + " or one of " + format_names());
}

Status try_file(std::string_view file) {
  if (chosen == nullptr) return check_outcome(read_profile(file, kLimits), kLimits);
  if (chosen->has_digests) INGLE_TRY(testing::compare_lazy_reading(file, kLimits));
  Result<Input> input = Input::of_bytes(file, kLimits);
  if (!input || input->start().empty() || !chosen->looks_like(input->start())) return {};
  return check_outcome(chosen->read(*input, kLimits), kLimits);
}

std::string change_content(std::string_view content, Mutator& mutator) {
  if (looks_like_pprof(content)) return mutator.change_message(content);
  const bool is_text = content.find('\0') == std::string_view::npos;
  return is_text && mutator.one_in(2) ? mutator.change_text(content) : Mutator::change_bytes(std::string(content));
}

// Hardly any change to compressed data passes its checksum, so most are made to the content.
std::string change_file(std::string_view file, Mutator& mutator) {
  const std::optional<std::string> content = unwrap(file, kLimits);
  if (!content || mutator.one_in(3)) return Mutator::change_bytes(std::string(file));
  const std::string changed = change_content(*content, mutator);
  return mutator.one_in(2) ? wrap(changed, mutator.below(kWrappings)) : changed;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  constexpr std::string_view kFlag = "--target=";  // libFuzzer ignores flags with two dashes.
  const std::string_view first = *argc > 1 ? (*argv)[1] : "";
  require(choose(first.starts_with(kFlag) ? first.substr(kFlag.size()) : ""));
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  require(try_file(as_text(data, size)));
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  Mutator mutator(seed);
  const std::string_view file = as_text(data, size);
  return hand_back(chosen == nullptr ? change_file(file, mutator) : change_content(file, mutator), data, size,
                   max_size);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace ingle::fuzz
