#include <fmt/core.h>

#include <algorithm>
#include <set>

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
  ViewOptions view;
  std::string format = "table";
  std::string sort = "self";
  std::string group_by = "function";
  uint64_t limit = 30;
};

void describe(Flags& flags, Options& options) {
  add_view_flags(flags, options.view);
  flags.push_back({"--sort", "", "The value that orders the rows", &options.sort, {"self", "total"}});
  flags.push_back({"--group-by", "WHAT", "function, line, file, package, or a label's name", &options.group_by});
  flags.push_back({"--limit", "N", "How many rows; 0 is all", &options.limit});
  flags.push_back({"--format", "", "For people or for programs", &options.format, {"table", "json"}});
}

Status check_label(const Profile& profile, std::string_view name) {
  std::set<std::string> labels;
  for (const LabelSet& set : profile.label_sets) {
    for (const SampleLabel& label : set) labels.insert(label.key);
  }
  if (labels.contains(std::string(name)) || profile.samples.empty()) return {};
  std::vector<std::string> choices = {"function", "line", "file", "package"};
  for (const std::string& label : labels) choices.push_back(printable(label));
  const auto guess = closest_word(name, choices);
  return fail(Fault::kUsage,
              fmt::format("--group-by: no sample has the label {}{}; the choices are {}", in_quotes(name),
                          guess ? fmt::format(" (did you mean {}?)", *guess) : "", join(choices, ", ")));
}

Status run(const Options& options) {
  const TopOptions wanted{options.limit, options.sort == "self" ? Order::kSelf : Order::kTotal, options.group_by};
  Needs needs{wanted.needs_lines() ? Detail::kLines : Detail::kFunctions};
  if (const auto label = wanted.label()) needs.labels = {std::string(*label)};
  INGLE_ASSIGN(const View view, read_view(options.view, needs));
  if (const auto label = wanted.label()) INGLE_TRY(check_label(view.profile, *label));
  const Top top = top_functions(view.profile, view.column(), wanted);
  return write_file("-", options.format == "json" ? top_json(view.summary, view.types, top)
                                                  : top_text(view.summary, view.types, top, output_takes_colour()));
}

}  // namespace

Command top_command() {
  return make_command("top", "Show the hottest functions",
                      {"ingle top cpu.pb.gz", "ingle top cpu.pb.gz --focus parseRefs --sort total --group-by line",
                       "ingle top cpu.pb.gz --group-by endpoint", "perf script | ingle top -",
                       "ingle top '{service_name=\"shop\"}' --server http://localhost:4040 --from now-7d",
                       "ingle top http://localhost:6060/debug/pprof/heap --type alloc_space"},
                      describe, run);
}

}  // namespace ingle
