#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/list_instructions.h"
#include "cli/lnt_list.h"
#include "cli/reading.h"
#include "cli/source_code.h"
#include "cli/terminal.h"
#include "report/instructions.h"
#include "report/listing.h"
#include "symbols/demangle.h"

namespace ingle {
namespace {

struct ListOptions {
  std::string pattern;
  ViewOptions view;
  SourceSearch search;
  uint64_t context = ListingStyle().context;
  bool whole = false;
  bool assembly = false;
  uint64_t limit = 10;
  std::string format = "table";
};

void describe(Flags& flags, ListOptions& options) {
  flags.push_back({"REGEX", "", "The functions: a regular expression, or a name as it is", &options.pattern, {}, true});
  add_view_flags(flags, options.view);
  add_source_code_flags(flags, options.search, "Look for source here first");
  flags.push_back({"--asm", "", "Show machine instructions, between the lines that they come from", &options.assembly});
  flags.push_back({"--context", "N", "How many lines around each that has a value", &options.context});
  flags.push_back({"--whole", "", "Show whole functions", &options.whole});
  flags.push_back({"--limit", "N", "How many functions; 0 is all", &options.limit});
  flags.push_back({"--format", "", "For people or for programs", &options.format, {"table", "json"}});
}

Failure nothing_to_list(const ListOptions& options, const View& view, const Listing& listing) {
  const std::string pattern = in_quotes(options.pattern);
  if (listing.matches_in_other_types) {
    std::vector<std::string> others;
    for (const TypeTotal& other : view.types) {
      if (other.type.name != view.summary.type.name) others.push_back(other.type.name);
    }
    return fail(Fault::kUsage,
                fmt::format("the functions that match {} have no {}{}{}", pattern, view.summary.type.name,
                            others.empty() ? "" : "; --type also takes ", join(others, ", ")));
  }
  std::vector<std::string> names;
  for (const std::string& name : listing.near_names) names.push_back(display_name(name));
  return fail(Fault::kUsage,
              fmt::format("no function matches {}; {}", pattern,
                          names.empty() ? "ingle top shows the names" : "did you mean " + join(names, " or ") + '?'));
}

Status list_assembly(const ListOptions& options, SourceFinder& finder, const DisassemblyStyle& style) {
  INGLE_ASSIGN(View view, read_view(options.view, {.detail = Detail::kAddresses, .all_types = true}));
  INGLE_ASSIGN(FoundInstructions found, find_instructions(options.view, view, options.pattern, options.limit));
  InstructionListing& listing = found.listing;
  if (listing.is_empty() && !view.profile.samples.empty()) {
    INGLE_ASSIGN(const Listing lines, list_lines(view.profile, view.column(), options.pattern, 1));
    return nothing_to_list(options, view, lines);
  }
  if (listing.functions.empty() && !found.missing.empty())
    return fail(Fault::kUnavailable, join(found.missing, "; and "));

  std::vector<std::string> warnings = std::move(found.missing);
  for (FunctionInstructions& function : listing.functions)
    add_source_text(
        function, [&](const FunctionClues& clues) { return finder.find(clues); }, warnings);
  view.summary.warnings.insert(view.summary.warnings.end(), warnings.begin(), warnings.end());
  INGLE_TRY(write_file("-", options.format == "json"
                                ? instructions_json(view.summary, listing, view.summary.coverage.has_value())
                                : instructions_text(view.summary, view.types, listing, style)));
  for (const std::string& warning : warnings) print_warning(warning);
  return {};
}

Status run(const ListOptions& options) {
  INGLE_ASSIGN(SourceFinder finder, SourceFinder::open(options.search));
  if (options.assembly) {
    const DisassemblyStyle style{.context = options.whole ? UINT64_MAX : options.context,
                                 .colour = output_takes_colour()};
    if (all_are_lnt(options.view.read.sources))
      return list_lnt(options.pattern, options.view, options.limit, style, options.format == "json");
    return list_assembly(options, finder, style);
  }
  INGLE_ASSIGN(View view, read_view(options.view, {.detail = Detail::kLines, .all_types = true}));
  INGLE_ASSIGN(const Listing listing, list_lines(view.profile, view.column(), options.pattern, options.limit));
  if (listing.functions.empty() && !view.profile.samples.empty()) return nothing_to_list(options, view, listing);

  ListingSources sources;
  for (const FunctionLines& function : listing.functions) sources.push_back(finder.find(clues_of(function)));
  if (options.search.revision.empty()) add_source_from_server(options.view, options.pattern, listing, sources);
  const std::vector<std::string> warnings =
      all_are_lnt(options.view.read.sources)
          ? std::vector<std::string>{"LNT's profiles have no lines of source; --asm shows their instructions"}
          : source_warnings(listing, sources);
  view.summary.warnings.insert(view.summary.warnings.end(), warnings.begin(), warnings.end());
  const ListingStyle style{options.whole ? UINT64_MAX : options.context, output_takes_colour()};
  INGLE_TRY(write_file("-", options.format == "json"
                                ? listing_json(view.summary, listing, sources)
                                : listing_text(view.summary, view.types, listing, sources, style)));
  // Last, so that they do not scroll away.
  for (const std::string& warning : warnings) print_warning(warning);
  return {};
}

}  // namespace

Command list_command() {
  return make_command(
      "list", "Show the source of functions, with the cost of each line",
      {"ingle list parseRefs cpu.pb.gz", "ingle list 'main.(*Server).handle' cpu.pb.gz --whole",
       "ingle list 'main\\.parse' mem.pb.gz --type alloc_space --work 1000", "ingle list dot_product perf.data --asm",
       "ingle list parseRefs production.pb.gz --source-dir ~/src/shop --revision v1.4.0"},
      describe, run);
}

}  // namespace ingle
