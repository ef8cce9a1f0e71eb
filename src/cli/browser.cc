#include "cli/browser.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>
#include <vector>

#include "base/files.h"
#include "base/text.h"

namespace ingle {
namespace {

// By custom a command of $BROWSER may have arguments, and %s in place of the address.
std::vector<std::string> words_of(std::string_view command, const std::string& url) {
  if (path_exists(std::string(command))) return {std::string(command), url};
  std::vector<std::string> words;
  for (const std::string_view part : split(command, ' ')) {
    if (part.empty()) continue;
    std::string& word = words.emplace_back(part);
    if (const size_t mark = word.find("%s"); mark != std::string::npos) word.replace(mark, 2, url);
  }
  if (command.find("%s") == std::string_view::npos) words.push_back(url);
  return words;
}

// In a session of its own, so that Ctrl-C does not close the browser, and with none of our signal settings.
bool start_detached(std::vector<std::string> words) {
  sigset_t signals;
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  }
  std::vector<char*> arguments(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  pid_t child = 0;
  const bool started = posix_spawnp(&child, words[0].c_str(), &actions, &attributes, arguments.data(), environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (started) std::thread([child] { waitpid(child, nullptr, 0); }).detach();
  return started;
}

}  // namespace

void open_in_browser(const std::string& url) {
  // Editors set $BROWSER in remote terminals, which have no display.
  for (const std::string_view command : split(environment_variable("BROWSER"), ':')) {
    if (!trim(command).empty() && start_detached(words_of(trim(command), url))) return;
  }
  if (environment_variable("DISPLAY").empty() && environment_variable("WAYLAND_DISPLAY").empty()) return;
  start_detached({"xdg-open", url});
}

}  // namespace ingle
