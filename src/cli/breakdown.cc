#include "base/text.h"
#include "cli/asking.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "report/coverage.h"
#include "report/quantity.h"
#include "report/text.h"

namespace ingle {
namespace {

struct Options {
  TopicOptions topic;
  std::string label;
  std::string at;
  uint64_t limit = 30;
};

void describe(Flags& flags, Options& options) {
  add_topic_flags(flags, options.topic);
  flags.push_back(
      {"--group-by", "LABEL", "By default the one that tells processes apart, such as node", &options.label});
  flags.push_back({"--at", "TIME|last|peak", "One snapshot of a gauge for each process", &options.at});
  flags.push_back({"--limit", "N", "How many rows; 0 is all", &options.limit});
}

std::string render(const Options& options, const Setting& answer) {
  const bool colour = output_takes_colour();
  const Summary summary = summary_in(answer);
  std::string text = topic_title(options.topic) + heading(summary, {}, colour);
  const std::vector<Setting> values = answer["values"].items();
  if (values.empty()) return text;
  Table rows = {{summary.type.kind == Kind::kGauge ? "LEVEL" : "RATE", "SHARE", "TOTAL", "PROCESSES", "PROFILES",
                 printable(answer["label"].text())}};
  for (const Setting& row : values) {
    const std::string value = row["value"].text();
    const std::string mark = number_in(row["score"]) > 0 ? "  <- unusually high" : "  <- unusually low";
    rows.push_back({format_level(number_in(row["level"]), summary.type), format_share(number_in(row["share"]), 1.0),
                    format_quantity(exact_number_in(row["total"]), summary.type.unit), count_text(row["processes"]),
                    count_text(row["profiles"]),
                    (value.empty() ? "(none)" : printable(value)) +
                        (row["unusual"].flag(false) ? styled(mark, kBold, colour) : "")});
  }
  const auto count = static_cast<size_t>(parse_integer(answer["value_count"].text()).value_or(0));
  return text + '\n' + table_text(rows, colour) + more_rows(count - std::min(count, values.size()), "value", colour);
}

Status run(const Options& options) {
  INGLE_ASSIGN(const Remote remote, Remote::at(options.topic.ask.range.server));
  INGLE_ASSIGN(Remote::Parameters parameters, topic_parameters(options.topic));
  INGLE_ASSIGN(const std::string at, moment_for_server(options.at));
  parameters.insert(parameters.end(), {{"label", options.label}, {"at", at}, {"limit", std::to_string(options.limit)}});
  INGLE_ASSIGN(const std::string body, remote.get("/api/v1/breakdown", parameters));
  return print_answer(body, options.topic.ask.format, [&](const Setting& answer) { return render(options, answer); });
}

}  // namespace

Command breakdown_command() {
  return make_command("breakdown", "Split a function's cost by a label, with the unusual values first",
                      {"ingle breakdown listTags '{service_name=\"git\"}' --from now-7d",
                       "ingle breakdown shop --category gc --group-by zone"},
                      describe, run);
}

}  // namespace ingle
