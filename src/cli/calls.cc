#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/reading.h"
#include "cli/terminal.h"
#include "report/json.h"
#include "report/text.h"

namespace ingle {
namespace {

struct Options {
  std::string pattern;
  ViewOptions view;
  std::string format = "table";
  uint64_t limit = 5;
};

void describe(Flags& flags, Options& options) {
  flags.push_back({"REGEX", "", "The functions to show", &options.pattern, {}, true});
  add_view_flags(flags, options.view);
  flags.push_back({"--limit", "N", "How many functions; 0 is all", &options.limit});
  flags.push_back({"--format", "", "For people or for programs", &options.format, {"table", "json"}});
}

Status run(const Options& options) {
  INGLE_ASSIGN(const Pattern pattern, Pattern::of_function(options.pattern));
  INGLE_ASSIGN(View view, read_view(options.view));
  const Calls calls = calls_of(view.profile, view.column(), pattern, options.limit);
  if (calls.functions.empty()) {
    const std::string guess =
        calls.near_names.empty() ? "" : fmt::format("; did you mean {}?", join(calls.near_names, " or "));
    view.summary.warnings.push_back(
        fmt::format("no function with a value matches {}{}", in_quotes(options.pattern), guess));
    print_warning(view.summary.warnings.back());
  }
  return write_file("-", options.format == "json" ? calls_json(view.summary, calls)
                                                  : calls_text(view.summary, view.types, calls, output_takes_colour()));
}

}  // namespace

Command calls_command() {
  return make_command("calls", "Show who calls a function, and what it calls",
                      {"ingle calls parseLine cpu.pb.gz", "ingle calls '^runtime.mallocgc$' runs/"}, describe, run);
}

}  // namespace ingle
