#include <fmt/core.h>

#include "base/files.h"
#include "cli/reading.h"
#include "cli/terminal.h"
#include "formats/formats.h"
#include "profile/summary.h"

namespace ingle {
namespace {

Result<const Format*> output_format(const ConvertOptions& options) {
  if (!options.format.empty()) return format_named(options.format);
  if (const Format* format = format_for_path(options.output)) return format;
  return fail(
      Fault::kUsage,
      fmt::format("say what to write: give --format ({}), or -o with a name such as merged.pb.gz", format_names()));
}

}  // namespace

Status run_convert(const ConvertOptions& options) {
  INGLE_ASSIGN(const Format* format, output_format(options));
  const bool gzipped =
      !options.uncompressed && !options.output.ends_with(".pb") && (format->gzipped || options.output.ends_with(".gz"));
  if (options.output == "-" && format->gzipped && output_is_terminal()) {
    return fail(Fault::kUsage, fmt::format("{} is not for a terminal; give -o FILE, or pipe it", format->name));
  }
  INGLE_ASSIGN(Profile profile, read_sources(options.read));
  if (!options.type.empty()) {
    INGLE_ASSIGN(const Column* column, choose_column(profile, options.type));
    profile.metadata.default_type = options.type;
    profile.columns = {*column};
  }
  return write_file(options.output, write_profile(profile, *format, gzipped));
}

}  // namespace ingle
