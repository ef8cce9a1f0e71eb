#include "report/export.h"

#include <fmt/core.h>

#include <array>

#include "base/gzip.h"
#include "base/text.h"
#include "formats/pprof.h"

namespace ingle {
namespace {

constexpr std::array<std::string_view, 5> kPprofExtensions = {".pb", ".pprof", ".prof", ".pgo", ".out"};

constexpr auto kFormats = std::to_array<ExportFormat>({
    {"pprof", "application/octet-stream", kPprofExtensions, true, write_pprof},
});

}  // namespace

std::string export_format_names() {
  std::vector<std::string> names;
  for (const ExportFormat& format : kFormats) names.emplace_back(format.name);
  return join(names, ", ");
}

Result<const ExportFormat*> export_format_named(std::string_view name) {
  for (const ExportFormat& format : kFormats) {
    if (format.name == name) return &format;
  }
  return fail(Fault::kUsage,
              fmt::format("there is no format {}; the formats are: {}", in_quotes(name), export_format_names()));
}

const ExportFormat* export_format_for_path(std::string_view path) {
  if (path.ends_with(".gz")) path.remove_suffix(3);
  for (const ExportFormat& format : kFormats) {
    for (const std::string_view extension : format.extensions) {
      if (path.ends_with(extension)) return &format;
    }
  }
  return nullptr;
}

std::string export_profile(const Profile& profile, const ExportFormat& format, bool gzipped) {
  const std::string plain = format.write(profile);
  return gzipped ? std::string(Gzip().compress(plain)) : plain;
}

}  // namespace ingle
