#include <fmt/core.h>

#include "base/text.h"
#include "cli/asking.h"
#include "cli/commands.h"
#include "cli/list_table.h"
#include "cli/terminal.h"
#include "report/coverage.h"
#include "report/quantity.h"
#include "report/text.h"

namespace ingle {
namespace {

constexpr std::string_view kPath = "/api/v1/pins";

struct Options {
  AskOptions ask;
  std::string name;
  std::string selector;
};

std::string size_of(const Setting& pin) { return format_quantity(exact_number_in(pin["bytes"]), "bytes"); }

void describe_server(Flags& flags, Options& options) {
  flags.push_back({"--server", "URL", "Or INGLE_SERVER", &options.ask.range.server});
}

void describe_create(Flags& flags, Options& options) {
  flags.push_back({"NAME", "", "Afterwards pin:NAME is a source", &options.name, {}, true});
  flags.push_back({"SELECTOR", "", "What to keep; or a service's name", &options.selector, {}, true});
  add_range_flags(flags, options.ask.range);
  add_format_flag(flags, options.ask.format);
}

Status create(const Options& options) {
  INGLE_ASSIGN(const Remote remote, Remote::at(options.ask.range.server));
  INGLE_ASSIGN(Remote::Parameters parameters, selection_parameters(options.selector, options.ask.range));
  parameters.emplace_back("name", options.name);
  INGLE_ASSIGN(const std::string body, remote.post(kPath, parameters));
  return print_answer(body, options.ask.format, [](const Setting& pin) {
    return fmt::format("pin:{} keeps {} from {}, in {}\n", printable(pin["name"].text()),
                       format_count(pin["profiles"].amount(0), "profile"), local_range(range_in(pin)), size_of(pin));
  });
}

void describe_list(Flags& flags, Options& options) {
  describe_server(flags, options);
  add_format_flag(flags, options.ask.format);
}

Status list(const Options& options) {
  INGLE_ASSIGN(const Remote remote, Remote::at(options.ask.range.server));
  INGLE_ASSIGN(const std::string body, remote.get(kPath, {}));
  return print_answer(body, options.ask.format, [](const Setting& answer) {
    Table rows = {{"PROFILES", "SIZE", "TIME", "PIN"}};
    for (const Setting& pin : answer["pins"].items()) {
      rows.push_back({count_text(pin["profiles"]), size_of(pin), local_range(range_in(pin)),
                      printable(pin["name"].text() + "  " + pin["selector"].text())});
    }
    return list_table(rows, "there are no pins");
  });
}

void describe_delete(Flags& flags, Options& options) {
  flags.push_back({"NAME", "", "The pin", &options.name, {}, true});
  describe_server(flags, options);
}

Status remove(const Options& options) {
  INGLE_ASSIGN(const Remote remote, Remote::at(options.ask.range.server));
  INGLE_TRY(remote.remove(kPath, {{"name", options.name.substr(options.name.starts_with("pin:") ? 4 : 0)}}));
  return {};
}

}  // namespace

Command pin_command() {
  const std::string example = "ingle pin create before-fix '{service_name=\"shop\"}' --from now-1d";
  return {.name = "pin",
          .summary = "Keep a selection for good, under a name",
          .examples = {example, "ingle top pin:before-fix"},
          .subcommands = {
              make_command("create", "Copy a selection, so that it never expires", {example}, describe_create, create),
              make_command("list", "List the pins", {"ingle pin list"}, describe_list, list),
              make_command("delete", "Drop a pin's copy", {"ingle pin delete before-fix"}, describe_delete, remove)}};
}

}  // namespace ingle
