#include <fmt/core.h>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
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
  return fail(Fault::kUsage, fmt::format("say what to write: give --format ({}), or -o with a name such as "
                                         "merged.pb.gz, cpu.folded, cpu.speedscope.json, cpu.svg or cpu.html",
                                         export_format_names()));
}

bool wants_gzip(const ConvertOptions& options, const ExportFormat& format) {
  const std::string name = to_lower(options.output);
  return !options.uncompressed && !name.ends_with(".pb") && (format.gzipped || name.ends_with(".gz"));
}

// The last part of the first source's name. Its folders, and an address's host and query, are not for sharing.
std::string title_of(const std::vector<std::string>& sources) {
  if (sources.size() == 1 && is_stored(sources[0])) return sources[0];
  std::string_view name = sources.empty() || sources[0] == "-" ? std::string_view() : sources[0];
  if (name.find("://") != std::string_view::npos) {
    name.remove_prefix(name.find("://") + 3);
    name = name.substr(0, name.find_first_of("?#"));
    name.remove_prefix(std::min(name.find('/'), name.size()));
  }
  while (name.ends_with('/')) name.remove_suffix(1);
  name.remove_prefix(name.rfind('/') + 1);
  if (name.empty() || name == "." || name == "..") return "";
  return sources.size() == 1 ? std::string(name) : fmt::format("{} and {} more", name, sources.size() - 1);
}

void note_chosen_type(const View& view, const ExportFormat& format) {
  std::vector<std::string> others;
  for (const Column& column : view.profile.columns) {
    if (&column != &view.column()) others.push_back(printable(column.type.name));
  }
  if (others.empty()) return;
  print_note(fmt::format("{} holds one sample type, and this is {}; --type chooses another: {}", format.name,
                         printable(view.column().type.name), join(others, ", ")));
}

// A compiler has no use for labels.
Needs needs_of(const ConvertOptions& options, const ExportFormat& format) {
  Needs needs{.detail = format.one_type ? Detail::kFunctions : Detail::kLines, .all_types = !format.one_type};
  if (format.has_labels && !options.output.ends_with(".pgo")) needs.labels.reset();
  return needs;
}

Status run(const ConvertOptions& options) {
  INGLE_ASSIGN(const ExportFormat* format, output_format(options));
  if (options.output == "-" && format->gzipped && output_is_terminal()) {
    return fail(Fault::kUsage, fmt::format("{} is not for a terminal; give -o FILE, or pipe it", format->name));
  }
  INGLE_ASSIGN(View view, read_view(options.view, needs_of(options, *format)));
  if (format->one_type && options.view.type.empty()) note_chosen_type(view, *format);
  if (format->one_type || !options.view.type.empty()) view.profile.columns = {view.column()};
  for (const std::string& warning : export_warnings(view.profile, *format)) print_warning(warning);
  ExportOptions about{title_of(options.view.read.sources), view.summary.work};
  if (view.summary.unfiltered_total) about.title += about.title.empty() ? "Filtered profile" : ", filtered";
  return write_file(options.output, export_profile(view.profile, *format, wants_gzip(options, *format), about));
}

}  // namespace

Command convert_command() {
  return make_command(
      "convert", "Add profiles up and write them out",
      {"ingle convert runs/ -o merged.pb.gz", "ingle convert cpu-*.pb.gz -o default.pgo",
       "ingle convert heap.pb.gz --type alloc_space -o allocations.svg",
       "ingle convert recording.jfr -o recording.html", "ingle convert cpu.pb.gz -o cpu.speedscope.json",
       "perf script | ingle convert - --format folded"},
      describe, run);
}

}  // namespace ingle
