#include "base/text.h"
#include "cli/asking.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "profile/series.h"
#include "report/coverage.h"
#include "report/quantity.h"
#include "report/text.h"

namespace ingle {
namespace {

struct Options {
  TopicOptions topic;
  std::string sort = "heaviest";
  uint64_t limit = 10;
  uint64_t offset = 0;
};

void describe(Flags& flags, Options& options) {
  add_topic_flags(flags, options.topic);
  flags.push_back({"--sort", "", "Which come first", &options.sort, {"heaviest", "newest", "oldest"}});
  flags.push_back({"--limit", "N", "How many; 0 is all", &options.limit});
  flags.push_back({"--offset", "N", "How many to pass over", &options.offset});
}

std::string render(const Options& options, const Setting& answer) {
  const bool colour = output_takes_colour();
  const Summary summary = summary_in(answer);
  std::string text = heading(summary, {}, colour);
  const std::vector<Setting> items = answer["items"].items();
  if (items.empty()) return text;
  Table rows = {{topic_title(options.topic).empty() ? "TOTAL" : "MATCHING",
                 "START " + local_zone(summary.coverage->range.to), "SOURCE", "LABELS"}};
  for (const Setting& item : items) {
    Labels labels;
    for (const auto& [name, value] : item["labels"].entries()) labels[name] = value.text();
    rows.push_back({format_quantity(exact_number_in(item["total"]), summary.type.unit),
                    local_time(time_in(item["from"]), true), "profile:" + printable(item["id"].text()),
                    format_labels(labels)});
  }
  return text + '\n' + table_text(rows, colour) +
         styled("To save one: ingle convert SOURCE -o one.pb.gz", kFaint, colour) + '\n';
}

Status run(const Options& options) {
  INGLE_ASSIGN(const Remote remote, Remote::at(options.topic.ask.range.server));
  INGLE_ASSIGN(Remote::Parameters parameters, topic_parameters(options.topic));
  parameters.insert(
      parameters.end(),
      {{"sort", options.sort}, {"limit", std::to_string(options.limit)}, {"offset", std::to_string(options.offset)}});
  INGLE_ASSIGN(const std::string body, remote.get("/api/v1/profiles", parameters));
  return print_answer(body, options.topic.ask.format, [&](const Setting& answer) { return render(options, answer); });
}

}  // namespace

Command profiles_command() {
  return make_command(
      "profiles", "List the single profiles behind a selection, heaviest first",
      {"ingle profiles '{service_name=\"shop\"}' --from now-7d", "ingle profiles parseRefs shop --limit 3"}, describe,
      run);
}

}  // namespace ingle
