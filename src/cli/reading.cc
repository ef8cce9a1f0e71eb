#include "cli/reading.h"

#include "cli/terminal.h"
#include "collect/config.h"
#include "sources/sources.h"

namespace ingle {

void add_source_flags(Flags& flags, SourceOptions& options) {
  flags.push_back(
      {"SOURCE", "FILE", "Files, folders, - for standard input, or http addresses", &options.sources, {}, true});
  flags.push_back({"--config", "FILE", "Take limits from this configuration file", &options.config_file});
}

Result<Limits> limits_of(const SourceOptions& options) {
  if (options.config_file.empty()) return Limits();
  INGLE_ASSIGN(const Config config, load_config({.config_file = options.config_file}));
  return config.limits;
}

void add_view_flags(Flags& flags, ViewOptions& options) {
  add_source_flags(flags, options.read);
  flags.push_back({"--type", "NAME", "The sample type, such as alloc_space", &options.type});
}

Result<View> read_view(const ViewOptions& options) {
  INGLE_ASSIGN(const Limits limits, limits_of(options.read));
  View view;
  INGLE_ASSIGN(view.profile, load_sources(options.read.sources, limits));
  for (const std::string& warning : view.profile.warnings) print_warning(warning);
  INGLE_ASSIGN(const Column* column, choose_column(view.profile, options.type));
  view.column_index = column - view.profile.columns.data();
  if (!options.type.empty()) view.profile.metadata.default_type = options.type;
  view.summary = summarize(view.profile, *column);
  view.types = type_totals(view.profile);
  return view;
}

}  // namespace ingle
