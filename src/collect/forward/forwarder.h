#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "client/http_client.h"
#include "collect/forward/batch.h"
#include "collect/forward/spool.h"
#include "collect/scraper.h"

namespace ingle {

// Delivers profiles to a server, in order. A profile stays in the spool until the server has accounted for it, and the
// server counts a resend once, so each arrives exactly once. Thread-safe.
class Forwarder {
 public:
  Forwarder(const Url& server, HttpOptions options, std::unique_ptr<Spool> spool, Metrics& metrics);
  // If the server is there, it gets a few seconds to take the rest. What is left stays on disk for the next start.
  ~Forwarder();

  Status add(const Scraped& scraped);

  struct Health {
    std::string server;
    std::string last_error;  // Empty if the last try worked.
    Spool::Contents waiting;
  };
  Health health() const;

 private:
  void run();
  Status deliver(const Spool::Batch& batch);
  Result<HttpAnswer> post(std::string_view body);
  void count_refusal(const std::string& reason);
  void record(const Status& status);
  void pause(Nanos length);
  bool stopping() const { return stop_by_ != 0; }

  const std::string server_;
  HttpRequest request_;
  const std::unique_ptr<Spool> spool_;
  Metrics& metrics_;
  size_t batch_entries_ = kMaxBatchEntries;  // Halved when a batch is too large for the server, or for a proxy.
  bool is_denied_ = false;                   // Whether the last answer was a 401 or 403.
  Nanos next_refusal_warning_ = 0;           // Here and below, by steady_now().
  std::atomic<Nanos> stop_by_ = 0;

  mutable std::mutex mutex_;  // Guards last_error_.
  std::string last_error_;

  HttpClient client_;
  std::thread thread_;
};

}  // namespace ingle
