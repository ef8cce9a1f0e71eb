#include "record/perf_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/limits.h"
#include "base/text.h"
#include "record/child.h"
#include "record/processes.h"

namespace ingle::record {
namespace {

constexpr int kPipeBytes = 1 << 20;
constexpr int kMostStarts = 12;
constexpr Nanos kTimeToStart = 2 * kMinute;  // It reads the mappings of every process first.
constexpr Nanos kTimeToAnswer = 2 * kSecond;
constexpr Nanos kTimeToStop = 30 * kSecond;

// The user's settings for perf must not change what it writes, or send it to the network.
std::vector<std::string> perf_environment() {
  std::vector<std::string> entries = {"PERF_CONFIG=/dev/null", "DEBUGINFOD_URLS=", "LC_ALL=C"};
  const std::vector<std::string> ours = entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    const auto sets_it = [&](const std::string& one) { return one.starts_with(name); };
    if (std::none_of(ours.begin(), ours.end(), sets_it)) entries.emplace_back(*entry);
  }
  return entries;
}

// In the child. A session of its own keeps the terminal's signals from it.
void prepare_for_perf(int output, int errors, std::array<int, 2> kept) {
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // It takes a descriptor for each thread on each processor.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
  for (const int descriptor : kept) fcntl(descriptor, F_SETFD, 0);
}

// perf refuses a list of processes if one has ended.
bool drop_ended_descendants(std::vector<uint32_t>& pids) {
  if (pids.size() < 2) return false;
  const Processes running = running_processes();
  const auto ended = std::remove_if(pids.begin() + 1, pids.end(), [&](uint32_t pid) { return !running.contains(pid); });
  const bool any = ended != pids.end();
  pids.erase(ended, pids.end());
  return any;
}

}  // namespace

Result<std::unique_ptr<PerfProcess>> PerfProcess::start(PerfRequest& request, std::vector<std::string>& notes) {
  for (int starts = 1;; ++starts) {
    std::unique_ptr<PerfProcess> perf(new PerfProcess());
    INGLE_TRY(perf->spawn(request));
    std::string early;
    const auto keep = [&](std::string_view bytes) { return early.append(bytes), Status(); };
    INGLE_ASSIGN(const bool is_ready, perf->ping(keep, kTimeToStart));
    perf->early_ = std::move(early);
    if (is_ready) return perf;
    if (!perf->has_ended_) return fail(Fault::kUnavailable, "perf did not start in " + format_duration(kTimeToStart));
    const int status = perf->reap();
    const std::string complaint = perf->complaint();
    if (WIFEXITED(status) && WEXITSTATUS(status) == 127 && complaint.empty()) {
      return fail(Fault::kUnavailable,
                  "perf is not on PATH; install linux-perf on Debian, or linux-tools-generic on Ubuntu");
    }
    if (starts < kMostStarts && (ask_for_less(request, complaint, notes) || drop_ended_descendants(request.pids))) {
      continue;
    }
    const std::string paranoia = read_file("/proc/sys/kernel/perf_event_paranoid", kMiB).value_or("");
    const bool is_usage = complaint.find("event syntax error") != std::string::npos;
    return fail(is_usage ? Fault::kUsage : Fault::kUnavailable, explain_refusal(request, complaint, trim(paranoia)));
  }
}

PerfProcess::~PerfProcess() {
  if (pid_ <= 0) return;
  kill(pid_, SIGKILL);
  reap();
}

Status PerfProcess::spawn(const PerfRequest& request) {
  INGLE_ASSIGN(Pipe output, Pipe::make());
  INGLE_ASSIGN(Pipe commands, Pipe::make());
  INGLE_ASSIGN(Pipe answers, Pipe::make());
  errors_ = Descriptor(memfd_create("perf's errors", MFD_CLOEXEC));
  if (!errors_) return system_failure("make a file for perf's messages");
  std::vector<std::string> words = perf_arguments(request);
  words.insert(words.begin(), "perf");
  words.push_back(fmt::format("--control=fd:{},{}", commands.read_end.get(), answers.write_end.get()));
  const std::vector<std::string> environment = perf_environment();
  const std::vector<char*> arguments = pointers_to(words);
  const std::vector<char*> variables = pointers_to(environment);
  pid_ = fork();
  if (pid_ < 0) return system_failure("start perf");
  if (pid_ == 0) {
    prepare_for_perf(output.write_end.get(), errors_.get(), {commands.read_end.get(), answers.write_end.get()});
    execvpe(arguments[0], arguments.data(), variables.data());
    _exit(127);
  }
  output_ = std::move(output.read_end);
  commands_ = std::move(commands.write_end);
  answers_ = std::move(answers.read_end);
  fcntl(output_.get(), F_SETPIPE_SZ, kPipeBytes);
  for (const Descriptor* end : {&output_, &commands_, &answers_}) fcntl(end->get(), F_SETFL, O_NONBLOCK);
  buffer_.resize(kPipeBytes);
  return {};
}

// One read takes all that the pipe holds.
Status PerfProcess::read(const Sink& sink) {
  if (!early_.empty()) INGLE_TRY(sink(std::exchange(early_, {})));
  const ssize_t size = ::read(output_.get(), buffer_.data(), buffer_.size());
  has_ended_ = size == 0;
  return size > 0 ? sink(std::string_view(buffer_).substr(0, size)) : Status();
}

// perf answers a command with a line, and then empties the buffers. So it has done that when it answers the next.
Result<bool> PerfProcess::flush(const Sink& sink) {
  INGLE_ASSIGN(const bool is_awake, ping(sink, kTimeToAnswer));
  if (!is_awake) return false;
  return ping(sink, kTimeToAnswer);
}

Result<bool> PerfProcess::ping(const Sink& sink, Nanos patience) {
  if (!is_asked_) is_asked_ = write(commands_.get(), "ping\n", 5) > 0;
  const Nanos deadline = steady_now() + patience;
  std::array<pollfd, 2> watched = {{{output_.get(), POLLIN}, {answers_.get(), POLLIN}}};
  while (!has_ended_ && steady_now() < deadline) {
    poll(watched.data(), watched.size(), 100);
    std::array<char, 64> answer{};
    const ssize_t size = ::read(answers_.get(), answer.data(), answer.size());
    if (size == 0) watched[1].fd = -1;
    INGLE_TRY(read(sink));
    if (std::count(answer.begin(), answer.end(), '\n') == 0) continue;
    is_asked_ = false;
    return true;
  }
  return false;
}

Status PerfProcess::stop(const Sink& sink) {
  if (write(commands_.get(), "stop\n", 5) < 0 && !has_ended_) kill(pid_, SIGTERM);
  for (const Nanos deadline = steady_now() + kTimeToStop; !has_ended_;) {
    if (steady_now() > deadline) return fail(Fault::kUnavailable, "perf did not stop, so its last samples are missing");
    pollfd watched{output_.get(), POLLIN};
    poll(&watched, 1, 1000);
    INGLE_TRY(read(sink));
  }
  const int status = reap();
  if (status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM)) return {};
  return fail(Fault::kUnavailable,
              "perf ended early, so the recording is not whole: " +
                  (WIFSIGNALED(status) ? fmt::format("it got signal {}", WTERMSIG(status)) : gist_of(complaint())));
}

std::string PerfProcess::complaint() const {
  std::string text(size_t{16} << 10, '\0');
  text.resize(std::max<ssize_t>(0, pread(errors_.get(), text.data(), text.size(), 0)));
  return text;
}

int PerfProcess::reap() {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return status;
}

}  // namespace ingle::record
