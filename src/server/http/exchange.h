#pragma once

#include <atomic>
#include <optional>
#include <string_view>

#include "access/gate.h"
#include "base/limits.h"
#include "base/metrics.h"
#include "server/http/message.h"

namespace ingle {

// One request on its way to a response, apart from the network: routing, access, the caps on its body, and its metrics.
class Exchange {
 public:
  // What all the exchanges of a server share.
  struct Shared {
    Routes routes;
    Limits limits;
    Metrics& metrics;
    Gate* gate = nullptr;  // See check_access().
    std::string path_prefix;
    std::atomic<uint64_t> buffered_bytes = 0;
  };

  // `head` is the request without its body.
  Exchange(Shared& shared, Request head);
  ~Exchange();
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;

  // True if the head cannot be judged before the tokens are read again. Then admit() must come before anything else
  // but refuse(), on a thread that may wait.
  bool awaits_tokens() const { return awaits_tokens_ && !answered(); }
  void admit();

  // True once there is a response. Before handle(), that is a refusal.
  bool answered() const { return response_.has_value(); }

  // After a refusal the rest of the body is dropped: a client that is still sending would not see the response.
  // Returns false when so much has been dropped that the connection should be closed instead.
  bool receive(std::string_view part);

  // Whether the refusal is best sent without reading the body at all.
  bool skips_body() const;

  // These two need an exchange that is not answered.
  Lane lane() const { return route_->lane; }
  void handle();

  void refuse(const Error& error);
  Response take_response();

 private:
  void find_route();
  bool needs_gate() const;
  void judge_head();
  uint64_t max_body_bytes() const;
  void refuse_large_body();
  void release_body();
  Status decode_body();

  Shared& shared_;
  Request request_;
  const Route* route_ = nullptr;
  std::optional<Response> response_;
  int64_t started_;
  bool awaits_tokens_ = false;
  bool reached_handler_ = false;
  uint64_t announced_bytes_ = 0;
  uint64_t received_bytes_ = 0;
  uint64_t held_bytes_ = 0;  // Our part of Shared::buffered_bytes.
};

}  // namespace ingle
