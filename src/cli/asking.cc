#include "cli/asking.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/files.h"
#include "base/text.h"
#include "cli/terminal.h"
#include "query/selection.h"
#include "report/quantity.h"

namespace ingle {
namespace {

// Parsed here too, so that a mistake is found without the server.
Result<std::string> query_text(const std::string& source, const std::vector<std::string>& where) {
  Selection selection;
  const bool is_word =
      source.find_first_of("{}=\"' ") == std::string::npos && !is_stored_source(source) && !source.empty();
  if (is_word) selection.selector.matchers.push_back({std::string(kServiceLabel), source});
  if (!is_word) INGLE_TRY(selection.set_source(source));
  for (const std::string& text : where) {
    INGLE_ASSIGN(selection.selector.matchers.emplace_back(), in_context("--where", LabelMatcher::parse(text)));
  }
  const std::string prefix = !selection.pin.empty() ? "pin:" + selection.pin
                             : selection.profile    ? "profile:" + selection.profile->text()
                                                    : "";
  return prefix + selection.selector.text();
}

Result<std::string> time_for_server(std::string_view flag, const std::string& text) {
  if (text.empty()) return text;
  INGLE_ASSIGN(const Nanos time, in_context(flag, parse_time(text, system_clock().now())));
  if (trim(text).starts_with("now")) return text;
  return fmt::format("{}.{:09}", std::max<Nanos>(time, 0) / kSecond, std::max<Nanos>(time, 0) % kSecond);
}

}  // namespace

void add_range_flags(Flags& flags, RangeOptions& options) {
  flags.push_back({"--server", "URL", "The server that has the profiles; or INGLE_SERVER", &options.server});
  flags.push_back({"--from", "TIME", "Such as now-7d or 2026-12-24; an hour before --to by default", &options.from});
  flags.push_back({"--to", "TIME", "Now by default", &options.to});
}

Result<std::string> moment_for_server(const std::string& text) {
  if (text.empty()) return text;
  INGLE_ASSIGN(const Moment moment, in_context("--at", Moment::parse(text, system_clock().now())));
  return moment.which == Moment::kTime ? time_for_server("--at", text) : text;
}

Result<Remote::Parameters> selection_parameters(const std::string& source, const RangeOptions& options,
                                                const std::vector<std::string>& where) {
  INGLE_ASSIGN(const std::string query, query_text(source, where));
  INGLE_ASSIGN(const std::string from, time_for_server("--from", options.from));
  INGLE_ASSIGN(const std::string to, time_for_server("--to", options.to));
  return Remote::Parameters{{"query", query}, {"from", from}, {"to", to}};
}

void add_format_flag(Flags& flags, std::string& format) {
  flags.push_back({"--format", "", "For people or for programs", &format, {"table", "json"}});
}

void add_topic_flags(Flags& flags, TopicOptions& options) {
  flags.push_back({"ARGUMENTS",
                   "[REGEX] SELECTOR",
                   "The functions, if not all; and a selector or a service's name",
                   &options.words,
                   {},
                   true});
  add_range_flags(flags, options.ask.range);
  flags.push_back({"--type", "NAME", "The sample type; cpu by default", &options.type});
  flags.push_back({"--category",
                   "",
                   "A kind of work, in place of REGEX",
                   &options.category,
                   {"gc", "allocation", "locks", "syscalls"}});
  flags.push_back({"--self", "", "Leave out what the functions call", &options.self});
  flags.push_back({"--focus", "REGEX", "Count only the samples with a frame that matches", &options.focus});
  flags.push_back({"--ignore", "REGEX", "Leave out the samples with a frame that matches", &options.ignore});
  flags.push_back({"--where", "LABEL=VALUE", "Adds to the selector; also !=, =~ and !~", &options.where});
  add_format_flag(flags, options.ask.format);
}

Result<Remote::Parameters> topic_parameters(const TopicOptions& options) {
  if (options.words.size() > 2)
    return fail(Fault::kUsage, "give a regular expression and one selector; a selector needs single quotes around it");
  INGLE_ASSIGN(Remote::Parameters parameters,
               selection_parameters(options.words.back(), options.ask.range, options.where));
  parameters.insert(parameters.end(), {{"function", options.words.size() == 2 ? options.words[0] : ""},
                                       {"type", options.type},
                                       {"category", options.category},
                                       {"self", options.self ? "true" : ""},
                                       {"focus", options.focus},
                                       {"ignore", options.ignore}});
  return parameters;
}

std::string topic_title(const TopicOptions& options) {
  const std::string& name = options.words.size() == 2 ? options.words[0] : options.category;
  return name.empty() ? "" : printable(name) + ", ";
}

Status print_answer(const std::string& body, const std::string& format,
                    const std::function<std::string(const Setting&)>& render) {
  const Result<Settings> answer = Settings::parse_json(body, "the answer");
  if (!answer)
    return fail(Fault::kUnavailable, "the server does not answer as an Ingle server does: " + in_quotes(body));
  for (const Setting& warning : answer->root()["warnings"].items()) print_warning(warning.text());
  return write_file("-", format == "json" ? body : render(answer->root()));
}

double number_in(const Setting& value) {
  const std::string text = value.text();
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

Number exact_number_in(const Setting& value) {
  const std::optional<int64_t> integer = parse_integer(value.text());
  return integer ? Number(*integer) : Number(number_in(value));
}

Nanos time_in(const Setting& seconds) {
  return std::llround(std::clamp(number_in(seconds), -4e9, 4e9) * 1000) * kMillisecond;
}

TimeRange range_in(const Setting& object) { return {time_in(object["from"]), time_in(object["to"])}; }

Summary summary_in(const Setting& answer) {
  const auto count = [&](std::string_view key) {
    return static_cast<uint64_t>(parse_integer(answer[key].text()).value_or(0));
  };
  Coverage coverage{range_in(answer), count("processes"), number_in(answer["covered_seconds"])};
  if (answer["rate"]) coverage.rate = number_in(answer["rate"]);
  for (const Setting& gap : answer["gaps"].items()) coverage.gaps.push_back(range_in(gap));
  coverage.snapshots = answer["snapshots"].flag(false);
  const SampleType type{answer["type"].text(), answer["unit"].text(),
                        answer["kind"].text() == "gauge" ? Kind::kGauge : Kind::kCounter};
  return {type, exact_number_in(answer["total"]), count("profiles"), coverage};
}

std::string count_text(const Setting& value) { return value ? format_quantity(exact_number_in(value), "count") : "-"; }

}  // namespace ingle
