// Ingle's side of the benchmark. The Go program sends it one request at a time, and it times itself.
//
// A request is a line "PATH GZIP UNTIMED COUNT", then COUNT profiles. PATH is "best" or "portable", GZIP is 0 or 1,
// and the first UNTIMED profiles only warm the stream. The answer is a line
// "NANOSECONDS ALLOCATIONS STATE_BYTES SCRATCH_BYTES PATH_NAME", then the delta of each timed profile.
// A profile is sent as a line with its size, then its bytes.
#include <ctime>
#include <iostream>
#include <string>
#include <vector>

#include "allocations.h"
#include "base/gzip.h"
#include "delta/delta.h"

namespace ingle::bench {
namespace {

struct Request {
  delta::Path path = delta::Path::kBest;
  bool gzip = false;
  size_t untimed = 0;
  std::vector<std::string> profiles;
};

struct Answer {
  int64_t nanoseconds = 0;
  uint64_t allocations = 0;
  size_t state_bytes = 0;
  std::vector<std::string> deltas;
};

int64_t cpu_nanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

bool read_request(Request& request) {
  std::string path;
  size_t count = 0;
  std::cin >> path >> request.gzip >> request.untimed >> count;
  request.path = path == "portable" ? delta::Path::kPortable : delta::Path::kBest;
  request.profiles.resize(count);
  for (std::string& profile : request.profiles) {
    size_t size = 0;
    std::cin >> size;
    profile.resize(size);
    std::cin.ignore().read(profile.data(), static_cast<std::streamsize>(size));
  }
  return std::cin.good();
}

// Like the peers, it keeps its buffers from one request to the next, and starts each with a new stream.
class Worker {
 public:
  Result<Answer> run(const Request& request) {
    delta::Stream stream({.path = request.path});
    Answer answer;
    for (size_t i = 0; i < request.profiles.size(); ++i) {
      const uint64_t allocations_before = allocations();
      const int64_t start = cpu_nanoseconds();
      INGLE_ASSIGN(const std::string_view result, step(stream, request.profiles[i], request.gzip));
      if (i < request.untimed) continue;
      answer.nanoseconds += cpu_nanoseconds() - start;
      answer.allocations += allocations() - allocations_before;
      answer.deltas.emplace_back(result);
    }
    answer.state_bytes = stream.state_bytes();
    return answer;
  }

  size_t scratch_bytes() const { return scratch_.bytes(); }

 private:
  Result<std::string_view> step(delta::Stream& stream, std::string_view profile, bool gzip) {
    INGLE_ASSIGN(const std::string_view plain, gzip_.expand(profile, delta::kMaxProfileBytes));
    INGLE_ASSIGN(const delta::Step result, stream.next(plain, scratch_));
    return gzip ? gzip_.compress(result.profile) : result.profile;
  }

  delta::Scratch scratch_;
  Gzip gzip_;
};

Status serve() {
  Worker worker;
  for (Request request; read_request(request);) {
    INGLE_ASSIGN(const Answer answer, worker.run(request));
    std::cout << answer.nanoseconds << ' ' << answer.allocations << ' ' << answer.state_bytes << ' '
              << worker.scratch_bytes() << ' ' << delta::best_path_name() << '\n';
    for (const std::string& profile : answer.deltas) std::cout << profile.size() << '\n' << profile;
    std::cout.flush();
  }
  return {};
}

}  // namespace
}  // namespace ingle::bench

int main() {  // NOLINT(bugprone-exception-escape): running out of memory may end a benchmark.
  std::ios::sync_with_stdio(false);
  const ingle::Status status = ingle::bench::serve();
  if (!status) std::cerr << "the delta failed: " << status.error().message << '\n';
  return status ? 0 : 1;
}
