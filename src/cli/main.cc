// Parses the command line. CLI11 is slow to compile, so it stays in this one file.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <span>
#include <sstream>

#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "cli/usage.h"
#include "settings/passwords.h"

namespace ingle {
namespace {

CLI::Option* add_option(CLI::App& app, const Flag& flag, bool* target) {
  return app.add_flag(flag.names, *target, flag.help);
}

CLI::Option* add_option(CLI::App& app, const Flag& flag, std::string* target) {
  return app.add_option(flag.names, *target, flag.help)->capture_default_str();
}

template <class Item>
CLI::Option* add_option(CLI::App& app, const Flag& flag, std::vector<Item>* target) {
  return app.add_option(flag.names, *target, flag.help);
}

CLI::Option* add_option(CLI::App& app, const Flag& flag, uint64_t* target) {
  const auto store = [target, name = flag.names](const std::string& text) {
    const auto number = parse_integer(text);
    if (!number || *number < 0) throw CLI::ValidationError(name, in_quotes(text) + " is not a whole number from 0 up");
    *target = *number;
  };
  CLI::Option* option = app.add_option_function<std::string>(flag.names, store, flag.help);
  return *target == 0 ? option : option->default_str(std::to_string(*target));
}

void add_flags(CLI::App& app, const Flags& flags) {
  const bool has_positionals = std::any_of(flags.begin(), flags.end(), std::mem_fn(&Flag::is_positional));
  for (const Flag& flag : flags) {
    CLI::Option* option = std::visit([&](auto* target) { return add_option(app, flag, target); }, flag.target);
    // An argument's own name says what it is, and "SOURCE FILE" would read as two.
    const std::string value_name = flag.is_positional() ? "" : flag.value_name;
    option->required(flag.required)->type_name(flag.choices.empty() ? value_name : join(flag.choices, "|"));
    // Otherwise a list would take the sources that follow it.
    const bool takes_all = std::holds_alternative<std::vector<std::vector<std::string>>*>(flag.target);
    if (has_positionals && !flag.is_positional() && !takes_all) option->allow_extra_args(false);
    if (flag.choices.empty()) continue;
    option->check([&flag](const std::string& value) { return wrong_choice(value, flag.choices); });
  }
}

// Parsing points `chosen` at the command to run.
void add_commands(CLI::App& app, const std::vector<Command>& commands, const Command*& chosen) {
  app.require_subcommand(1);
  for (const Command& command : commands) {
    CLI::App& added = *app.add_subcommand(command.name, command.summary);
    add_flags(added, command.flags);
    added.footer(command.examples.empty() ? "" : "Examples:\n  " + join(command.examples, "\n  ") + "\n");
    if (command.run) added.callback([&] { chosen = &command; });
    if (!command.subcommands.empty()) add_commands(added, command.subcommands, chosen);
  }
}

// Another program's words must reach it as they are, and CLI11 would take "[a,b]" for a list. So for a command that has
// the argument COMMAND, this takes off all that follows "--", and gives the way to hand it over after parsing.
std::function<void()> set_aside_command(const std::vector<Command>& commands, std::vector<std::string>& words) {
  const auto dashes = std::find(words.begin(), words.end(), "--");
  for (const Command& command : commands) {
    if (dashes == words.end() || command.name != words[0] || command.flags.empty()) continue;
    if (command.flags[0].names != "COMMAND") continue;
    const std::vector<std::string> rest(dashes + 1, words.end());
    words.erase(dashes, words.end());
    auto* target = std::get<std::vector<std::string>*>(command.flags[0].target);
    return [rest, target] {
      if (!target->empty()) target->emplace_back("--");  // It is the program's own.
      target->insert(target->end(), rest.begin(), rest.end());
    };
  }
  return [] {};
}

// CLI11 has the same words for a flag that is given twice as for one with too many values.
std::string in_plain_words(const CLI::ArgumentMismatch& error) {
  const std::string message = without_passwords(error.what());
  const size_t end = message.find(": At Most 1 required");
  return end == std::string::npos ? message : message.substr(0, end) + " may be given only once";
}

Result<int> run(int argc, char** argv) {
  CLI::App app("Ingle, a continuous profiler.", "ingle");
  app.set_version_flag("--version", version_line);
  app.get_formatter()->column_width(38);
  const std::vector<Command> commands = all_commands();
  const Command* chosen = nullptr;
  add_commands(app, commands, chosen);
  app.footer(overview());

  if (argc < 2) {
    std::fputs(app.help().c_str(), stderr);
    return fail(Fault::kUsage, "give a command");
  }
  INGLE_ASSIGN(CommandLine line, check_command_line(commands, {argv + 1, argv + argc}));
  const std::function<void()> hand_over_command = set_aside_command(commands, line.words);
  try {
    std::reverse(line.words.begin(), line.words.end());  // As CLI11 takes them.
    app.parse(line.words);
  } catch (const CLI::Success& help_or_version) {
    std::ostringstream text;
    app.exit(help_or_version, text);
    INGLE_TRY(write_file("-", text.str()));
    return 0;
  } catch (const CLI::ArgumentMismatch& error) {
    return fail(Fault::kUsage, fmt::format("{}; see {} --help", in_plain_words(error), line.command));
  } catch (const CLI::RequiredError& error) {
    return fail(Fault::kUsage, fmt::format("{}, as in: {}", error.what(),
                                           line.example.empty() ? "ingle top cpu.pb.gz" : line.example));
  } catch (const CLI::ParseError& error) {
    return fail(Fault::kUsage, fmt::format("{}; see {} --help", without_passwords(error.what()), line.command));
  }
  hand_over_command();
  return chosen->run();
}

}  // namespace
}  // namespace ingle

int main(int argc, char** argv) {
  try {
    const ingle::Result<int> status = ingle::run(argc, argv);
    return status ? *status : ingle::report_failure(status.error());
  } catch (const std::exception& error) {
    return ingle::report_failure({ingle::Fault::kInternal, error.what()});
  }
}
