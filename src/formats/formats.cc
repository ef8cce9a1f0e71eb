#include "formats/formats.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "formats/cpuprofile.h"
#include "formats/folded.h"
#include "formats/jemalloc.h"
#include "formats/jfr.h"
#include "formats/julia_tree.h"
#include "formats/legacy_pprof.h"
#include "formats/perf_script.h"
#include "formats/pprof.h"
#include "formats/speedscope.h"
#include "symbols/demangle.h"

namespace ingle {
namespace {

Result<Profile> read_whole_pprof(Input& input, const Limits& limits) {
  INGLE_ASSIGN(const std::string_view bytes, input.whole());
  return read_pprof(bytes, limits);
}

constexpr auto kFormats = std::to_array<Format>({
    {"jfr", looks_like_jfr, read_jfr},
    {"jemalloc", looks_like_jemalloc, read_jemalloc},
    {"legacy-pprof", looks_like_legacy_pprof, read_legacy_pprof},
    {"pprof", looks_like_pprof, read_whole_pprof},
    {"speedscope", looks_like_speedscope, read_speedscope},
    {"cpuprofile", looks_like_cpuprofile, read_cpuprofile},
    {"julia-tree", looks_like_julia_tree, read_julia_tree},
    {"perf-script", looks_like_perf_script, read_perf_script},
    {"folded", looks_like_folded, read_folded},
});

}  // namespace

std::span<const Format> all_formats() { return kFormats; }

std::string format_names() {
  std::vector<std::string> names;
  for (const Format& format : all_formats()) names.emplace_back(format.name);
  return join(names, ", ");
}

Result<const Format*> detect_format(const Input& input) {
  if (input.start().empty()) return fail(Fault::kBadInput, "the profile is empty");
  for (const Format& format : all_formats()) {
    if (format.looks_like(input.start())) return &format;
  }
  return fail(Fault::kBadInput, fmt::format("this is in no format that Ingle reads ({}); it starts with {}",
                                            format_names(), in_quotes(input.start().substr(0, 40))));
}

Result<Profile> read_profile(Input& input, const Limits& limits) {
  INGLE_ASSIGN(const Format* format, detect_format(input));
  INGLE_ASSIGN(Profile profile, in_context(fmt::format("as {}", format->name), format->read(input, limits)));
  if (format->name == "folded") return profile;  // Its frames keep their spelling.
  return with_demangled_names(std::move(profile));
}

Result<Profile> read_profile(std::string_view bytes, const Limits& limits) {
  INGLE_ASSIGN(Input input, Input::of_bytes(bytes, limits));
  return read_profile(input, limits);
}

}  // namespace ingle
