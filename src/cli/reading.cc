#include "cli/reading.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "cli/progress.h"
#include "cli/terminal.h"
#include "collect/config.h"

namespace ingle {
namespace {

std::string flag_of(const FilterPart& part) {
  std::string flag = "--" + std::string(part.name);
  std::replace(flag.begin(), flag.end(), '_', '-');
  return flag;
}

Result<Filter> filter_of(const ViewOptions& options) {
  Filter filter;
  for (size_t i = 0; i < kFilterParts.size(); ++i) {
    if (options.patterns[i].empty()) continue;
    INGLE_ASSIGN(filter.*kFilterParts[i].pattern,
                 in_context(flag_of(kFilterParts[i]), Pattern::of_function(options.patterns[i])));
  }
  for (const std::string& text : options.where) {
    INGLE_ASSIGN(filter.where.emplace_back(), in_context("--where", LabelMatcher::parse(text)));
  }
  return filter;
}

// Counts are often pasted with separators, as in 257,000.
Result<std::optional<double>> work_of(std::string text) {
  if (text.empty()) return std::nullopt;
  const std::string given = text;
  for (size_t end = text.size(); end > 4 && (text[end - 4] == ',' || text[end - 4] == '_'); end -= 4)
    text.erase(end - 4, 1);
  double work = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), work).ptr == text.data() + text.size() &&
      std::isnormal(work) && work > 0) {
    return work;
  }
  return fail(Fault::kUsage, "--work takes a count of operations above 0, not " + in_quotes(given));
}

}  // namespace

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
  for (size_t i = 0; i < kFilterParts.size(); ++i) {
    flags.push_back({flag_of(kFilterParts[i]), "REGEX", std::string(kFilterParts[i].meaning), &options.patterns[i]});
  }
  flags.push_back({"--where", "LABEL=VALUE", "Keep the samples with this label; also !=, =~ and !~", &options.where});
  flags.push_back({"--work", "N", "Divide every value by this many operations", &options.work});
}

Result<View> read_view(const ViewOptions& options) {
  INGLE_ASSIGN(const Limits limits, limits_of(options.read));
  INGLE_ASSIGN(const Filter filter, filter_of(options));
  INGLE_ASSIGN(const std::optional<double> work, work_of(options.work));
  View view;
  INGLE_ASSIGN(view.profile, load_with_progress(options.read.sources, limits));
  INGLE_ASSIGN(const Column* column, choose_column(view.profile, options.type));
  view.column_index = column - view.profile.columns.data();
  if (!options.type.empty() || !filter.empty()) view.profile.metadata.default_type = column->type.name;

  if (work) divide_values(view.profile, *work);
  const Number whole = column->total();
  view.profile = filtered(std::move(view.profile), filter);
  for (const std::string& warning : view.profile.warnings) print_warning(warning);
  view.summary = summarize(view.profile, view.column());
  view.summary.work = work;
  if (view.summary.total != whole) view.summary.unfiltered_total = whole;
  view.types = type_totals(view.profile);
  return view;
}

}  // namespace ingle
