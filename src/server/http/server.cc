// Connects libmicrohttpd to Exchange. While a worker handles a request, its connection is suspended.
#include "server/http/server.h"

#include <microhttpd.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "base/process.h"
#include "base/text.h"
#include "base/time.h"
#include "base/worker_pool.h"
#include "server/http/exchange.h"
#include "server/http/target.h"

namespace ingle {
namespace {

constexpr unsigned kIdleSeconds = 60;
constexpr Nanos kHeavyQuery = kSecond / 2;
constexpr int kQueryNiceness = 5;  // When cores are short, uploads go first.
constexpr auto kTimeToSendLastResponses = std::chrono::seconds(5);

constexpr const char* kTlsPriorities = "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1";

// The head of a request must fit in this, and a body arrives in parts of about half of it.
constexpr size_t kConnectionBytes = size_t{128} << 10;

// Uploads mostly wait for the disk, and the more of them wait together, the fewer commits they need.
size_t upload_workers() { return std::clamp<size_t>(2 * core_count(), 8, 32); }
size_t query_workers() { return std::clamp<size_t>(core_count(), 2, 16); }

Request::Fields read_headers(MHD_Connection* connection) {
  Request::Fields fields;
  const auto add = [](void* out, MHD_ValueKind, const char* key, size_t key_size, const char* value, size_t size) {
    const auto [field, is_new] =
        static_cast<Request::Fields*>(out)->emplace(to_lower({key, key_size}), std::string_view(value, size));
    // Of two credentials or tenants neither is preferred: together they are unreadable.
    const bool is_rival = field->first == "authorization" || field->first == "dd-api-key" ||
                          (field->first == "x-scope-orgid" && field->second != std::string_view(value, size));
    if (!is_new && is_rival) field->second.append(", ").append(value, size);
    return MHD_YES;
  };
  MHD_get_connection_values_n(connection, MHD_HEADER_KIND, add, &fields);
  return fields;
}

MHD_Result send(MHD_Connection* connection, Response response) {
  const bool lasts = !response.lasting_body.empty();
  const std::string_view body = lasts ? response.lasting_body : response.body;
  MHD_Response* out = MHD_create_response_from_buffer(body.size(), const_cast<char*>(body.data()),
                                                      lasts ? MHD_RESPMEM_PERSISTENT : MHD_RESPMEM_MUST_COPY);
  if (out == nullptr) return MHD_NO;
  if (!response.content_type.empty()) response.headers.emplace_back("Content-Type", response.content_type);
  response.headers.emplace_back("X-Content-Type-Options", "nosniff");
  for (const auto& [name, value] : response.headers) MHD_add_response_header(out, name.c_str(), value.c_str());
  const MHD_Result result = MHD_queue_response(connection, response.status, out);
  MHD_destroy_response(out);
  return result;
}

int socket_of(MHD_Connection* connection) {
  return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

// libmicrohttpd does not watch a suspended connection, and keeps its socket open.
bool has_left(int socket) {
  pollfd watched{socket, POLLRDHUP, 0};
  return poll(&watched, 1, 0) > 0;
}

std::array<MHD_OptionItem, 4> tls_options(const Certificate* certificate) {
  if (certificate == nullptr) return {{{MHD_OPTION_END, 0, nullptr}}};
  return {{{MHD_OPTION_HTTPS_MEM_CERT, 0, const_cast<char*>(certificate->chain_pem().c_str())},
           {MHD_OPTION_HTTPS_MEM_KEY, 0, const_cast<char*>(certificate->key_pem().c_str())},
           {MHD_OPTION_HTTPS_PRIORITIES, 0, const_cast<char*>(kTlsPriorities)},
           {MHD_OPTION_END, 0, nullptr}}};
}

// What libmicrohttpd keeps for us from the first line of a request to its end.
struct Call {
  std::string target;
  std::optional<Exchange> exchange;  // Once the head is whole.
  bool reads_body = false;
  bool dispatched = false;
};

}  // namespace

class HttpServer::Daemon {
 public:
  Daemon(Routes routes, const Limits& limits, Metrics& metrics, Frontage frontage)
      : shared_{std::move(routes), limits, metrics, frontage.gate, std::move(frontage.path_prefix)},
        first_certificate_(std::move(frontage.certificate)),
        certificate_(first_certificate_) {}

  const Routes& routes() const { return shared_.routes; }

  void set_certificate(std::shared_ptr<const Certificate> certificate) {
    const std::lock_guard lock(mutex_);
    certificate_ = std::move(certificate);
  }

  Status start(Descriptor socket) {
    const unsigned flags =
        MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME | (first_certificate_ ? MHD_USE_TLS : MHD_NO_FLAG);
    std::array<MHD_OptionItem, 4> tls = tls_options(first_certificate_.get());
    const auto connections = static_cast<unsigned>(std::min<uint64_t>(shared_.limits.max_connections, INT32_MAX));
    // clang-format off
    daemon_ = MHD_start_daemon(flags, 0, nullptr, nullptr, &Daemon::on_data, this,
                               MHD_OPTION_LISTEN_SOCKET, socket.release(),
                               MHD_OPTION_CONNECTION_LIMIT, connections,
                               MHD_OPTION_CONNECTION_TIMEOUT, kIdleSeconds,
                               MHD_OPTION_CONNECTION_MEMORY_LIMIT, kConnectionBytes,
                               MHD_OPTION_URI_LOG_CALLBACK, &Daemon::on_target, this,
                               MHD_OPTION_NOTIFY_COMPLETED, &Daemon::on_end, this,
                               MHD_OPTION_NOTIFY_CONNECTION, &Daemon::on_connection, this,
                               MHD_OPTION_ARRAY, tls.data(),
                               MHD_OPTION_END);
    // clang-format on
    if (daemon_ == nullptr) return system_failure("start the HTTP server");
    return {};
  }

  // libmicrohttpd must not be stopped while a connection is suspended.
  ~Daemon() {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    lock.unlock();
    admissions_.reset();
    uploads_.reset();
    queries_.reset();
    lock.lock();
    call_ended_.wait_for(lock, kTimeToSendLastResponses, [this] { return dispatched_ == 0; });
    lock.unlock();
    if (daemon_ != nullptr) MHD_stop_daemon(daemon_);
  }

 private:
  // libmicrohttpd knows only the first certificate. Each connection is given the present one, and holds on to it.
  static void on_connection(void* daemon, MHD_Connection* connection, void** state,
                            MHD_ConnectionNotificationCode event) {
    using Held = std::shared_ptr<const Certificate>;
    auto& self = *static_cast<Daemon*>(daemon);
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
      delete static_cast<Held*>(std::exchange(*state, nullptr));
    } else if (self.first_certificate_) {
      const std::lock_guard lock(self.mutex_);
      self.certificate_->present_in(
          MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session);
      *state = new Held(self.certificate_);
    }
  }

  // Only here is the target as it was sent. Later it is decoded, so %2F looks like a slash and %00 ends it.
  static void* on_target(void* /*daemon*/, const char* target, MHD_Connection* /*connection*/) {
    return new Call{target != nullptr ? target : ""};
  }

  // Called for the head, for each part of the body, and once after the body. A call that hands the
  // request to a worker is repeated when the worker has resumed the connection.
  static MHD_Result on_data(void* daemon, MHD_Connection* connection, const char* /*path*/, const char* method,
                            const char* /*version*/, const char* data, size_t* size, void** state) {
    auto& self = *static_cast<Daemon*>(daemon);
    auto& call = *static_cast<Call*>(*state);
    if (!call.exchange) {
      Request head = request_for(method, call.target);
      head.headers = read_headers(connection);
      head.is_abandoned = [&self, socket = socket_of(connection)] { return self.stopping_ || has_left(socket); };
      call.exchange.emplace(self.shared_, std::move(head));
      if (call.exchange->awaits_tokens() && self.dispatch_admission(connection, call)) return MHD_YES;
    }
    if (!std::exchange(call.reads_body, true)) {
      self.end_dispatch(call);
      return call.exchange->skips_body() ? send(connection, call.exchange->take_response()) : MHD_YES;
    }
    if (*size != 0) return call.exchange->receive({data, std::exchange(*size, 0)}) ? MHD_YES : MHD_NO;
    if (!call.exchange->answered()) {
      if (call.exchange->lane() == Lane::kAtOnce) {
        call.exchange->handle();
      } else if (self.dispatch(connection, call)) {
        return MHD_YES;
      }
    }
    return send(connection, call.exchange->take_response());
  }

  static void on_end(void* daemon, MHD_Connection* /*connection*/, void** state, MHD_RequestTerminationCode /*how*/) {
    const std::unique_ptr<Call> call(static_cast<Call*>(std::exchange(*state, nullptr)));
    if (call) static_cast<Daemon*>(daemon)->end_dispatch(*call);
  }

  // Refuses the call if the workers are gone. The caller holds mutex_.
  bool begin_dispatch(MHD_Connection* connection, Call& call) {
    if (stopping_) {
      call.exchange->refuse({Fault::kUnavailable, "the server is stopping"});
      return false;
    }
    call.dispatched = true;
    ++dispatched_;
    MHD_suspend_connection(connection);
    return true;
  }

  void end_dispatch(Call& call) {
    if (!std::exchange(call.dispatched, false)) return;
    const std::lock_guard lock(mutex_);
    --dispatched_;
    call_ended_.notify_all();
  }

  // These two hand the call to a worker, or refuse it and return false.
  bool dispatch_admission(MHD_Connection* connection, Call& call) {
    const std::lock_guard lock(mutex_);
    if (!begin_dispatch(connection, call)) return false;
    admissions_->submit([&call, connection] {
      call.exchange->admit();
      MHD_resume_connection(connection);
    });
    return true;
  }

  bool dispatch(MHD_Connection* connection, Call& call) {
    const std::lock_guard lock(mutex_);
    const auto& workers = call.exchange->lane() == Lane::kUpload ? uploads_ : queries_;
    if (!stopping_ && workers->waiting() >= shared_.limits.max_waiting_requests) {
      call.exchange->refuse({Fault::kUnavailable, "too many requests are waiting (max_waiting_requests); try again"});
      return false;
    }
    if (!begin_dispatch(connection, call)) return false;
    workers->submit([&call, connection] {
      const bool is_query = call.exchange->lane() == Lane::kQuery;
      thread_local bool is_first = true;
      if (std::exchange(is_first, false) && is_query) lower_thread_priority(kQueryNiceness);
      const Nanos started = steady_now();
      call.exchange->handle();
      MHD_resume_connection(connection);
      if (is_query && steady_now() - started > kHeavyQuery) release_free_memory();
    });
    return true;
  }

  Exchange::Shared shared_;
  const std::shared_ptr<const Certificate> first_certificate_;
  std::mutex mutex_;  // Guards the next three.
  std::shared_ptr<const Certificate> certificate_;
  std::atomic<bool> stopping_ = false;
  size_t dispatched_ = 0;
  std::condition_variable call_ended_;
  std::unique_ptr<WorkerPool> admissions_ = std::make_unique<WorkerPool>(1);
  std::unique_ptr<WorkerPool> uploads_ = std::make_unique<WorkerPool>(upload_workers());
  std::unique_ptr<WorkerPool> queries_ = std::make_unique<WorkerPool>(query_workers());
  MHD_Daemon* daemon_ = nullptr;
};

Result<std::unique_ptr<HttpServer>> HttpServer::start(Descriptor listening_socket, Routes routes, const Limits& limits,
                                                      Metrics& metrics, Frontage frontage) {
  auto daemon = std::make_unique<Daemon>(std::move(routes), limits, metrics, std::move(frontage));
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
