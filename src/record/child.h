// The command that is recorded. It is our child and not perf's, so that its streams, its signals and its exit status
// are its own, and it outlives a perf that fails.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"

namespace ingle::record {

// Both ends are closed on exec.
struct Pipe {
  Descriptor read_end;
  Descriptor write_end;

  static Result<Pipe> make();
};

// For exec. They point into `words`.
std::vector<char*> pointers_to(const std::vector<std::string>& words);

class Child {
 public:
  // Forks, so no thread may have been started. The child waits for release(), and ends if this does first.
  static Result<Child> hold(const std::vector<std::string>& command, const sigset_t& signal_mask);

  pid_t pid() const { return pid_; }

  // Lets it exec. If that fails it exits with 127 or 126, as in a shell.
  Status release();

  // As from waitpid(), once it has ended.
  std::optional<int> status();

 private:
  Child() = default;

  std::string program_;
  pid_t pid_ = 0;
  Descriptor gate_;
  Descriptor errors_;  // Gives the errno of exec, or nothing.
  std::optional<int> status_;
};

}  // namespace ingle::record
