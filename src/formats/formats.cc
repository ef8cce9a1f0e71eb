#include "formats/formats.h"

#include <fmt/core.h>

#include <array>

#include "base/gzip.h"
#include "base/text.h"
#include "formats/pprof.h"

namespace ingle {
namespace {

constexpr std::array<std::string_view, 5> kPprofExtensions = {".pb", ".pprof", ".prof", ".pgo", ".out"};

constexpr std::array<Format, 1> kFormats = {{
    {"pprof", "application/octet-stream", kPprofExtensions, true, looks_like_pprof, read_pprof, write_pprof},
}};

}  // namespace

std::span<const Format> all_formats() { return kFormats; }

std::string format_names() {
  std::vector<std::string> names;
  for (const Format& format : all_formats()) names.emplace_back(format.name);
  return join(names, ", ");
}

Result<const Format*> format_named(std::string_view name) {
  for (const Format& format : all_formats()) {
    if (format.name == name) return &format;
  }
  return fail(Fault::kUsage,
              fmt::format("there is no format {}; the formats are: {}", in_quotes(name), format_names()));
}

const Format* format_for_path(std::string_view path) {
  if (path.ends_with(".gz")) path.remove_suffix(3);
  for (const Format& format : all_formats()) {
    for (const std::string_view extension : format.extensions) {
      if (path.ends_with(extension)) return &format;
    }
  }
  return nullptr;
}

Result<Profile> read_profile(std::string_view bytes, const Limits& limits) {
  Gzip gzip;
  INGLE_ASSIGN(const std::string_view content, gzip.expand(bytes, limits.max_profile_bytes));
  if (content.empty()) return fail(Fault::kBadInput, "the profile is empty");
  for (const Format& format : all_formats()) {
    if (format.looks_like(content)) return in_context(fmt::format("as {}", format.name), format.read(content, limits));
  }
  return fail(Fault::kBadInput, fmt::format("this is in no format that Ingle reads ({}); it starts with {}",
                                            format_names(), in_quotes(content.substr(0, 40))));
}

std::string write_profile(const Profile& profile, const Format& format, bool gzipped) {
  const std::string plain = format.write(profile);
  return gzipped ? std::string(Gzip().compress(plain)) : plain;
}

}  // namespace ingle
