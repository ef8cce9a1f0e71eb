#include "store/s3/transport.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/out_of_memory.h"

namespace ingle::s3 {
namespace {

constexpr size_t kMostIdleLines = 32;
constexpr size_t kMostHeaders = 256;
constexpr int kPollMilliseconds = 100;

// A server that trickles is never silent.
constexpr Nanos kLongestExchange = 10 * kMinute;

bool is_loopback(std::string_view host) {
  const std::string_view name = host.substr(0, host.find(':'));
  const bool is_number = name.find_first_not_of("0123456789.") == std::string_view::npos;
  return (is_number && name.starts_with("127.")) || name == "localhost" || host.starts_with("[::1]");
}

}  // namespace

// One connection, for one exchange at a time.
class Transport::Line {
 public:
  Result<Answer> exchange(const SignedRequest& request, uint64_t max_answer_bytes, const BearSilence& bear,
                          const std::string& ca_bundle) {
    if (!multi_ || !handle_) return fail(Fault::kUnavailable, "there is not enough memory");
    answer_ = {};
    room_ = max_answer_bytes;
    error_[0] = '\0';
    prepare(request, ca_bundle);
    curl_multi_add_handle(multi_.get(), handle_.get());
    const Result<CURLcode> code = catching_out_of_memory([&] { return run(bear); });
    curl_multi_remove_handle(multi_.get(), handle_.get());
    if (!code) return Failure(code.error());

    long status = 0;
    curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &status);
    if (*code == CURLE_COULDNT_CONNECT) return fail(Fault::kUnavailable, "cannot connect");
    if (status < 200)
      return fail(Fault::kUnavailable, printable(error_[0] != '\0' ? error_.data() : curl_easy_strerror(*code)));
    answer_.status = static_cast<int>(status);
    answer_.is_whole = *code == CURLE_OK;
    return std::move(answer_);
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(handle_.get(), option, value);
  }

  void prepare(const SignedRequest& request, const std::string& ca_bundle) {
    curl_easy_reset(handle_.get());
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_CUSTOMREQUEST, std::string(request.method).c_str());
    set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_BUFFERSIZE, 256L << 10);
    set(CURLOPT_USERAGENT, "ingle");
    set(CURLOPT_ERRORBUFFER, error_.data());
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(CURLOPT_HEADERFUNCTION, &Line::receive<&Line::take_header>);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, &Line::receive<&Line::take_body>);
    set(CURLOPT_WRITEDATA, this);
#if LIBCURL_VERSION_NUM >= 0x075700
    set(CURLOPT_QUICK_EXIT, 1L);  // Giving up must not wait for a name server.
#endif
    if (is_loopback(request.host)) set(CURLOPT_PROXY, "");
    if (!ca_bundle.empty()) {
      set(CURLOPT_CAINFO, ca_bundle.c_str());
      set(CURLOPT_CAPATH, nullptr);
    }
    if (request.method == "PUT" || request.method == "POST") {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
      set(CURLOPT_POSTFIELDS, request.body.empty() ? "" : request.body.data());
    }
    headers_.reset();
    for (const auto& [name, value] : request.headers) {
      const std::string line = fmt::format("{}: {}", name, value);
      headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
    }
    set(CURLOPT_HTTPHEADER, headers_.get());
  }

  Result<CURLcode> run(const BearSilence& bear) {
    const Nanos started = steady_now();
    Nanos heard = started;
    for (uint64_t moved = bytes_moved();;) {
      int count = 0;
      if (const CURLMcode code = curl_multi_perform(multi_.get(), &count); code != CURLM_OK)
        return fail(Fault::kUnavailable, curl_multi_strerror(code));
      if (const CURLMsg* done = curl_multi_info_read(multi_.get(), &count)) return done->data.result;
      const Nanos now = steady_now();
      if (const uint64_t before = std::exchange(moved, bytes_moved()); before != moved) heard = now;
      INGLE_TRY(bear(now - heard));
      if (now - started > kLongestExchange)
        return fail(Fault::kUnavailable, "no whole answer within " + format_duration(kLongestExchange));
      curl_multi_poll(multi_.get(), nullptr, 0, kPollMilliseconds, nullptr);
    }
  }

  uint64_t bytes_moved() const {
    curl_off_t sent = 0;
    curl_easy_getinfo(handle_.get(), CURLINFO_SIZE_UPLOAD_T, &sent);
    return received_ + sent;
  }

  bool take_header(std::string_view line) {
    if (line.starts_with("HTTP/")) answer_.headers.clear();
    if (const size_t colon = line.find(':'); colon != std::string_view::npos)
      answer_.headers[to_lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
    return answer_.headers.size() <= kMostHeaders;
  }

  bool take_body(std::string_view bytes) {
    if (answer_.body.empty())
      answer_.body.reserve(std::min<uint64_t>(room_, parse_integer(answer_.header("content-length")).value_or(0)));
    if (answer_.body.size() + bytes.size() > room_) return false;
    answer_.body += bytes;
    return true;
  }

  template <bool (Line::*take)(std::string_view)>
  static size_t receive(char* bytes, size_t /*always_one*/, size_t size, void* line) {
    auto& self = *static_cast<Line*>(line);
    self.received_ += size;
    return catching_out_of_memory([&]() -> Result<bool> {
             return (self.*take)({bytes, size});
           }).value_or(false)
               ? size
               : 0;
  }

  Answer answer_;
  uint64_t room_ = 0;
  uint64_t received_ = 0;
  std::array<char, CURL_ERROR_SIZE> error_{};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(), curl_multi_cleanup};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
};

std::string_view Answer::header(std::string_view name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? std::string_view() : found->second;
}

Transport::Transport(std::string ca_bundle) : ca_bundle_(std::move(ca_bundle)) {
  [[maybe_unused]] static const CURLcode once = curl_global_init(CURL_GLOBAL_DEFAULT);
}

Transport::~Transport() = default;

Result<Answer> Transport::exchange(const SignedRequest& request, uint64_t max_answer_bytes, const BearSilence& bear) {
  std::unique_lock lock(mutex_);
  if (idle_.empty()) idle_.push_back(std::make_unique<Line>());
  std::unique_ptr<Line> line = std::move(idle_.back());
  idle_.pop_back();
  lock.unlock();
  Result<Answer> answer = line->exchange(request, max_answer_bytes, bear, ca_bundle_);
  lock.lock();
  if (!answer) idle_.clear();  // The others may lead to the same dead end.
  if (answer && idle_.size() < kMostIdleLines) idle_.push_back(std::move(line));
  return answer;
}

}  // namespace ingle::s3
