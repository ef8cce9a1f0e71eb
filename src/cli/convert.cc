#include <fmt/core.h>

#include "base/files.h"
#include "cli/commands.h"
#include "cli/reading.h"
#include "cli/terminal.h"
#include "report/export.h"

namespace ingle {
namespace {

struct ConvertOptions {
  ViewOptions view;
  std::string format;
  std::string output = "-";
  bool uncompressed = false;
};

void describe(Flags& flags, ConvertOptions& options) {
  add_view_flags(flags, options.view);
  flags.push_back({"-o,--output", "FILE", "Where to write; its extension chooses the format", &options.output});
  flags.push_back({"--format", "NAME", "One of: " + export_format_names(), &options.format});
  flags.push_back(
      {"--uncompressed", "", "Leave gzip out, as a name that ends in .pb also does", &options.uncompressed});
}

Result<const ExportFormat*> output_format(const ConvertOptions& options) {
  if (!options.format.empty()) return export_format_named(options.format);
  if (const ExportFormat* format = export_format_for_path(options.output)) return format;
  return fail(Fault::kUsage,
              fmt::format("say what to write: give --format ({}), or -o with a name such as merged.pb.gz",
                          export_format_names()));
}

Status run(const ConvertOptions& options) {
  INGLE_ASSIGN(const ExportFormat* format, output_format(options));
  const bool gzipped =
      !options.uncompressed && !options.output.ends_with(".pb") && (format->gzipped || options.output.ends_with(".gz"));
  if (options.output == "-" && format->gzipped && output_is_terminal()) {
    return fail(Fault::kUsage, fmt::format("{} is not for a terminal; give -o FILE, or pipe it", format->name));
  }
  INGLE_ASSIGN(View view, read_view(options.view));
  if (!options.view.type.empty()) view.profile.columns = {view.column()};
  return write_file(options.output, export_profile(view.profile, *format, gzipped));
}

}  // namespace

Command convert_command() {
  return make_command("convert", "Add profiles up and write them out", {"ingle convert runs/ -o merged.pb.gz"},
                      describe, run);
}

}  // namespace ingle
