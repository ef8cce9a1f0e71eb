#include "formats/formats.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/text_stream.h"
#include "formats/addresses.h"
#include "formats/cpuprofile.h"
#include "formats/folded.h"
#include "formats/jemalloc.h"
#include "formats/jfr.h"
#include "formats/julia_tree.h"
#include "formats/legacy_pprof.h"
#include "formats/lnt.h"
#include "formats/other_files.h"
#include "formats/otlp.h"
#include "formats/perf_data.h"
#include "formats/perf_script.h"
#include "formats/pprof.h"
#include "formats/speedscope.h"
#include "lnt/reader.h"
#include "symbols/demangle.h"

namespace ingle {
namespace {

Result<Profile> read_whole_pprof(Input& input, const Limits& limits) {
  INGLE_ASSIGN(const std::string_view bytes, input.whole());
  return read_pprof(bytes, limits);
}

// Text passes for pprof if a name in it holds a control character, such as the bell that ends an escape sequence. But
// all of pprof has a zero byte, for its empty string, and any long part of it has small numbers.
bool looks_like_pprof_not_text(std::string_view start) {
  constexpr size_t kLongPart = size_t{64} << 10;
  if (!looks_like_pprof(start)) return false;
  const int least_of_text = start.size() < kLongPart ? 1 : '\a';
  const auto is_binary = [&](char c) { return static_cast<uint8_t>(c) < least_of_text; };
  return std::any_of(start.begin(), start.end(), is_binary) ||
         !(looks_like_folded(start) || looks_like_perf_script(start));
}

constexpr auto kFormats = std::to_array<Format>({
    {"jfr", looks_like_jfr, read_jfr},
    {"perf-data", looks_like_perf_data, read_perf_data},
    {"otlp", looks_like_otlp, read_otlp},
    {"jemalloc", looks_like_jemalloc, read_jemalloc},
    {"legacy-pprof", looks_like_legacy_pprof, read_legacy_pprof},
    {"lnt", looks_like_lnt, read_lnt},
    {.name = "lnt-v1", .looks_like = looks_like_lnt_version1, .read = read_lnt, .refusal = lnt::kVersion1Refusal},
    {.name = "pprof", .looks_like = looks_like_pprof_not_text, .read = read_whole_pprof, .has_digests = true},
    {"speedscope", looks_like_speedscope, read_speedscope},
    {"cpuprofile", looks_like_cpuprofile, read_cpuprofile},
    {"julia-tree", looks_like_julia_tree, read_julia_tree},
    {"perf-script", looks_like_perf_script, read_perf_script},
    {.name = "folded",
     .looks_like = looks_like_folded,
     .read = read_folded,
     .keeps_spelling = true,
     .bare_counts = true},
});

Failure not_read(const OtherFile& other) {
  return fail(Fault::kBadInput,
              fmt::format("this looks like {}, which is in no format that Ingle reads; {}", other.what, other.advice));
}

Result<Profile> read_as(const Format& format, Input& input, const Limits& limits) {
  INGLE_ASSIGN(Profile profile, in_context(fmt::format("as {}", format.name), format.read(input, limits)));
  if (format.keeps_spelling) return profile;
  return with_demangled_names(std::move(profile));
}

}  // namespace

std::span<const Format> all_formats() { return kFormats; }

std::string format_names() {
  std::vector<std::string> names;
  for (const Format& format : all_formats()) names.emplace_back(format.name);
  return join(names, ", ");
}

Result<const Format*> detect_format(const Input& input) {
  const std::string_view start = input.start();
  if (start.empty()) return fail(Fault::kBadInput, "the profile is empty");
  // These come first because some of them would pass for pprof or for folded stacks.
  if (const auto other = surely_other_file(start)) return not_read(*other);
  for (const Format& format : all_formats()) {
    if (format.looks_like(start)) return &format;
  }
  if (const auto other = probably_other_file(start)) return not_read(*other);
  return fail(Fault::kBadInput, fmt::format("this {} is in no format that Ingle reads ({}); it starts with {}",
                                            looks_binary(start) ? "binary data" : "text", format_names(),
                                            in_quotes(start.substr(0, 40))));
}

Result<Profile> read_profile(Input& input, const Limits& limits) {
  INGLE_ASSIGN(const Format* format, detect_format(input));
  if (!format->refusal.empty()) return fail(Fault::kBadInput, std::string(format->refusal));
  return read_as(*format, input, limits);
}

Result<Profile> read_profile(std::string_view bytes, const Limits& limits) {
  INGLE_ASSIGN(Input input, Input::of_bytes(bytes, limits));
  return read_profile(input, limits);
}

Result<Profile> read_own_profile(Input& input, const Limits& limits) {
  INGLE_ASSIGN(const Format* format, detect_format(input));
  return read_as(*format, input, limits);
}

Result<Profile> read_with_addresses(Input& input, const Limits& limits) {
  INGLE_ASSIGN(const Format* detected, detect_format(input));
  Format format = *detected;
  if (format.read == read_perf_script) format.read = read_perf_script_with_addresses;
  return read_as(format, input, limits);
}

}  // namespace ingle
