#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/files.h"
#include "base/text.h"
#include "cli/asking.h"
#include "cli/commands.h"
#include "cli/lnt_commands.h"
#include "cli/lnt_sources.h"
#include "cli/terminal.h"
#include "report/text.h"
#include "sources/sources.h"

namespace ingle {
namespace {

struct RunsOptions {
  std::string server;
  std::string suite;
  std::string machine;
  std::string commit;
  uint64_t limit = 50;
  std::string format = "table";
};

void describe_runs(Flags& flags, RunsOptions& options) {
  flags = {{"--suite", "NAME", "Only the runs of this suite", &options.suite},
           {"--machine", "NAME", "Of this machine", &options.machine},
           {"--commit", "VALUE", "Of this commit", &options.commit},
           {"--limit", "N", "How many of the newest; 0 is all", &options.limit},
           {"--server", "URL", "Or INGLE_SERVER", &options.server}};
  add_format_flag(flags, options.format);
}

// A table for each machine, with the latest commit first. Commits that have no ordinal yet count as the latest.
std::string runs_text(const Setting& answer) {
  constexpr size_t kUuidPrefix = 8;
  const bool colour = output_takes_colour();
  std::vector<Setting> runs = answer["runs"].items();
  const auto place = [](const Setting& run) { return parse_integer(run["ordinal"].text()).value_or(INT64_MAX); };
  std::stable_sort(runs.begin(), runs.end(), [&](const Setting& a, const Setting& b) { return place(a) > place(b); });
  std::map<std::pair<std::string, std::string>, Table> tables;
  for (const Setting& run : runs) {
    Table& rows = tables[{run["suite"].text(), run["machine"].text()}];
    if (rows.empty()) rows.push_back({"RUN", "SUBMITTED", "TESTS", "PROFILES", "ORDINAL", "COMMIT"});
    rows.push_back({printable(fmt::format("lnt:{}/{}", run["suite"].text(), run["uuid"].text().substr(0, kUuidPrefix))),
                    printable(run["submitted_at"].text()), count_text(run["tests"]), count_text(run["profiles"]),
                    printable(run["ordinal"].text("-")), printable(run["commit"].text())});
  }
  if (runs.empty()) print_note("there are no such runs; ingle lnt submit stores one");
  std::string text;
  for (const auto& [key, rows] : tables) {
    text += fmt::format("{}Machine {} of the suite {}\n{}", text.empty() ? "" : "\n",
                        styled(printable(key.second), kBold, colour), printable(key.first), table_text(rows, colour));
  }
  return text + more_rows(std::max(static_cast<size_t>(number_in(answer["run_count"])), runs.size()) - runs.size(),
                          "run", colour);
}

Status list_runs(const RunsOptions& options) {
  INGLE_ASSIGN(const Remote remote, Remote::at(options.server));
  INGLE_ASSIGN(const std::string body, remote.get("/api/v1/lnt/runs", {{"suite", options.suite},
                                                                       {"machine", options.machine},
                                                                       {"commit", options.commit},
                                                                       {"limit", std::to_string(options.limit)}}));
  return print_answer(body, options.format, runs_text);
}

struct UpgradeOptions {
  std::string input;
  std::string output;
};

void describe_upgrade(Flags& flags, UpgradeOptions& options) {
  flags = {{"IN", "FILE", "A profile in version 1, or in LNT's JSON form", &options.input, {}, true},
           {"OUT", "FILE", "Where to write version 2", &options.output, {}, true}};
}

Status upgrade(const UpgradeOptions& options) {
  const std::string name = source_name(options.input);
  if (options.output == "-" && output_is_terminal())
    return fail(Fault::kUsage, "version 2 is binary, so name a file for it");
  INGLE_ASSIGN(const std::string bytes, fetch_lnt(options.input, ""));
  INGLE_ASSIGN(const std::string blob, in_context(name, unwrap_lnt(bytes)));
  INGLE_ASSIGN(const std::string written, in_context(name, to_version2(blob)));
  return write_file(options.output, written);
}

}  // namespace

Command lnt_command() {
  return {.name = "lnt",
          .summary = "Store, show and compare benchmarks down to the instruction, as LLVM's LNT records them",
          .examples = {"ingle lnt show matmul.lntprof multiply", "ingle lnt compare before.lntprof after.lntprof"},
          .subcommands = {make_command("runs", "List a server's runs by machine and commit",
                                       {"ingle lnt runs --suite nts --machine arm1"}, describe_runs, list_runs),
                          lnt_submit_command(), lnt_show_command(), lnt_compare_command(),
                          make_command("upgrade", "Write a profile as version 2",
                                       {"ingle lnt upgrade old.lntprof new.lntprof"}, describe_upgrade, upgrade)}};
}

}  // namespace ingle
