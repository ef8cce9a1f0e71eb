// What the command line says to someone who is new to it, or has mistyped.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"

namespace ingle {

std::string version_line();

// The end of `ingle --help`.
std::string overview();

struct CommandLine {
  std::string command;  // "ingle pin create"
  std::string example;
  std::vector<std::string> words;
};

// Fails for a command or long flag that does not exist, and suggests one that does. "help X" becomes "X --help".
Result<CommandLine> check_command_line(const std::vector<Command>& commands, std::vector<std::string> words);

// Why `value` is none of the choices, or nothing if it is one.
std::string wrong_choice(std::string_view value, const std::vector<std::string>& choices);

// The spellings of all the flags, such as "-o" and "--output".
std::vector<std::string> flag_spellings(const Flags& flags);

}  // namespace ingle
