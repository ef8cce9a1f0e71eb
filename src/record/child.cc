#include "record/child.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/text.h"

namespace ingle::record {

Result<Pipe> Pipe::make() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return system_failure("make a pipe");
  return Pipe{Descriptor(ends[0]), Descriptor(ends[1])};
}

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = const_cast<char*>(words[i].c_str());
  return pointers;
}

Result<Child> Child::hold(const std::vector<std::string>& command, const sigset_t& signal_mask) {
  INGLE_ASSIGN(Pipe gate, Pipe::make());
  INGLE_ASSIGN(Pipe errors, Pipe::make());
  const std::vector<char*> arguments = pointers_to(command);
  Child child;
  child.pid_ = fork();
  if (child.pid_ < 0) return system_failure("start a process");
  if (child.pid_ == 0) {
    close(gate.write_end.get());
    char go = 0;
    if (read(gate.read_end.get(), &go, 1) != 1) _exit(1);
    sigprocmask(SIG_SETMASK, &signal_mask, nullptr);
    execvp(arguments[0], arguments.data());
    const int error = errno;
    _exit(write(errors.write_end.get(), &error, sizeof error) > 0 && error == ENOENT ? 127 : 126);
  }
  child.program_ = command[0];
  child.gate_ = std::move(gate.write_end);
  child.errors_ = std::move(errors.read_end);
  return child;
}

Status Child::release() {
  int error = 0;
  if (write(gate_.get(), "", 1) != 1 || read(errors_.get(), &error, sizeof error) <= 0) return {};
  if (int status = 0; waitpid(pid_, &status, 0) == pid_) status_ = status;
  errno = error;
  return system_failure("run " + printable(program_));
}

std::optional<int> Child::status() {
  if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) == pid_) status_ = status;
  return status_;
}

}  // namespace ingle::record
