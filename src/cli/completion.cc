// The shells' scripts are short, and ask the binary, so they never fall behind it.
#include "cli/completion.h"

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/usage.h"
#include "report/export.h"

namespace ingle {
namespace {

constexpr std::string_view kBash = R"sh(_ingle() {
  mapfile -t COMPREPLY < <("${COMP_WORDS[0]}" completion bash --for "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
}
complete -o default -F _ingle ingle
)sh";

constexpr std::string_view kZsh = R"sh(#compdef ingle
_ingle() {
  local -a found
  found=(${(f)"$("$words[1]" completion zsh --for "${words[1,CURRENT-1]} $PREFIX" 2>/dev/null)"})
  if (($#found)); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _ingle ]]; then _ingle; else compdef _ingle ingle; fi
)sh";

constexpr std::string_view kFish = R"sh(function __ingle_complete
  ingle completion fish --for (commandline --cut-at-cursor --current-process) 2>/dev/null
end
complete --command ingle --condition 'count (__ingle_complete) >/dev/null' --no-files --arguments '(__ingle_complete)'
)sh";

const Flag* flag_spelled(const Flags& flags, std::string_view word) {
  for (const Flag& flag : flags) {
    const std::vector<std::string_view> names = split(flag.names, ',');
    if (!flag.is_positional() && std::find(names.begin(), names.end(), word) != names.end()) return &flag;
  }
  return nullptr;
}

// The values that are worth offering for a flag that takes others too.
std::vector<std::string> usual_values(const Flag& flag) {
  if (!flag.choices.empty()) return flag.choices;
  if (flag.names == "--group-by") return {"function", "line", "file", "package"};
  if (flag.names.ends_with("--method")) return {"fast", "reference", "compare"};
  if (flag.names == "--type") {
    return {"cpu",         "samples",       "wall",        "alloc_space", "alloc_objects",
            "inuse_space", "inuse_objects", "contentions", "delay",       "goroutine"};
  }
  std::vector<std::string> values;
  if (flag.names == "--format") {
    const std::string names = export_format_names();
    for (const std::string_view name : split(names, ',')) values.emplace_back(trim(name));
  }
  return values;
}

std::vector<std::string> candidates_in(const Command& command, const std::vector<std::string>& words) {
  const Flag* before = flag_spelled(command.flags, words[words.size() - 2]);
  if (before != nullptr && !std::holds_alternative<bool*>(before->target)) return usual_values(*before);
  if (words.back().starts_with('-')) {
    std::vector<std::string> spellings = flag_spellings(command.flags);
    spellings.emplace_back("--help");
    return spellings;
  }
  const auto positional = std::find_if(command.flags.begin(), command.flags.end(), std::mem_fn(&Flag::is_positional));
  return positional != command.flags.end() ? positional->choices : std::vector<std::string>();
}

std::vector<std::string> candidates(const std::vector<Command>& commands, const std::vector<std::string>& words) {
  const std::vector<Command>* level = &commands;
  for (size_t i = words.size() > 1 && words[0] == "help" ? 1 : 0; i + 1 < words.size(); ++i) {
    const auto command =
        std::find_if(level->begin(), level->end(), [&](const Command& c) { return c.name == words[i]; });
    if (command == level->end()) return {};
    if (command->subcommands.empty()) return candidates_in(*command, words);
    level = &command->subcommands;
  }
  std::vector<std::string> names;
  for (const Command& command : *level) names.push_back(command.name);
  if (words.size() == 1) names.insert(names.end(), {"help", "--help", "--version"});
  return names;
}

struct Options {
  std::string shell;
  std::string line;
};

void describe(Flags& flags, Options& options) {
  flags.push_back({"SHELL", "", "The shell to write a script for", &options.shell, {"bash", "zsh", "fish"}, true});
  flags.push_back({"--for", "LINE", "Used by the script: list what may end this command line", &options.line});
}

Status run(const Options& options) {
  if (options.line.empty())
    return write_file("-", options.shell == "bash" ? kBash : options.shell == "zsh" ? kZsh : kFish);
  std::vector<std::string> words;
  for (const std::string_view word : split(options.line, ' ')) {
    if (!word.empty()) words.emplace_back(word);
  }
  if (options.line.ends_with(' ')) words.emplace_back();
  if (words.size() < 2) return {};
  std::string lines;
  for (const std::string& word : complete(all_commands(), {words.begin() + 1, words.end()})) lines += word + '\n';
  return write_file("-", lines);
}

}  // namespace

std::vector<std::string> complete(const std::vector<Command>& commands, const std::vector<std::string>& words) {
  std::vector<std::string> found = candidates(commands, words);
  std::erase_if(found, [&](const std::string& word) {
    return !word.starts_with(words.back()) || (words.back().empty() && word.starts_with('-'));
  });
  return found;
}

Command completion_command() {
  return make_command("completion", "Write a script that completes commands and flags in a shell",
                      {"source <(ingle completion bash)", "ingle completion zsh > ~/.zfunc/_ingle",
                       "ingle completion fish > ~/.config/fish/completions/ingle.fish"},
                      describe, run);
}

}  // namespace ingle
