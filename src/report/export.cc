#include "report/export.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/gzip.h"
#include "base/text.h"
#include "formats/folded_write.h"
#include "formats/speedscope_write.h"
#include "profile/summary.h"
#include "report/export_html.h"
#include "report/export_pprof.h"
#include "report/export_svg.h"

namespace ingle {
namespace {

std::string as_pprof(const Profile& profile, const Column& /*shown*/, const ExportOptions& options) {
  return export_pprof(profile, options);
}

std::string as_folded(const Profile& profile, const Column& shown, const ExportOptions& /*options*/) {
  return write_folded(profile, shown);
}

std::string as_speedscope(const Profile& profile, const Column& shown, const ExportOptions& options) {
  return write_speedscope(profile, shown, options.title);
}

std::string speedscope_caveat(const Column& column) {
  const auto has_negatives = [](const auto& values) {
    return std::any_of(values.begin(), values.end(), [](auto value) { return value < 0; });
  };
  if (!std::visit(has_negatives, column.values)) return "";
  return fmt::format("speedscope takes no negative values, so those of {} are in a profile of their own, {}",
                     printable(column.type.name), in_quotes(column.type.name + std::string(kSpeedscopeNegatives)));
}

constexpr std::array<std::string_view, 5> kPprofExtensions = {".pb", ".pprof", ".prof", ".pgo", ".out"};
constexpr std::array<std::string_view, 3> kFoldedExtensions = {".folded", ".collapsed", ".txt"};
constexpr std::array<std::string_view, 3> kSpeedscopeExtensions = {".speedscope.json", ".json", ".speedscope"};
constexpr std::array<std::string_view, 1> kSvgExtensions = {".svg"};
constexpr std::array<std::string_view, 2> kHtmlExtensions = {".html", ".htm"};

constexpr auto kFormats = std::to_array<ExportFormat>({
    {"pprof", "application/octet-stream", kPprofExtensions, true, false, as_pprof, pprof_caveat, true},
    {"folded", "text/plain; charset=utf-8", kFoldedExtensions, false, true, as_folded},
    {"speedscope", "application/json", kSpeedscopeExtensions, false, false, as_speedscope, speedscope_caveat},
    {"svg", "image/svg+xml", kSvgExtensions, false, true, export_svg},
    {"html", "text/html; charset=utf-8", kHtmlExtensions, false, false, export_html, nullptr, true},
});

std::vector<std::string> all_names() {
  std::vector<std::string> names;
  names.reserve(kFormats.size());
  for (const ExportFormat& format : kFormats) names.emplace_back(format.name);
  return names;
}

}  // namespace

std::string export_format_names() { return join(all_names(), ", "); }

Result<const ExportFormat*> export_format_named(std::string_view name) {
  for (const ExportFormat& format : kFormats) {
    if (format.name == name) return &format;
  }
  const std::vector<std::string> names = all_names();
  const auto guess = closest_word(name, names);
  return fail(Fault::kUsage, fmt::format("there is no format {}{}; the formats are: {}", in_quotes(name),
                                         guess ? fmt::format(" (did you mean {}?)", *guess) : "", join(names, ", ")));
}

const ExportFormat* export_format_for_path(std::string_view path) {
  std::string name = to_lower(path);
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  for (const ExportFormat& format : kFormats) {
    for (const std::string_view extension : format.extensions) {
      if (name.ends_with(extension)) return &format;
    }
  }
  return nullptr;
}

bool is_gzipped_at(std::string_view path, const ExportFormat& format) {
  const std::string name = to_lower(path);
  return !name.ends_with(".pb") && (format.gzipped || name.ends_with(".gz"));
}

std::string export_profile(const Profile& profile, const ExportFormat& format, bool gzipped,
                           const ExportOptions& options) {
  const Column nothing{.values = std::vector<int64_t>(profile.samples.size()), .profiles = 0};
  std::string plain = format.write(profile, *choose_column(profile, "").value_or(&nothing), options);
  if (!gzipped) return plain;
  return std::string(Gzip().compress(plain));
}

std::vector<std::string> export_warnings(const Profile& profile, const ExportFormat& format) {
  std::vector<std::string> warnings;
  if (format.caveat == nullptr) return warnings;
  for (const Column& column : profile.columns) {
    if (std::string caveat = format.caveat(column); !caveat.empty()) warnings.push_back(std::move(caveat));
  }
  return warnings;
}

}  // namespace ingle
