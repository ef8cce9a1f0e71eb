// `ingle lnt show` and `ingle lnt compare`, which take the same flags.
#include <fmt/core.h>

#include <algorithm>

#include "base/files.h"
#include "base/pattern.h"
#include "base/text.h"
#include "cli/lnt_commands.h"
#include "cli/lnt_list.h"
#include "cli/lnt_sources.h"
#include "cli/terminal.h"
#include "report/lnt_report.h"
#include "report/text.h"
#include "symbols/demangle.h"
#include "symbols/short_name.h"

namespace ingle {
namespace {

using assembly::kNone;

struct Options {
  Both<std::string> sources;  // One alone is the target.
  std::string function;
  std::string server;
  std::string counter;
  std::string values;
  bool blocks = false;
  bool whole = false;
  uint64_t context = DisassemblyStyle().context;
  uint64_t limit = 20;
  std::string format = "table";

  bool wants_json() const { return format == "json"; }
  std::optional<std::string> wanted_counter() const { return counter.empty() ? std::nullopt : std::optional(counter); }
  DisassemblyStyle style() const {
    return {values == "count" ? assembly::Values::kCount : assembly::Values::kShare, whole ? UINT64_MAX : context,
            output_takes_colour(), output_columns()};
  }
};

void add_flags(Flags& flags, Options& options) {
  const Flags more = {
      {"REGEX", "", "Show the instructions of these functions; or a name as it is", &options.function},
      {"--counter", "NAME", "Such as cycles; for runs also a metric", &options.counter},
      {"--values", "", "Show shares or counts", &options.values, {"share", "count"}},
      {"--blocks", "", "Show loops and blocks in place of instructions", &options.blocks},
      {"--context", "N", "In a long function, how many instructions around each that has a value", &options.context},
      {"--whole", "", "Show whole functions", &options.whole},
      {"--limit", "N", "How many tests or functions; 0 is all", &options.limit},
      {"--server", "URL", "Or INGLE_SERVER", &options.server}};
  flags.insert(flags.end(), more.begin(), more.end());
  add_format_flag(flags, options.format);
}

// The positions of the entries that have a name which `text` matches. A name that is given in full stands alone.
Result<std::vector<size_t>> matching(const std::string& text, const std::vector<std::vector<std::string>>& entries) {
  if (entries.empty()) return fail(Fault::kUsage, "there are no functions to show");
  INGLE_ASSIGN(const Pattern pattern, Pattern::of_function(text));
  std::vector<size_t> found;
  std::vector<std::string> bare_names;
  for (size_t i = 0; i < entries.size(); ++i) {
    const std::vector<std::string>& names = entries[i];
    if (std::find(names.begin(), names.end(), text) != names.end()) return std::vector<size_t>{i};
    const auto matches = [&](const std::string& name) {
      return pattern.matches(name) || pattern.matches(demangle(name).value_or(name));
    };
    if (std::any_of(names.begin(), names.end(), matches)) found.push_back(i);
    if (found.empty()) bare_names.push_back(without_arguments(names.back()));
  }
  if (!found.empty()) return found;
  const std::optional<std::string> guess = closest_word(text, bare_names);
  return fail(Fault::kUsage, fmt::format("no function matches {}; {}", in_quotes(text),
                                         guess ? "did you mean " + printable(*guess) + '?'
                                               : "a profile has only its hot ones, which ingle lnt show lists"));
}

// `read(position)` gives an item, which `write(json, item)` or `text(item)` prints. One is in memory at a time.
template <class Read, class Write, class Text>
Status print_each(std::vector<size_t> positions, uint64_t limit, bool as_json, Read read, Write write, Text text) {
  const size_t count = positions.size();
  if (limit != 0 && limit < count) positions.resize(limit);
  Status status;
  const auto visit = [&](size_t position, auto print) {
    if (!status) return;
    const auto item = read(position);
    item ? print(*item) : void(status = Failure(item.error()));
  };
  std::string out;
  if (as_json) {
    out = json_object([&](JsonWriter& json) {
      json.field("function_count", count);
      json.key("functions").objects(positions, [&](size_t at) {
        visit(at, [&](const auto& item) { write(json, item); });
      });
    });
  } else {
    for (const size_t at : positions)
      visit(at, [&](const auto& item) { out += (out.empty() ? "" : "\n") + text(item); });
    if (count > positions.size()) out += '\n' + more_rows(count - positions.size(), "function", output_takes_colour());
  }
  return status ? write_file("-", out) : status;
}

Status show_tests(const Options& options) {
  if (!options.function.empty() || options.blocks)
    return fail(Fault::kUsage, "instructions belong to the profile of one test: add /TEST to a run, or name a file");
  assembly::TestTable table{.has_base = !options.sources[kBase].empty()};
  for (size_t side = table.has_base ? kBase : kTarget; side < 2; ++side)
    INGLE_TRY(read_tests(options.sources[side], options.server, side, table));
  if (options.wants_json()) return write_file("-", json_object([&](JsonWriter& json) { write_tests(json, table); }));
  INGLE_ASSIGN(const std::string text,
               tests_text(table, options.wanted_counter(), options.limit, output_takes_colour()));
  return write_file("-", text);
}

Status show_profile(const Options& options, const DisassemblyStyle& style) {
  INGLE_ASSIGN(const assembly::ProfileReader profile, open_lnt(options.sources[kTarget], options.server));
  const lnt::Index& index = *profile.index;
  INGLE_ASSIGN(const std::string counter, assembly::choose_counter({&index}, options.wanted_counter()));
  if (options.function.empty() && !options.blocks) {
    return write_file("-", options.wants_json() ? json_object([&](JsonWriter& json) {
                        write_functions(json, index, counter, options.limit);
                      })
                                                : functions_text(index, counter, options.limit, style.colour));
  }
  const std::vector<assembly::FunctionCost> ranked = assembly::rank_functions(index, counter);
  std::vector<std::vector<std::string>> names;
  names.reserve(ranked.size());
  for (const assembly::FunctionCost& row : ranked) names.push_back({index.functions[row.function].name});
  INGLE_ASSIGN(std::vector<size_t> found, matching(options.function.empty() ? "^" : options.function, names));
  return print_each(
      std::move(found), options.limit, options.wants_json(),
      [&](size_t at) { return assembly::read_function(profile, ranked[at].function, counter); }, write_disassembly,
      [&](const auto& code) {
        return options.blocks ? control_flow_text(code, style) : disassembly_text(code, style);
      });
}

void describe_show(Flags& flags, Options& options) {
  flags.push_back({"SOURCE",
                   "FILE",
                   "A profile, a folder of them, lnt:SUITE/RUN or lnt:SUITE/RUN/TEST",
                   &options.sources[kTarget],
                   {},
                   true});
  add_flags(flags, options);
}

Status show(const Options& options) {
  return is_run(options.sources[kTarget]) ? show_tests(options) : show_profile(options, options.style());
}

// The functions, and then where the one that changed most did so.
Status print_overview(const Options& options, const assembly::ProfileComparison& comparison) {
  if (options.wants_json())
    return write_file("-",
                      json_object([&](JsonWriter& json) { write_function_changes(json, comparison, options.limit); }));
  INGLE_TRY(write_file("-", function_changes_text(comparison, options.limit, output_takes_colour())));
  const assembly::FunctionChange* const change = comparison.most_changed();
  if (change == nullptr || change->match.kind == assembly::FunctionMatch::kAlone || change->delta == 0) return {};
  INGLE_ASSIGN(const assembly::CodeComparison code, comparison.code_at(change->match.at));
  const ComparedPart part = options.whole ? ComparedPart::kListing : ComparedPart::kChangedLoop;
  return write_file("-", '\n' + code_comparison_text(code, part, options.style()));
}

Status compare_profiles(const Options& options) {
  INGLE_ASSIGN(const assembly::ProfileReader base, open_lnt(options.sources[kBase], options.server));
  INGLE_ASSIGN(const assembly::ProfileReader target, open_lnt(options.sources[kTarget], options.server));
  INGLE_ASSIGN(const std::string counter,
               assembly::choose_counter({base.index.get(), target.index.get()}, options.wanted_counter()));
  const assembly::ProfileComparison comparison = assembly::compare_profiles(
      {base, target}, counter, options.values == "share" ? assembly::Values::kShare : assembly::Values::kCount);
  if (options.function.empty() && !options.blocks) return print_overview(options, comparison);
  std::vector<std::vector<std::string>> names;
  for (const assembly::FunctionChange& change : comparison.functions) {
    const assembly::Pair& at = change.match.at;
    names.push_back({comparison.name_at(at)});
    if (at[kBase] != kNone) names.back().push_back(comparison.name_at({at[kBase], kNone}));
  }
  INGLE_ASSIGN(std::vector<size_t> found, matching(options.function.empty() ? "^" : options.function, names));
  const ComparedPart part = options.blocks ? ComparedPart::kBlocks : ComparedPart::kListing;
  return print_each(
      std::move(found), options.limit, options.wants_json(),
      [&](size_t at) { return comparison.code_at(comparison.functions[at].match.at); }, write_code_comparison,
      [&](const auto& code) { return code_comparison_text(code, part, options.style()); });
}

void describe_compare(Flags& flags, Options& options) {
  flags.push_back({"BASE",
                   "FILE",
                   "A profile, a folder of them, lnt:SUITE/RUN or lnt:SUITE/RUN/TEST",
                   &options.sources[kBase],
                   {},
                   true});
  flags.push_back({"TARGET", "FILE", "Likewise", &options.sources[kTarget], {}, true});
  add_flags(flags, options);
}

Status compare(const Options& options) {
  const Both<bool> are_runs = {is_run(options.sources[kBase]), is_run(options.sources[kTarget])};
  if (are_runs[kBase] == are_runs[kTarget]) return are_runs[kBase] ? show_tests(options) : compare_profiles(options);
  return fail(Fault::kUsage, fmt::format("{} is a whole run and {} is not; give two runs or folders, or two profiles",
                                         printable(options.sources[are_runs[kBase] ? kBase : kTarget]),
                                         printable(options.sources[are_runs[kBase] ? kTarget : kBase])));
}

}  // namespace

Command lnt_show_command() {
  return make_command(
      "show", "Show a run's tests, a profile's functions, or a function's instructions",
      {"ingle lnt show lnt:nts/arm1@r1200", "ingle lnt show matmul.lntprof --counter cache-misses",
       "ingle lnt show lnt:nts/arm1@r1200/matmul multiply", "ingle lnt show matmul.lntprof multiply --blocks"},
      describe_show, show);
}

Command lnt_compare_command() {
  return make_command(
      "compare", "Compare two runs by their tests, or two profiles down to their instructions",
      {"ingle lnt compare lnt:nts/arm1@r1200 lnt:nts/arm1@r1201", "ingle lnt compare before.lntprof after.lntprof",
       "ingle lnt compare before.lntprof after.lntprof multiply"},
      describe_compare, compare);
}

bool all_are_lnt(const std::vector<std::string>& sources) {
  return !sources.empty() && std::all_of(sources.begin(), sources.end(), [](const std::string& source) {
    return is_stored_lnt(source) || is_lnt_file(source);
  });
}

Status list_lnt(const std::string& pattern, const ViewOptions& view, uint64_t limit, const DisassemblyStyle& style,
                bool as_json) {
  if (view.read.sources.size() > 1)
    return fail(Fault::kUsage, "the instructions of LNT's profiles do not add up; give one, or see ingle lnt compare");
  INGLE_ASSIGN(const Filter filter, filter_of(view));
  if (!filter.empty() || !view.work.empty())
    return fail(Fault::kUsage, "the instructions of LNT's profiles take no filters and no --work");
  return show_profile({.sources = {"", view.read.sources[0]},
                       .function = pattern.empty() ? "^" : pattern,
                       .server = view.range.server,
                       .counter = view.type,
                       .limit = limit,
                       .format = as_json ? "json" : "table"},
                      style);
}

}  // namespace ingle
