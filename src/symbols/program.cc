#include "symbols/program.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "base/files.h"

namespace ingle {
namespace {

std::vector<char*> pointers(std::vector<std::string>& texts) {
  std::vector<char*> list;
  list.reserve(texts.size() + 1);
  for (std::string& text : texts) list.push_back(text.data());
  list.push_back(nullptr);
  return list;
}

std::vector<std::string> with_our_environment(const std::vector<std::string>& settings) {
  std::vector<std::string> all = settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto overrides = [&](const std::string& own) { return own.starts_with(text.substr(0, text.find('=') + 1)); };
    if (std::none_of(settings.begin(), settings.end(), overrides)) all.emplace_back(text);
  }
  return all;
}

Result<pid_t> spawn(std::vector<std::string>& arguments, std::vector<std::string>& environment, Descriptor output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0].c_str(), &actions, nullptr, pointers(arguments).data(),
                                 pointers(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return child;
  errno = error;
  return system_failure("run " + arguments[0]);
}

}  // namespace

Result<std::string> run_program(std::vector<std::string> arguments, uint64_t max_bytes,
                                std::vector<std::string> settings) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return system_failure("make a pipe");
  const Descriptor input(ends[0]);
  settings = with_our_environment(settings);
  INGLE_ASSIGN(const pid_t child, spawn(arguments, settings, Descriptor(ends[1])));

  std::string output;
  std::array<char, 16384> buffer{};
  while (output.size() <= max_bytes) {
    const ssize_t count = read(input.get(), buffer.data(), buffer.size());
    if (count > 0) output.append(buffer.data(), count);
    if (count == 0 || (count < 0 && errno != EINTR)) break;
  }
  if (output.size() > max_bytes) kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (output.size() > max_bytes) return fail(Fault::kTooLarge, arguments[0] + " printed too much");
  if (!WIFEXITED(status) || WEXITSTATUS(status) != 0) return fail(Fault::kBadInput, arguments[0] + " failed");
  return output;
}

}  // namespace ingle
