#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "cli/asking.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "report/coverage.h"
#include "report/quantity.h"
#include "report/text.h"

namespace ingle {
namespace {

constexpr double kBarWidth = 40;
constexpr Nanos kMostRowsByDefault = 60;

struct Options {
  TopicOptions topic;
  std::string metric;
  std::string step;
  std::string group_by;
  uint64_t limit = 10;
};

void describe(Flags& flags, Options& options) {
  add_topic_flags(flags, options.topic);
  flags.push_back(
      {"--metric", "NAME", "A scraped series, such as requests, in place of the profiles", &options.metric});
  flags.push_back({"--step", "TIME", "The time of one row, such as 1h; by default what fits a screen", &options.step});
  flags.push_back({"--group-by", "LABEL", "A table for each of its values", &options.group_by});
  flags.push_back({"--limit", "N", "How many of those; 0 is all", &options.limit});
}

// The server's own choice suits a chart, which has room for more points than a terminal has rows.
std::string step_for_a_screen(const RangeOptions& range) {
  if (range.from.empty()) return "";
  const Nanos now = system_clock().now();
  const Nanos length = parse_time(range.to, now).value_or(now) - parse_time(range.from, now).value_or(now);
  for (const Nanos step : {10 * kSecond, kMinute, 5 * kMinute, 15 * kMinute, kHour, 3 * kHour, 6 * kHour, kDay}) {
    if (length / step <= kMostRowsByDefault) return format_duration(step);
  }
  return "7d";
}

std::string bar_of(double value, double highest) {
  std::string bar;
  bar.resize(static_cast<size_t>(highest > 0 ? std::round(std::abs(value) / highest * kBarWidth) : 0), '#');
  return bar;
}

double highest_in(const Setting& line) {
  double highest = 0;
  for (const Setting& point : line["points"].items()) highest = std::max(highest, std::abs(number_in(point["value"])));
  return highest;
}

std::string line_table(const Setting& line, const SampleType& type, Nanos step, double highest,
                       bool is_average = false) {
  const std::vector<Setting> points = line["points"].items();
  if (points.empty()) return "";
  const bool has_shares = static_cast<bool>(points[0]["share"]);
  const char* title = is_average ? "VALUE" : type.kind == Kind::kGauge ? "LEVEL" : "RATE";
  Table rows = {{"TIME " + local_zone(time_in(points[0]["time"])), title, "SHARE", ""}};
  for (const Setting& point : points) {
    const double value = number_in(point["value"]);
    rows.push_back({local_time(time_in(point["time"]), step < kMinute), format_level(value, type),
                    format_share(number_in(point["share"]), 1.0), bar_of(value, highest)});
  }
  for (size_t i = 0; !has_shares && i < rows.size(); ++i) rows[i].erase(rows[i].begin() + 2);
  return table_text(rows, output_takes_colour());
}

std::string render(const Options& options, const Setting& answer) {
  const Summary summary = summary_in(answer);
  std::string text = topic_title(options.topic) + heading(summary, {}, output_takes_colour());
  if (answer["archived_until"]) {
    text += fmt::format("Rows before {} are from the daily archive, which the figures above leave out\n",
                        local_time(time_in(answer["archived_until"])));
  }
  double highest = 0;
  for (const Setting& line : answer["series"].items()) highest = std::max(highest, highest_in(line));
  for (const Setting& line : answer["series"].items()) {
    text += '\n';
    if (!options.group_by.empty())
      text += printable(options.group_by) + '=' + in_quotes(line["labels"][options.group_by].text()) + '\n';
    text += line_table(line, summary.type, time_in(answer["step"]), highest);
  }
  return text;
}

std::string render_metric(const Setting& answer) {
  const std::string kind = answer["kind"].text();
  const SampleType type{"", answer["unit"].text(), kind == "rate" ? Kind::kCounter : Kind::kGauge};
  const std::string table = line_table(answer, type, time_in(answer["step"]), highest_in(answer), kind == "average");
  if (table.empty()) return "";
  return fmt::format("{}, {}\n\n{}", printable(answer["name"].text()), local_range(range_in(answer)), table);
}

Status check_metric_flags(const Options& options) {
  const TopicOptions& topic = options.topic;
  const std::string others = topic.type + topic.category + topic.focus + topic.ignore + options.group_by;
  if (topic.words.size() == 1 && !topic.self && others.empty()) return {};
  return fail(Fault::kUsage, "--metric takes one selector, and no functions, --type, --category, filter or --group-by");
}

Status run(const Options& options) {
  if (!options.metric.empty()) INGLE_TRY(check_metric_flags(options));
  const AskOptions& ask = options.topic.ask;
  INGLE_ASSIGN(const Remote remote, Remote::at(ask.range.server));
  INGLE_ASSIGN(Remote::Parameters parameters, topic_parameters(options.topic));
  const bool plain_hour = ask.range.from.empty() && !options.topic.words.back().starts_with("pin:");
  const std::string step = !options.step.empty() || ask.format == "json" ? options.step
                           : plain_hour                                  ? "1m"
                                                                         : step_for_a_screen(ask.range);
  parameters.insert(parameters.end(),
                    {{"step", step}, {"group_by", options.group_by}, {"limit", std::to_string(options.limit)}});
  if (!options.metric.empty()) {
    parameters.emplace_back("name", options.metric);
    INGLE_ASSIGN(const std::string body, remote.get("/api/v1/metric-timeline", parameters));
    return print_answer(body, ask.format, render_metric);
  }
  INGLE_ASSIGN(const std::string body, remote.get("/api/v1/timeline", parameters));
  return print_answer(body, ask.format, [&](const Setting& answer) { return render(options, answer); });
}

}  // namespace

Command history_command() {
  return make_command("history", "Show a function, a category, a whole service or a metric over time",
                      {"ingle history parseRefs '{service_name=\"shop\"}' --from now-7d",
                       "ingle history shop --category gc --group-by version",
                       "ingle history shop --type inuse_space --from now-1d", "ingle history shop --metric latency"},
                      describe, run);
}

}  // namespace ingle
