// A command as plain data. Parsing, help and shell completion are all made from it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "base/result.h"

namespace ingle {

struct Flag {
  std::string names;       // "-o,--output", or "SOURCE" for an argument with no flag.
  std::string value_name;  // "FILE" and "DIR" complete to paths.
  std::string help;
  // What it holds before parsing is the default. A list takes the flag again and again, and a list of lists all the
  // words after it each time.
  std::variant<std::string*, std::vector<std::string>*, std::vector<std::vector<std::string>>*, bool*, uint64_t*>
      target;
  std::vector<std::string> choices;  // Empty if any value will do.
  bool required = false;

  bool is_positional() const { return !names.starts_with('-'); }
};

using Flags = std::vector<Flag>;

struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  Flags flags;
  // Gives the exit status, and owns what the flags point to. Empty if there are subcommands.
  std::function<Result<int>()> run;
  std::vector<Command> subcommands;
};

// `describe` gives the flags that fill in one Options, and `run` gets that after parsing. It returns a Status, or
// an exit status of its own.
template <class Options, class Outcome>
Command make_command(std::string name, std::string summary, std::vector<std::string> examples,
                     void (*describe)(Flags&, Options&), Result<Outcome> (*run)(const Options&)) {
  const auto options = std::make_shared<Options>();
  Flags flags;
  describe(flags, *options);
  return {std::move(name), std::move(summary), std::move(examples), std::move(flags), [options, run]() -> Result<int> {
            const Result<Outcome> outcome = run(*options);
            if (!outcome) return Failure(outcome.error());
            if constexpr (std::is_void_v<Outcome>) {
              return 0;
            } else {
              return *outcome;
            }
          }};
}

}  // namespace ingle
