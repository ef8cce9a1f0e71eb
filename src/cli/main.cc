// The command line. CLI11 is slow to compile, so it stays in this one file.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <functional>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "delta/delta.h"
#include "formats/formats.h"
#include "store/sqlite/catalog.h"

namespace ingle {
namespace {

// The command that was chosen, bound to its options.
using Action = std::function<Status()>;

template <class Options>
std::pair<CLI::App*, Options*> add_command(CLI::App& app, Action& action, const char* name, const char* summary,
                                           Status (*run)(const Options&)) {
  const auto options = std::make_shared<Options>();
  CLI::App* command = app.add_subcommand(name, summary);
  command->callback([&action, options, run] { action = [options, run] { return run(*options); }; });
  return {command, options.get()};
}

void add_sources(CLI::App& command, ReadOptions& options) {
  command.add_option("SOURCE", options.sources, "Files, folders, - for standard input, or http addresses")->required();
  command.add_option("--config", options.config_file, "Take limits from this configuration file")->type_name("FILE");
}

void add_method(CLI::App& command, const char* flag, std::string& method) {
  command.add_option(flag, method, "fast (the default), reference, or compare to run both; or INGLE_DELTA_METHOD")
      ->type_name("NAME");
}

void add_scraping(CLI::App& command, ScrapeOptions& options) {
  command.add_option("--config", options.config_file, "Scrape jobs and limits, in YAML; SIGHUP reloads the jobs")
      ->type_name("FILE");
  command.add_option("--scrape", options.scrapes, "Profile the Go process at URL as the service NAME")
      ->type_name("NAME=URL");
  command.add_option("--scrape-interval", options.interval, "Time between scrapes; 10s by default")->type_name("TIME");
  command
      .add_option("--cpu-duration", options.cpu_duration, "Length of a CPU profile; 7/10 of the interval by default")
      ->type_name("TIME");
  add_method(command, "--delta-method,--method", options.method);
}

void add_top(CLI::App& app, Action& action) {
  const auto [command, options] = add_command(app, action, "top", "Show the hottest functions", run_top);
  add_sources(*command, options->read);
  command->add_option("--type", options->type, "The sample type, such as alloc_space")->type_name("NAME");
  command->add_option("--limit", options->limit, "How many functions; 0 is all")
      ->check(CLI::Range(int64_t{0}, INT64_MAX).description(""))
      ->type_name("N")
      ->capture_default_str();
  command->add_option("--format", options->format, "For people or for programs")
      ->check(CLI::IsMember({"table", "json"}))
      ->capture_default_str();
  command->footer(
      "Examples:\n  ingle top cpu.pb.gz\n  ingle top http://localhost:6060/debug/pprof/heap --type alloc_space");
}

void add_convert(CLI::App& app, Action& action) {
  const auto [command, options] =
      add_command(app, action, "convert", "Add profiles up and write them out", run_convert);
  add_sources(*command, options->read);
  command->add_option("-o,--output", options->output, "Where to write; its extension chooses the format")
      ->type_name("FILE");
  command->add_option("--format", options->format, "One of: " + format_names())->type_name("NAME");
  command->add_option("--type", options->type, "Keep this sample type only")->type_name("NAME");
  command->add_flag("--uncompressed", options->uncompressed, "Leave gzip out, as a name that ends in .pb also does");
  command->footer("Example:\n  ingle convert runs/ -o merged.pb.gz");
}

void add_delta(CLI::App& app, Action& action) {
  const auto [command, options] =
      add_command(app, action, "delta", "Subtract successive cumulative profiles", run_delta);
  add_sources(*command, options->read);
  command->add_option("--out-dir", options->out_dir, "Gets 1.pb.gz, 2.pb.gz...")->type_name("DIR")->required();
  add_method(*command, "--method", options->method);
  command->footer("Example:\n  ingle delta heap-*.pb.gz --out-dir deltas");
}

void add_serve(CLI::App& app, Action& action) {
  const auto [command, options] = add_command(app, action, "serve", "Scrape, store and show profiles", run_serve);
  command->add_option("--data", options->data, "Where profiles are kept")->type_name("DIR")->capture_default_str();
  command->add_option("--listen", options->listen, "Where to serve")->type_name("HOST:PORT")->capture_default_str();
  add_scraping(*command, options->scrape);
  command->footer("Example:\n  ingle serve --scrape shop=http://localhost:6060");
}

void add_agent(CLI::App& app, Action& action) {
  const auto [command, options] =
      add_command(app, action, "agent", "Scrape and subtract here, and forward to a server", run_agent);
  command->add_option("--server", options->server, "Where to deliver; or INGLE_SERVER")->type_name("URL");
  command->add_option("--spool", options->spool, "Where profiles wait while the server is away")
      ->type_name("DIR")
      ->capture_default_str();
  command->add_option("--spool-limit", options->spool_limit, "Beyond this, the oldest are dropped")
      ->type_name("SIZE")
      ->capture_default_str();
  command->add_option("--listen", options->listen, "Where to serve /metrics and /api/v1/targets")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  add_scraping(*command, options->scrape);
  command->footer("Example:\n  ingle agent --server http://ingle:4040 --scrape shop=http://localhost:6060");
}

// CLI11 would only say that a command is required.
Status check_command_name(const CLI::App& app, std::string_view word) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (word.starts_with('-') || std::find(names.begin(), names.end(), word) != names.end()) return {};
  const auto guess = closest_word(word, names);
  return fail(Fault::kUsage,
              fmt::format("there is no command {}; {}", in_quotes(word),
                          guess ? fmt::format("did you mean {}?", *guess) : "the commands are " + join(names, ", ")));
}

Status run(int argc, char** argv) {
  CLI::App app("Ingle, a continuous profiler.", "ingle");
  app.set_version_flag("--version", fmt::format("ingle {} (storage format {}, {} delta)", INGLE_VERSION, kStorageFormat,
                                                delta::best_path_name()));
  app.require_subcommand(1);
  app.get_formatter()->column_width(34);
  Action action;
  for (const auto add : {add_serve, add_agent, add_top, add_convert, add_delta}) add(app, action);

  if (argc < 2) {
    std::fputs(app.help().c_str(), stderr);
    return fail(Fault::kUsage, "give a command");
  }
  INGLE_TRY(check_command_name(app, argv[1]));
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return {};
  } catch (const CLI::ParseError& error) {
    const std::string command = argv[1][0] == '-' ? "" : fmt::format("{} ", argv[1]);
    return fail(Fault::kUsage, fmt::format("{}; see ingle {}--help", error.what(), command));
  }
  return action();
}

}  // namespace
}  // namespace ingle

int main(int argc, char** argv) {
  try {
    const ingle::Status status = ingle::run(argc, argv);
    return status ? 0 : ingle::report_failure(status.error());
  } catch (const std::exception& error) {
    return ingle::report_failure({ingle::Fault::kInternal, error.what()});
  }
}
