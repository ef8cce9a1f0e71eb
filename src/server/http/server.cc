// Connects libmicrohttpd's callbacks to Connection and Exchange, on one thread of our own.
#include "server/http/server.h"

#include <microhttpd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <thread>

#include "base/process.h"
#include "server/http/crowd.h"
#include "server/http/event_loop.h"
#include "server/http/workers.h"

namespace ingle {
namespace {

using Phase = Connection::Phase;

constexpr Nanos kTick = 100 * kMillisecond;
constexpr Nanos kLongestTick = 5 * kTick;  // Time in which the server itself stood still is not the clients' fault.
constexpr Nanos kTimeForLastAnswers = kSecond;

// Connections that are accepted past the capacity, so that a slow client can give way to them.
constexpr unsigned kSpareConnections = 64;

constexpr const char* kTlsPriorities = "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1";

// The head of a request must fit in this, and a body arrives in parts of about half of it.
constexpr size_t kConnectionBytes = size_t{128} << 10;

std::array<MHD_OptionItem, 4> tls_options(const Certificate* certificate) {
  if (certificate == nullptr) return {{{MHD_OPTION_END, 0, nullptr}}};
  return {{{MHD_OPTION_HTTPS_MEM_CERT, 0, const_cast<char*>(certificate->chain_pem().c_str())},
           {MHD_OPTION_HTTPS_MEM_KEY, 0, const_cast<char*>(certificate->key_pem().c_str())},
           {MHD_OPTION_HTTPS_PRIORITIES, 0, const_cast<char*>(kTlsPriorities)},
           {MHD_OPTION_END, 0, nullptr}}};
}

// No exception may pass through libmicrohttpd or end its thread. False also for a lack of memory.
template <class Work>
bool unless_out_of_memory(Work work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return false;
  }
}

Nanos seconds_at_most_a_day(uint64_t seconds) {
  return static_cast<Nanos>(std::min<uint64_t>(seconds, kDay / kSecond)) * kSecond;
}

}  // namespace

class HttpServer::Daemon {
 public:
  Daemon(Routes routes, const Limits& limits, const LoadLimits& load, Metrics& metrics, Frontage frontage)
      : shared_{std::move(routes),
                limits,
                metrics,
                frontage.gate,
                std::move(frontage.path_prefix),
                std::move(frontage.site),
                frontage.compresses},
        load_(load),
        on_give_up_(std::move(frontage.on_give_up)),
        first_certificate_(std::move(frontage.certificate)),
        certificate_(first_certificate_),
        crowd_(limits, load) {}

  ~Daemon() {
    stopping_ = true;
    loop_.wake();
    if (thread_.joinable()) thread_.join();
    workers_.reset();
    if (daemon_ != nullptr) MHD_stop_daemon(daemon_);
  }

  const Routes& routes() const { return shared_.routes; }

  void set_certificate(std::shared_ptr<const Certificate> certificate) {
    const std::lock_guard lock(mutex_);
    certificate_ = std::move(certificate);
  }

  Status start(Descriptor socket) {
    const unsigned flags = MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (first_certificate_ ? MHD_USE_TLS : MHD_NO_FLAG);
    std::array<MHD_OptionItem, 4> tls = tls_options(first_certificate_.get());
    const Nanos silence = std::max(Crowd::kLongestIdle, seconds_at_most_a_day(load_.max_stall_seconds) + kSecond);
    // clang-format off
    daemon_ = MHD_start_daemon(flags, 0, nullptr, nullptr, &Daemon::on_data, this,
                               MHD_OPTION_LISTEN_SOCKET, socket.release(),
                               MHD_OPTION_CONNECTION_LIMIT, static_cast<unsigned>(crowd_.capacity()) + kSpareConnections,
                               MHD_OPTION_CONNECTION_TIMEOUT, static_cast<unsigned>(silence / kSecond),
                               MHD_OPTION_CONNECTION_MEMORY_LIMIT, kConnectionBytes,
                               MHD_OPTION_URI_LOG_CALLBACK, &Daemon::on_target, this,
                               MHD_OPTION_NOTIFY_COMPLETED, &Daemon::on_end, this,
                               MHD_OPTION_NOTIFY_CONNECTION, &Daemon::on_connection, this,
                               MHD_OPTION_ARRAY, tls.data(),
                               MHD_OPTION_END);
    // clang-format on
    if (daemon_ == nullptr) return system_failure("start the HTTP server");
    INGLE_TRY(loop_.open(daemon_));
    thread_ = std::thread([this] {
      while (!stopping_) turn();
      drain();
    });
    return {};
  }

 private:
  void turn() {
    unless_out_of_memory([this] {
      loop_.turn(kTick);
      const Nanos now = steady_now();
      if (now - last_tick_ >= kTick) crowd_.pass_time(std::min(now - std::exchange(last_tick_, now), kLongestTick));
      return true;
    });
    release_memory_of_thread_if_due();
  }

  // Each answer from now on is the last of its connection.
  void drain() {
    const Nanos began = steady_now();
    const Nanos longest = seconds_at_most_a_day(load_.max_shutdown_seconds);
    const Nanos patience = longest / 5;
    close(MHD_quiesce_daemon(daemon_));
    crowd_.hurry(patience);
    const auto is_unfinished = [](const Connection& c) {
      return c.has_request() && c.phase() != Phase::kRefused && c.phase() != Phase::kCut;
    };
    while (crowd_.any(is_unfinished) && steady_now() - began < longest) {
      if (steady_now() - began > patience) workers_->cancel_queries();
      turn();
    }
    workers_->give_up();
    if (on_give_up_) on_give_up_();
    crowd_.turn_away();
    const auto is_working = [](const Connection& c) { return c.phase() == Phase::kWork; };
    while (crowd_.any(is_working)) turn();
    for (const Nanos end = steady_now() + kTimeForLastAnswers; crowd_.any(is_unfinished) && steady_now() < end;) turn();
    loop_.resume_all();
  }

  static void on_connection(void* daemon, MHD_Connection* handle, void** state, MHD_ConnectionNotificationCode event) {
    auto& self = *static_cast<Daemon*>(daemon);
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
      unless_out_of_memory([&] {
        const std::lock_guard lock(self.mutex_);
        *state = &self.crowd_.add(handle, self.certificate_);
        if (self.certificate_) self.loop_.begin_handshake(*static_cast<Connection*>(*state));
        return true;
      });
    } else if (auto* connection = static_cast<Connection*>(std::exchange(*state, nullptr))) {
      self.loop_.end_handshake(*connection);
      self.crowd_.remove(*connection);
    }
  }

  // Only here is the target as it was sent. Later it is decoded, so %2F looks like a slash and %00 ends it.
  static void* on_target(void* daemon, const char* target, MHD_Connection* handle) {
    auto* connection =
        static_cast<Connection*>(MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context);
    const auto begin = [&] {
      static_cast<Daemon*>(daemon)->loop_.end_handshake(*connection);
      connection->begin_request(target != nullptr ? target : "");
      return true;
    };
    return connection != nullptr && unless_out_of_memory(begin) ? connection : nullptr;
  }

  // Called for the head, for each part of the body, and once after the body. A call that hands the request to a worker
  // is repeated when the worker has resumed the connection. MHD_NO closes it.
  static MHD_Result on_data(void* daemon, MHD_Connection* /*handle*/, const char* /*path*/, const char* method,
                            const char* /*version*/, const char* data, size_t* size, void** state) {
    auto& self = *static_cast<Daemon*>(daemon);
    auto* connection = static_cast<Connection*>(*state);
    if (connection == nullptr || connection->phase() == Phase::kCut) return MHD_NO;
    const auto take = [&] {
      if (connection->exchange() == nullptr) return self.take_head(*connection, method);
      if (connection->phase() == Phase::kWork) return self.take_back(*connection);
      if (*size != 0) return self.take_part(*connection, {data, std::exchange(*size, 0)});
      return self.take_end(*connection);
    };
    return unless_out_of_memory(take) ? MHD_YES : MHD_NO;
  }

  static void on_end(void* /*daemon*/, MHD_Connection* /*handle*/, void** state, MHD_RequestTerminationCode /*how*/) {
    if (auto* connection = static_cast<Connection*>(std::exchange(*state, nullptr))) connection->end_request();
  }

  bool take_head(Connection& connection, std::string_view method) {
    const Exchange& exchange = connection.begin_exchange(
        shared_, method, [workers = workers_.get()] { return workers->queries_are_cancelled(); });
    return (exchange.awaits_tokens() && workers_->admit(connection)) || begin_body(connection);
  }

  bool begin_body(Connection& connection) {
    if (connection.exchange()->skips_body()) return answer(connection);
    connection.enter(Phase::kBody);
    if (connection.exchange()->refuses_early()) connection.refuse_early();
    return true;
  }

  bool take_part(Connection& connection, std::string_view part) {
    Exchange& exchange = *connection.exchange();
    connection.note_progress(part.size());
    crowd_.make_room_for_body(connection, part.size());
    const bool goes_on = exchange.receive(part);
    if (connection.phase() == Phase::kBody && exchange.refuses_early()) connection.refuse_early();
    return goes_on;
  }

  bool take_end(Connection& connection) {
    if (connection.phase() == Phase::kRefused) return false;
    Exchange& exchange = *connection.exchange();
    exchange.end_body();
    if (!exchange.answered() && exchange.lane() == Lane::kAtOnce) exchange.handle();
    return (!exchange.answered() && workers_->handle(connection)) || answer(connection);
  }

  bool take_back(Connection& connection) {
    const Exchange& exchange = *connection.exchange();
    if (exchange.has_whole_body()) return exchange.answered() && answer(connection);
    return !exchange.awaits_tokens() && begin_body(connection);
  }

  bool answer(Connection& connection) {
    Exchange& exchange = *connection.exchange();
    const uint64_t bytes = exchange.repeatable_answer_bytes();
    if (bytes > kConnectionBytes && !crowd_.make_room_for_answer(bytes))
      exchange.refuse(
          {Fault::kUnavailable, "too many bytes of answers wait to be read (max_buffered_bytes); try again"});
    return connection.answer(stopping_);
  }

  Exchange::Shared shared_;
  const LoadLimits load_;
  const std::function<void()> on_give_up_;
  const std::shared_ptr<const Certificate> first_certificate_;
  std::mutex mutex_;  // Guards the next.
  std::shared_ptr<const Certificate> certificate_;
  std::atomic<bool> stopping_ = false;

  // While the thread runs, the rest is its own.
  Crowd crowd_;
  EventLoop loop_;
  Nanos last_tick_ = steady_now();
  std::unique_ptr<Workers> workers_ = std::make_unique<Workers>(shared_.limits, loop_);
  MHD_Daemon* daemon_ = nullptr;
  std::thread thread_;
};

Result<std::unique_ptr<HttpServer>> HttpServer::start(Descriptor listening_socket, Routes routes, const Limits& limits,
                                                      const LoadLimits& load, Metrics& metrics, Frontage frontage) {
  auto daemon = std::make_unique<Daemon>(std::move(routes), limits, load, metrics, std::move(frontage));
  INGLE_TRY(daemon->start(std::move(listening_socket)));
  return std::unique_ptr<HttpServer>(new HttpServer(std::move(daemon)));
}

HttpServer::HttpServer(std::unique_ptr<Daemon> daemon) : daemon_(std::move(daemon)) {}

HttpServer::~HttpServer() = default;

const Routes& HttpServer::routes() const { return daemon_->routes(); }

void HttpServer::set_certificate(std::shared_ptr<const Certificate> certificate) {
  daemon_->set_certificate(std::move(certificate));
}

}  // namespace ingle
