#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/diff_sides.h"
#include "cli/source_code.h"
#include "cli/terminal.h"
#include "cli/title.h"
#include "report/comparison.h"
#include "sources/sources.h"

namespace ingle {
namespace {

constexpr int kRegressed = 1;
constexpr int kBlind = 4;

struct Options {
  SideOptions sides;
  std::string scale;
  std::string group_by;
  bool no_match = false;
  std::vector<std::string> same;
  std::vector<std::string> apart;
  Both<SourceSearch> searches;
  std::string view = "findings";
  std::string list;
  std::string fail_above;
  uint64_t limit = 20;
  std::string format;
  std::string output = "-";
};

void describe(Flags& flags, Options& options) {
  add_side_flags(flags, options.sides);
  add_source_code_flags(flags, options.searches[kTarget], "Where the target's source is");
  const Flags more = {
      {"--base-source-dir", "DIR", "Where the base's source is, which helps to match frames",
       &options.searches[kBase].folders},
      {"--base-revision", "REV", "Read the base's source from this Git revision", &options.searches[kBase].revision},
      {"--scale",
       "",
       "Compare totals, shares, cost per second or per unit of work; by default work with --work, rate if both sides "
       "are stored, and else share",
       &options.scale,
       {kScaleNames.begin(), kScaleNames.end()}},
      {"--group-by",
       "",
       "What a frame is; by default a line in Python, Ruby and Julia",
       &options.group_by,
       {"function", "line"}},
      {"--no-match", "", "Only frames that are spelt alike are the same", &options.no_match},
      {"--same", "BASE=TARGET", "These two frames or functions are the same", &options.same},
      {"--apart", "NAME", "Match this frame or function only by its own name", &options.apart},
      {"--view", "", "What the terminal shows", &options.view, {"findings", "flame", "sides"}},
      {"--list", "REGEX", "Show the lines of these functions on both sides", &options.list},
      {"--fail-above", "PERCENT", "Exit 1 if the total rose by more, or 4 if that cannot be told", &options.fail_above},
      {"--limit", "N", "How many rows; 0 is all", &options.limit},
      {"--format", "", "By default a table", &options.format, {"table", "json", "markdown", "svg", "html"}},
      {"-o,--output", "FILE", "Where to write; its extension chooses the format", &options.output}};
  flags.insert(flags.end(), more.begin(), more.end());
}

std::string format_of(const Options& options) {
  if (!options.format.empty()) return options.format;
  const std::string name = to_lower(options.output);
  for (const char* format : {"json", "svg", "html"}) {
    if (name.ends_with(std::string(".") + format)) return format;
  }
  return name.ends_with(".md") ? "markdown" : "table";
}

bool is_picture(const Options& options) { return format_of(options) == "svg" || format_of(options) == "html"; }

// The joint part of the filter is taken out of each side.
Result<CompareOptions> compare_options(const Options& options, std::vector<ViewOptions>& sides) {
  CompareOptions wanted{.scale = scale_named(options.scale),
                        .matching = {.infer = !options.no_match, .apart = options.apart},
                        .limit = options.limit,
                        .wants_joint = is_picture(options) || options.view != "findings"};
  wanted.takes_empty_side = !wanted.wants_joint && options.list.empty() && options.fail_above.empty();
  if (!wanted.scale && !options.sides.view.work.empty()) wanted.scale = Scale::kWork;
  if (!options.group_by.empty())
    wanted.granularity = options.group_by == "line" ? Granularity::kLines : Granularity::kFunctions;
  for (const std::string& text : options.same) {
    INGLE_ASSIGN(wanted.matching.same.emplace_back(), in_context("--same", parse_pair(text)));
  }
  if (!options.list.empty()) wanted.listed.emplace_back(options.list);
  INGLE_ASSIGN(Filter filter, filter_of(options.sides.view));
  wanted.filter = take_joint_part(filter);
  for (ViewOptions& side : sides) {
    for (size_t part = 0; part < kFilterParts.size(); ++part) {
      if (wanted.filter.*kFilterParts[part].pattern) side.patterns[part].clear();
    }
  }
  return wanted;
}

// A file that others will open holds source only from the folders that were named for it.
Result<FindSource> finder_of(const Options& options, size_t side, const ViewOptions& view) {
  SourceSearch search = options.searches[side];
  if (search.folders.empty()) search.folders = options.searches[kTarget].folders;
  search.fenced = is_picture(options);
  INGLE_ASSIGN(SourceFinder finder, SourceFinder::open(search));
  const bool asks_server = !options.list.empty() && search.revision.empty() && !search.fenced;
  return [shared = std::make_shared<SourceFinder>(std::move(finder)), view, asks_server](const FunctionClues& clues) {
    ListingSources sources = {shared->find(clues)};
    const Listing listing{{{clues.name, clues.file, clues.start_line}}};
    if (asks_server) add_source_from_server(view, clues.name, listing, sources);
    return sources[0];
  };
}

Status add_sources(const Options& options, Both<const ViewOptions*> sides, CompareOptions& wanted) {
  const SourceSearch& base = options.searches[kBase];
  const bool has_both = !base.folders.empty() || !base.revision.empty();
  for (size_t side = 0; side < 2 && (has_both || wanted.lists_findings || !wanted.listed.empty()); ++side) {
    INGLE_ASSIGN(wanted.listing_sources[side], finder_of(options, side, *sides[side]));
  }
  if (has_both) wanted.matching.sources = wanted.listing_sources;
  return {};
}

Result<std::optional<double>> gate_of(std::string_view text) {
  if (text.empty()) return std::nullopt;
  double percent = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), percent);
  if (error == std::errc() && std::string_view(end, text.data() + text.size()) == "%" && std::isnormal(percent) &&
      percent > 0)
    return percent / 100;
  return fail(Fault::kUsage, "--fail-above takes a percentage above 0, such as 5%, not " + in_quotes(text));
}

std::string name_of(const ViewOptions& side) {
  const std::vector<std::string>& sources = side.read.sources;
  return source_name(sources[0]) + (sources.size() > 1 ? fmt::format(" and {} more", sources.size() - 1) : "");
}

// Many stored profiles add up to more than one run, and would hide a rise or feign one.
Status check_gate(const Options& options, const CompareOptions& wanted, const Runs& base, const Runs& target) {
  const bool is_by_run = wanted.scale.value_or(Scale::kShare) == Scale::kShare;
  if (options.fail_above.empty() || !is_by_run || base.is_stored == target.is_stored) return {};
  const uint64_t profiles = (base.is_stored ? base : target).column().profiles;
  if (profiles <= 1) return {};
  return fail(Fault::kUsage, fmt::format("--fail-above cannot weigh a file against the sum of {} stored profiles; give "
                                         "--work, --scale rate, or --scale raw if together they are one run",
                                         profiles));
}

Result<std::vector<Attempt>> compare_all(const Options& options, std::vector<ViewOptions> sides) {
  INGLE_ASSIGN(CompareOptions wanted, compare_options(options, sides));
  INGLE_ASSIGN(const std::vector<double> work, in_context("--work", parse_work(options.sides.view.work, sides.size())));
  const Detail detail =
      wanted.granularity == Granularity::kLines || !options.list.empty() ? Detail::kLines : Detail::kFunctions;
  const auto read = [&](size_t side) -> Result<Runs> {
    INGLE_ASSIGN(Runs runs, read_runs(sides[side], detail));
    if (!work.empty()) runs.set_work(work[side]);
    return runs;
  };
  INGLE_ASSIGN(const Runs base, read(0));
  std::vector<Attempt> attempts;
  for (size_t side = 1; side < sides.size(); ++side) {
    INGLE_ASSIGN(const Runs target, read(side));
    if (side + 1 == sides.size()) INGLE_TRY(check_binaries_used(sides));
    INGLE_TRY(check_gate(options, wanted, base, target));
    wanted.lists_findings = format_of(options) == "html" && !base.is_stored && !target.is_stored;
    INGLE_TRY(add_sources(options, {sides.data(), &sides[side]}, wanted));
    Result<Comparison> comparison = compare(base, target, wanted);
    if (comparison && !options.list.empty() && comparison->listings.empty())
      comparison = fail(Fault::kUsage, "--list: on neither side does a function match " + in_quotes(options.list));
    INGLE_ASSIGN(attempts.emplace_back(Attempt{name_of(sides[side])}).comparison,
                 sides.size() > 2 ? in_context(name_of(sides[side]), std::move(comparison)) : std::move(comparison));
  }
  return attempts;
}

std::string output_of(const Options& options, const std::vector<ViewOptions>& sides, const ComparisonReport& report) {
  const std::string format = format_of(options);
  if (format == "json") return comparison_json(report);
  if (format == "markdown") return comparison_markdown(report);
  if (is_picture(options)) {
    const std::string title = comparison_title(title_of(sides[0].read.sources), title_of(sides[1].read.sources));
    return (format == "svg" ? comparison_svg : comparison_html)(report.attempts[0].comparison, title);
  }
  const ComparisonView view = !options.list.empty()     ? ComparisonView::kListings
                              : options.view == "flame" ? ComparisonView::kFlame
                              : options.view == "sides" ? ComparisonView::kSides
                                                        : ComparisonView::kFindings;
  return comparison_text(report, view, {output_columns(), options.output == "-" && output_takes_colour()});
}

Result<int> run(const Options& options) {
  INGLE_ASSIGN(const std::optional<double> gate, gate_of(options.fail_above));
  INGLE_ASSIGN(const std::vector<ViewOptions> sides, sides_of(options.sides));
  if (is_picture(options) && sides.size() > 2) return fail(Fault::kUsage, "a graph shows one target; give only one");
  INGLE_ASSIGN(const std::vector<Attempt> attempts, compare_all(options, sides));
  INGLE_TRY(write_file(options.output, output_of(options, sides, {attempts, gate, options.limit})));
  int status = 0;
  for (const Attempt& attempt : attempts) {
    const Verdict verdict = gate ? judge_gate(attempt.comparison, *gate) : Verdict::kPassed;
    if (verdict == Verdict::kPassed) continue;
    print_note("gate: " + gate_sentence(attempt.comparison, *gate));
    status = verdict == Verdict::kRegressed || status == kRegressed ? kRegressed : kBlind;
  }
  return status;
}

}  // namespace

Command diff_command() {
  return make_command(
      "diff", "Show what changed, although lines moved and names changed",
      {"ingle diff before.pb.gz after.pb.gz", "ingle diff before/ after/ --fail-above 5% --format markdown",
       "ingle diff old.pb.gz new.pb.gz --type alloc_space --work 3553,8237 -o diff.html",
       "ingle diff old.pb.gz new.pb.gz --list parseRefs --base-revision v1.4.0",
       "ingle diff --base v1/*.pb.gz --target pool/*.pb.gz --target cut/*.pb.gz",
       "ingle diff '{service_name=\"shop\"}' --from now-1d --base-offset 7d"},
      describe, run);
}

}  // namespace ingle
