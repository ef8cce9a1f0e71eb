#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/lnt_convert.h"
#include "cli/lnt_sources.h"
#include "cli/reading.h"
#include "cli/source_code.h"
#include "cli/terminal.h"
#include "cli/title.h"
#include "report/export.h"

namespace ingle {
namespace {

struct ConvertOptions {
  ViewOptions view;
  std::string format;
  std::string output = "-";
  bool uncompressed = false;
  SourceSearch search{.fenced = true};
};

void describe(Flags& flags, ConvertOptions& options) {
  add_view_flags(flags, options.view);
  flags.push_back({"-o,--output", "FILE", "Where to write; its extension chooses the format", &options.output});
  flags.push_back({"--format", "NAME", "One of: " + export_format_names() + ", lnt", &options.format});
  flags.push_back(
      {"--uncompressed", "", "Leave gzip out, as a name that ends in .pb also does", &options.uncompressed});
  add_source_code_flags(flags, options.search, "Put the source of the hottest functions from here into the HTML");
}

Result<const ExportFormat*> output_format(const ConvertOptions& options) {
  if (!options.format.empty()) return export_format_named(options.format);
  if (const ExportFormat* format = export_format_for_path(options.output)) return format;
  return fail(Fault::kUsage, fmt::format("say what to write: give --format ({}, lnt), or -o with a name such as "
                                         "merged.pb.gz, cpu.folded, cpu.speedscope.json, cpu.svg or cpu.html",
                                         export_format_names()));
}

bool wants_gzip(const ConvertOptions& options, const ExportFormat& format) {
  return !options.uncompressed && is_gzipped_at(options.output, format);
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

// Nothing unless source was asked for.
Result<std::optional<SourceFinder>> finder_for(const SourceSearch& search, const ExportFormat& format) {
  if (search.folders.empty() && search.revision.empty()) return std::nullopt;
  if (search.folders.empty()) return fail(Fault::kUsage, "--revision goes with --source-dir");
  if (format.name != "html")
    return fail(Fault::kUsage, "--source-dir goes with html, since no other format holds source");
  INGLE_ASSIGN(SourceFinder finder, SourceFinder::open(search));
  return finder;
}

// It needs binaries, and so is not among the formats that a server exports.
Status run_for_lnt(const ConvertOptions& options) {
  if (options.output == "-" && output_is_terminal())
    return fail(Fault::kUsage, "lnt is not for a terminal; give -o FILE, or pipe it");
  if (!options.search.folders.empty())
    return fail(Fault::kUsage, "--source-dir goes with html, since no other format holds source");
  for (const std::string& source : options.view.read.sources) {
    if (is_lnt_file(source))
      return fail(Fault::kUsage,
                  source + " is an LNT profile already; `ingle lnt upgrade IN OUT` writes it as version 2");
  }
  INGLE_ASSIGN(View view, read_view(options.view, {.detail = Detail::kAddresses, .all_types = true}));
  if (!options.view.type.empty()) view.profile.columns = {view.column()};
  INGLE_ASSIGN(const std::string blob, write_lnt(view.profile, *view.binaries));
  return write_file(options.output, blob);
}

Status run(const ConvertOptions& options) {
  if (options.format.empty() ? to_lower(options.output).ends_with(kLntExtension) : options.format == kLntFormat)
    return run_for_lnt(options);
  INGLE_ASSIGN(const ExportFormat* format, output_format(options));
  if (options.output == "-" && format->gzipped && output_is_terminal()) {
    return fail(Fault::kUsage, fmt::format("{} is not for a terminal; give -o FILE, or pipe it", format->name));
  }
  INGLE_ASSIGN(std::optional<SourceFinder> finder, finder_for(options.search, *format));
  INGLE_ASSIGN(View view, read_view(options.view, needs_of(options, *format)));
  if (format->one_type && options.view.type.empty()) note_chosen_type(view, *format);
  if (format->one_type || !options.view.type.empty()) view.profile.columns = {view.column()};
  for (const std::string& warning : export_warnings(view.profile, *format)) print_warning(warning);
  ExportOptions about = export_options_of(options.view, view);
  if (finder) about.sources = hottest_sources(view.profile, view.column(), *finder);
  if (finder && about.sources.empty()) print_warning("--source-dir has the source of none of the hottest functions");
  return write_file(options.output, export_profile(view.profile, *format, wants_gzip(options, *format), about));
}

}  // namespace

Command convert_command() {
  return make_command(
      "convert", "Add profiles up and write them out",
      {"ingle convert runs/ -o merged.pb.gz", "ingle convert cpu-*.pb.gz -o default.pgo",
       "ingle convert heap.pb.gz --type alloc_space -o allocations.svg",
       "ingle convert recording.jfr -o recording.html", "ingle convert cpu.pb.gz -o cpu.speedscope.json",
       "ingle convert perf.data -o matmul.lntprof", "perf script | ingle convert - --format folded"},
      describe, run);
}

}  // namespace ingle
