#include "cli/reading.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "cli/binaries.h"
#include "cli/flag_named.h"
#include "cli/progress.h"
#include "cli/terminal.h"
#include "collect/config.h"
#include "formats/perf/local_names.h"
#include "profile/profile_builder.h"
#include "query/selection.h"
#include "report/comparison.h"
#include "sources/addresses.h"
#include "sources/matched_files.h"

namespace ingle {
namespace {

std::string flag_of(const FilterPart& part) {
  std::string flag = "--" + std::string(part.name);
  std::replace(flag.begin(), flag.end(), '_', '-');
  return flag;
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

// Files are taken for snapshots of one process. Those with no time count as later than the ones before them.
Result<Profile> pick_file(const std::vector<std::string>& sources, const ViewOptions& options, const Limits& limits) {
  INGLE_ASSIGN(const Moment moment, in_context("--at", Moment::parse(options.at, system_clock().now())));
  INGLE_ASSIGN(const std::vector<std::string> files, expand_folders(sources));
  std::optional<std::pair<double, Nanos>> best_rank;
  Profile best;
  for (const std::string& file : files) {
    INGLE_ASSIGN(Profile profile, load_sources({file}, limits, {}, options.range.server));
    INGLE_ASSIGN(const Column* column, in_context(source_name(file), choose_column(profile, options.type)));
    const std::pair rank(moment.which == Moment::kPeak ? as_double(column->total()) : 0, profile.metadata.time);
    if ((moment.which == Moment::kTime && rank.second > moment.time) || rank < best_rank) continue;
    best_rank = rank;
    best = std::move(profile);
  }
  if (!best_rank) return fail(Fault::kUsage, "--at: every file is from after " + format_time(moment.time));
  return best;
}

Result<Profile> load_as_builds(const std::vector<std::string>& sources, const ViewOptions& options,
                               const Limits& limits) {
  INGLE_ASSIGN(MatchedBuilds matched,
               load_matched(sources, options.type, limits, *options.shared_binaries, options.range.server));
  for (std::string& note : match_notes(matched.matches)) matched.profile.warnings.push_back(std::move(note));
  return std::move(matched.profile);
}

Result<Profile> load_files(const std::vector<std::string>& sources, const ViewOptions& options, const Needs& needs) {
  INGLE_ASSIGN(const Limits limits, limits_of(options.read));
  if (!options.at.empty()) return pick_file(sources, options, limits);
  const std::string& server = options.range.server;
  if (options.match) return load_as_builds(sources, options, limits);
  if (needs.detail != Detail::kAddresses && options.binaries.files.empty())
    return load_with_progress(sources, limits, server);
  ProgressBar bar;
  return load_with_addresses(
      sources, limits, [&](const Progress& progress) { bar.show(progress); }, server);
}

// The server applies --where to what it holds, so it is taken out of `filter` if there is any of that.
Result<Transfer> load_all(const ViewOptions& options, const Needs& needs, Filter& filter) {
  std::vector<std::string> files = options.read.sources;
  std::vector<std::string> stored;
  std::copy_if(files.begin(), files.end(), std::back_inserter(stored), is_stored);
  std::erase_if(files, is_stored);
  if (stored.empty() && !(options.range.from.empty() && options.range.to.empty())) {
    return fail(Fault::kUsage,
                "--from and --to go with a selector, such as '{service_name=\"shop\"}', and not with files");
  }
  if (stored.empty()) {
    INGLE_ASSIGN(Profile profile, load_files(files, options, needs));
    return Transfer{std::move(profile)};
  }

  const Filter by_label{std::exchange(filter.where, {})};
  const StoredRequest request{options.range, options.type, options.at, options.where, needs, options.match};
  if (stored.size() == 1 && files.empty()) return load_stored(stored[0], request);
  ProfileBuilder sum;
  for (const std::string& source : stored) {
    INGLE_ASSIGN(const Transfer one, load_stored(source, request));
    if (one.profile.columns[0].profiles > 0) INGLE_TRY(in_context(source, sum.add(one.profile)));
    for (const std::string& warning : one.profile.warnings) sum.samples().warn(join({source, warning}, ": "));
  }
  if (!files.empty()) {
    INGLE_ASSIGN(Profile profile, load_files(files, options, needs));
    INGLE_TRY(sum.add(filtered(std::move(profile), by_label)));
  }
  if (sum.samples().columns().empty()) sum.samples().add_column({options.type}, 0);
  return Transfer{std::move(sum).finish()};
}

// A stored type may be spelled with its kind of profile, as in mutex:delay.
Result<const Column*> column_to_show(const Transfer& loaded, const ViewOptions& options) {
  const Profile& profile = loaded.profile;
  const bool any_stored = std::any_of(options.read.sources.begin(), options.read.sources.end(), is_stored);
  const bool by_server = loaded.summary || (any_stored && options.type.find(':') != std::string::npos);
  for (const Column& column : profile.columns) {
    if (by_server && column.type.name == profile.metadata.default_type) return &column;
  }
  return choose_column(profile, options.type);
}

Result<Transfer> load_named(ViewOptions& options, const Needs& needs, Filter& filter) {
  const bool are_shared = options.shared_binaries != nullptr;
  if (!are_shared) {
    INGLE_ASSIGN(options.shared_binaries, native::LocalBinaries::open(options.binaries));
  }
  INGLE_ASSIGN(Transfer loaded, load_all(options, needs, filter));
  INGLE_ASSIGN(loaded.profile, options.shared_binaries->symbolize(std::move(loaded.profile)));
  if (!loaded.summary) loaded.profile = perf::LocalNames().apply(std::move(loaded.profile));
  if (!are_shared) INGLE_TRY(check_binaries_used(*options.shared_binaries, options.read.sources));
  note_missing_binaries(loaded.profile, loaded.summary.has_value());
  return loaded;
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
  flag_named(flags, "SOURCE").help =
      "Files, folders, - for standard input, http addresses, services, selectors, pin:NAME or lnt:SUITE/RUN/TEST";
  flags.push_back({"--type", "NAME", "The sample type, such as alloc_space", &options.type});
  for (size_t i = 0; i < kFilterParts.size(); ++i) {
    flags.push_back({flag_of(kFilterParts[i]), "REGEX", std::string(kFilterParts[i].meaning), &options.patterns[i]});
  }
  flags.push_back({"--where", "LABEL=VALUE", "Keep the samples with this label; also !=, =~ and !~", &options.where});
  flags.push_back({"--work", "N", "Divide every value by this many operations", &options.work});
  flags.push_back({"--match", "", "Add up versions as one, although lines moved and names changed", &options.match});
  add_binary_flags(flags, options.binaries);
  add_range_flags(flags, options.range);
  flags.push_back(
      {"--at", "TIME|last|peak", "One snapshot of a gauge for each process, and not the average", &options.at});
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

Status check_binaries_used(const native::LocalBinaries& binaries, const std::vector<std::string>& sources) {
  return std::any_of(sources.begin(), sources.end(), is_stored) ? binaries.check_none_wrong()
                                                                : binaries.check_all_used();
}

Result<View> read_view(ViewOptions options, const Needs& needs) {
  INGLE_ASSIGN(Filter filter, filter_of(options));
  INGLE_ASSIGN(const std::optional<double> work, work_of(options.work));
  INGLE_ASSIGN(Transfer loaded, load_named(options, needs, filter));
  INGLE_ASSIGN(const Column* column, column_to_show(loaded, options));
  View view{.column_index = static_cast<size_t>(column - loaded.profile.columns.data()),
            .binaries = options.shared_binaries};
  view.profile = std::move(loaded.profile);
  if (!options.type.empty() || !filter.empty()) view.profile.metadata.default_type = view.column().type.name;

  if (work) divide_values(view.profile, *work);
  const Number whole = view.column().total();
  view.summary = loaded.summary.value_or(summarize(view.profile, view.column()));
  if (work) view.summary = narrowed(view.summary, whole);
  view.summary.work = work;
  view.profile = filtered(std::move(view.profile), filter);
  if (view.column().total() != whole) {
    view.summary = narrowed(view.summary, view.column().total());
    view.summary.unfiltered_total = whole;
  }
  view.summary.warnings = view.profile.warnings;
  for (const std::string& warning : view.profile.warnings) print_warning(warning);
  view.types = loaded.summary && filter.empty() && !work ? loaded.types : type_totals(view.profile);
  // Stored sources may have brought only the chosen type, and then the others' totals are those of the files alone.
  if (!loaded.summary && std::any_of(options.read.sources.begin(), options.read.sources.end(), is_stored))
    std::erase_if(view.types, [&](const TypeTotal& other) { return other.type.name != view.column().type.name; });
  return view;
}

}  // namespace ingle
