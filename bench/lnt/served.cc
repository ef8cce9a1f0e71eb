#include "served.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <ctime>

#include "base/files.h"
#include "base/limits.h"

namespace ingle::bench {

Result<std::unique_ptr<Served>> Served::start(const std::string& program, const std::string& data) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return system_failure("make a pipe");
  const Descriptor output(ends[0]);
  std::unique_ptr<Served> served(new Served);
  served->child_ = fork();
  if (served->child_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(ends[1], STDOUT_FILENO);
    execl(program.c_str(), program.c_str(), "serve", "--data", data.c_str(), "--listen", "127.0.0.1:0", nullptr);
    _exit(127);
  }
  close(ends[1]);

  // Its first line ends in its address.
  std::string line;
  for (char c = 0; read(output.get(), &c, 1) == 1 && c != '\n';) line += c;
  const size_t start = line.find("http://");
  if (start == std::string::npos) return fail(Fault::kUnavailable, program + " did not start");
  INGLE_ASSIGN(served->url_, Url::parse(line.substr(start)));
  INGLE_TRY(served->get("/ready"));
  return served;
}

Served::~Served() {
  if (child_ <= 0) return;
  kill(child_, SIGTERM);
  waitpid(child_, nullptr, 0);
}

Result<std::string> Served::get(const std::string& path, std::optional<std::string_view> function) {
  HttpRequest request{url_};
  if (function) request.url.add_parameter("function", *function);
  return ask(path, request);
}

Result<std::string> Served::post(const std::string& path, std::string_view body) {
  return ask(path, {.url = url_, .body = body, .headers = {"Content-Type: application/json"}});
}

Result<std::string> Served::ask(const std::string& path, HttpRequest request) {
  request.url.path = path;
  request.timeout = 5 * kMinute;
  request.max_body_bytes = 1024 * kMiB;
  std::optional<Result<HttpAnswer>> answer;
  client_.start(request, [&](Result<HttpAnswer> done) { answer = std::move(done); });
  while (!answer) client_.run(kSecond);
  return in_context(path, body_of_success(std::move(*answer)));
}

Nanos Served::cpu_time() const {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(child_, &clock) == 0) clock_gettime(clock, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

}  // namespace ingle::bench
