// A running `perf record`, which writes to a pipe and takes commands from another.
#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <optional>

#include "base/files.h"
#include "base/time.h"
#include "record/perf_request.h"

namespace ingle::record {

// SIGPIPE must be blocked or ignored.
class PerfProcess {
 public:
  using Sink = std::function<Status(std::string_view bytes)>;

  // Returns once perf samples. What it cannot do, and can do without, is taken out of the request and put in `notes`.
  static Result<std::unique_ptr<PerfProcess>> start(PerfRequest& request, std::vector<std::string>& notes);
  ~PerfProcess();

  // Readable when read() has something to do.
  int output() const { return output_.get(); }
  bool has_ended() const { return has_ended_; }

  // Passes on what perf has written, without waiting.
  Status read(const Sink& sink);
  // The same, after perf has emptied the kernel's buffers. False if it did not in good time.
  Result<bool> flush(const Sink& sink);
  // Passes on the rest. Fails if perf did.
  Status stop(const Sink& sink);

 private:
  PerfProcess() = default;

  Status spawn(const PerfRequest& request);
  Result<bool> ping(const Sink& sink, Nanos patience);
  std::string complaint() const;
  int reap();

  pid_t pid_ = 0;
  Descriptor output_;
  Descriptor errors_;  // A file in memory.
  Descriptor commands_;
  Descriptor answers_;
  std::string early_;  // What was written while it started.
  std::string buffer_;
  bool is_asked_ = false;  // A ping has no answer yet.
  bool has_ended_ = false;
};

}  // namespace ingle::record
