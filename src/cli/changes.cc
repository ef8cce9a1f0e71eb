#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "cli/asking.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "query/selector.h"
#include "report/coverage.h"
#include "report/quantity.h"
#include "report/text.h"

namespace ingle {
namespace {

struct Options {
  AskOptions ask;
  std::string selector;
  std::string type;
  std::vector<std::string> where;
  uint64_t limit = 20;
};

void describe(Flags& flags, Options& options) {
  flags.push_back({"SELECTOR", "", "A selector or a service's name", &options.selector, {}, true});
  add_range_flags(flags, options.ask.range);
  for (Flag& flag : flags) {
    if (flag.names == "--from") flag.help = "Such as now-30d or 2026-12-24; a week before --to by default";
  }
  flags.push_back({"--type", "NAME", "The sample type; cpu by default", &options.type});
  flags.push_back({"--where", "LABEL=VALUE", "Adds to the selector; also !=, =~ and !~", &options.where});
  flags.push_back({"--limit", "N", "How many changes; 0 is all", &options.limit});
  add_format_flag(flags, options.ask.format);
}

std::string deploy_text(const Setting& deploy) {
  if (!deploy) return "-";
  const auto name = [](const Setting& build) {
    constexpr size_t kShortHash = 12;
    const std::string text = build.text();
    const bool is_hash = text.find_first_not_of("0123456789abcdef") == std::string::npos;
    return text.empty() ? "(none)" : printable(is_hash ? text.substr(0, kShortHash) : text);
  };
  return name(deploy["from"]) + " to " + name(deploy["to"]);
}

bool is_of_whole_service(const Setting& change) { return change["whole_service"].flag(false); }

std::string function_text(const Setting& change, bool with_service) {
  std::vector<std::string> through;
  for (const Setting& name : change["through"].items()) through.push_back(printable(name.text()));
  const std::string more = through.size() > 1 ? " and others" : "";
  const std::string name = is_of_whole_service(change) ? "(the whole service)" : printable(change["function"].text());
  return (with_service ? printable(change["service"].text()) + ": " : "") + name +
         (through.empty() ? "" : styled("  through " + through[0] + more, kFaint, output_takes_colour()));
}

std::string for_shell(const std::string& text) {
  std::string quoted = "'";
  for (const char c : printable(text)) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + '\'';
}

// It compares shares, since the traffic may differ between the two times. A step of the whole service leaves them
// alone.
std::string evidence_command(const Options& options, const Setting& change) {
  const Setting evidence = change["evidence"];
  const TimeRange base = range_in(evidence["base"]);
  const TimeRange target = range_in(evidence["target"]);
  const std::string& server = options.ask.range.server;
  return fmt::format("ingle diff {} {}{}{}{} \\\n    --base-from {} --base-to {} --from {} --to {}",
                     for_shell(evidence["base"]["query"].text()), for_shell(evidence["target"]["query"].text()),
                     is_of_whole_service(change) ? "" : " --scale share",
                     options.type.empty() ? "" : " --type " + for_shell(options.type),
                     server.empty() ? "" : " --server " + for_shell(server), format_time(base.from),
                     format_time(base.to), format_time(target.from), format_time(target.to));
}

std::string render(const Options& options, const Setting& answer) {
  const bool colour = output_takes_colour();
  const Summary summary = summary_in(answer);
  std::string text = heading(summary, {}, colour);
  const std::vector<Setting> changes = answer["changes"].items();
  if (!answer["history"]["enough"].flag(false)) return text;
  if (changes.empty())
    return text + fmt::format("\nNo changes in {} hours of history.\n", time_in(answer["history"]["have"]) / kHour);

  const Result<Selector> selector = Selector::parse(options.selector);
  const bool has_services = options.selector.starts_with("pin:") || (selector && selector->service().empty());
  Table rows = {{"CHANGE", "BY", "OF ALL", "TIME " + local_zone(time_in(changes[0]["time"])), "DEPLOY", "FUNCTION"}};
  for (const Setting& change : changes) {
    const double delta = number_in(change["delta"]);
    rows.push_back({(delta > 0 ? "+" : "-") + format_level(std::abs(delta), summary.type),
                    change["percent"] ? fmt::format("{:+.0f}%", number_in(change["percent"])) : "new",
                    fmt::format("{:+.1f}%", 100 * number_in(change["share"])), local_time(time_in(change["time"])),
                    deploy_text(change["deploy"]), function_text(change, has_services)});
  }
  const auto count = static_cast<size_t>(parse_integer(answer["change_count"].text()).value_or(0));
  return text + '\n' + table_text(rows, colour) + more_rows(count - std::min(count, changes.size()), "change", colour) +
         "\nThe comparison behind the first:\n  " + evidence_command(options, changes[0]) + '\n';
}

Status run(const Options& options) {
  INGLE_ASSIGN(const Remote remote, Remote::at(options.ask.range.server));
  INGLE_ASSIGN(Remote::Parameters parameters, selection_parameters(options.selector, options.ask.range, options.where));
  parameters.insert(parameters.end(), {{"type", options.type}, {"limit", std::to_string(options.limit)}});
  INGLE_ASSIGN(const std::string body, remote.get("/api/v1/changes", parameters));
  return print_answer(body, options.ask.format, [&](const Setting& answer) { return render(options, answer); });
}

}  // namespace

Command changes_command() {
  return make_command("changes", "Find the functions whose cost took a step, with the time and the deploy",
                      {"ingle changes shop", "ingle changes '{service_name=\"shop\",zone=\"eu\"}' --from now-30d",
                       "ingle changes shop --type alloc_space"},
                      describe, run);
}

}  // namespace ingle
