#include "client/http_client.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/work_memory.h"
#include "profile/tenant.h"

namespace ingle {
namespace {

constexpr long kMaxRedirects = 10;
constexpr long kMaxIdleConnections = 4096;

using StringList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

void append(StringList& list, const std::string& text) { list.reset(curl_slist_append(list.release(), text.c_str())); }

// Files usually end in a newline, which is no part of the secret.
Result<std::string> reveal(const Secret& secret) {
  if (secret.file.empty()) return secret.value;
  INGLE_ASSIGN(const std::string content, read_file(secret.file, kMiB));
  return std::string(trim(to_utf8(content)));
}

// One request and its answer.
class Transfer {
 public:
  explicit Transfer(HttpClient::Done done) : done_(std::move(done)) {}

  CURL* handle() const { return handle_.get(); }

  Status prepare(const HttpRequest& request) {
    max_body_bytes_ = request.max_body_bytes;
    timeout_ = request.timeout;
    is_tls_ = request.url.scheme == "https";
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(std::max<Nanos>(1, request.timeout / kMillisecond)));
    set(CURLOPT_USERAGENT, "ingle");
    set(CURLOPT_ERRORBUFFER, error_.data());
    set(CURLOPT_WRITEFUNCTION, &Transfer::receive);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_PROXY, request.options.proxy_url.c_str());
    set(CURLOPT_NOPROXY, "");
    set(CURLOPT_FOLLOWLOCATION, request.options.follow_redirects ? 1L : 0L);
    set(CURLOPT_MAXREDIRS, kMaxRedirects);
#if LIBCURL_VERSION_NUM >= 0x075500
    set(CURLOPT_PROTOCOLS_STR, "http,https");
#else
    set(CURLOPT_PROTOCOLS, static_cast<long>(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
#if LIBCURL_VERSION_NUM >= 0x075700
    set(CURLOPT_QUICK_EXIT, 1L);  // Ending a request must not wait for a name server.
#endif
    for (const std::string& header : request.headers) append(headers_, header);
    if (!request.options.tenant.empty()) append(headers_, fmt::format("{}: {}", kTenantHeader, request.options.tenant));
    if (request.stream) set_stream(request.stream);
    set_address(request.url, request.options.server_name);
    set_tls(request.options);
    if (!request.method.empty()) set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    if (request.body) set_body(*request.body);
    INGLE_TRY(set_credentials(request.url, request.options));
    set(CURLOPT_HTTPHEADER, headers_.get());
    return {};
  }

  void finish(CURLcode code) { done_(outcome(code)); }
  void give_up(const Error& error) { done_(Failure(error)); }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(handle(), option, value);
  }

  // To check another name than the address's, the request goes to that name and the connection is turned aside.
  void set_address(Url url, const std::string& server_name) {
    if (!server_name.empty() && url.scheme == "https") {
      append(connect_to_, fmt::format("{}::{}:", server_name, url.host));
      append(headers_, "Host: " + url.authority());
      set(CURLOPT_CONNECT_TO, connect_to_.get());
      url.host = server_name;
    }
    set(CURLOPT_URL, url.text().c_str());
  }

  void set_body(std::string_view body) {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    set(CURLOPT_POSTFIELDS, body.empty() ? "" : body.data());
    set(CURLOPT_POSTREDIR, static_cast<long>(CURL_REDIR_POST_ALL));
    append(headers_, "Content-Type: application/octet-stream");
    append(headers_, "Expect:");  // Asking first would cost a round trip.
  }

  // A stream may be silent for minutes, so probes tell a quiet peer from a lost one.
  void set_stream(const std::function<bool(std::string_view)>& stream) {
    stream_ = stream;
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(CURLOPT_HEADERFUNCTION, &Transfer::receive_header);
    set(CURLOPT_HEADERDATA, this);
  }

  void set_pem(CURLoption option, std::string pem) {
    curl_blob blob{pem.data(), pem.size(), CURL_BLOB_COPY};
    if (!pem.empty()) set(option, &blob);
  }

  void set_tls(const HttpOptions& options) {
    if (!options.ca_file.empty()) set(CURLOPT_CAINFO, options.ca_file.c_str());
    if (!options.ca_file.empty() || !options.ca.empty()) set(CURLOPT_CAPATH, nullptr);  // Trust those alone.
    set_pem(CURLOPT_CAINFO_BLOB, options.ca);
    set_pem(CURLOPT_SSLCERT_BLOB, options.cert);
    set_pem(CURLOPT_SSLKEY_BLOB, options.key);
    if (!options.cert_file.empty()) set(CURLOPT_SSLCERT, options.cert_file.c_str());
    if (!options.key_file.empty()) set(CURLOPT_SSLKEY, options.key_file.c_str());
    set(CURLOPT_SSL_VERIFYPEER, options.insecure_skip_verify ? 0L : 1L);
    set(CURLOPT_SSL_VERIFYHOST, options.insecure_skip_verify ? 0L : 2L);
  }

  // libcurl sends neither kind on to another host after a redirect.
  Status set_credentials(const Url& url, const HttpOptions& options) {
    if (!options.credentials.empty()) {
      INGLE_ASSIGN(const std::string credentials, reveal(options.credentials));
      const std::string header = fmt::format("Authorization: {} {}", options.authorization_type, trim(credentials));
      if (printable(header) != header)
        return fail(Fault::kUsage, "the credentials hold a line break or control character");
      append(headers_, header);
    } else if (!options.user.empty() || !url.user.empty()) {
      INGLE_ASSIGN(const std::string password, options.user.empty() ? url.password : reveal(options.password));
      set(CURLOPT_USERNAME, (options.user.empty() ? url.user : options.user).c_str());
      set(CURLOPT_PASSWORD, password.c_str());
    }
    return {};
  }

  int status() const {
    long code = 0;
    curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &code);
    return static_cast<int>(code);
  }

  bool is_streaming() const { return stream_ && status() / 100 == 2; }

  static size_t receive_header(char* bytes, size_t /*always_one*/, size_t size, void* transfer) {
    auto& self = *static_cast<Transfer*>(transfer);
    const bool begins = trim({bytes, size}).empty() && self.is_streaming();
    return !begins || self.stream_("") ? size : 0;
  }

  static size_t receive(char* bytes, size_t /*always_one*/, size_t size, void* transfer) {
    auto& self = *static_cast<Transfer*>(transfer);
    if (self.is_streaming()) return self.stream_({bytes, size}) ? size : 0;
    self.kept_ = catching_out_of_memory([&] { return self.keep({bytes, size}); });
    return self.kept_ ? size : 0;
  }

  // Any number of targets may answer at once, and each without end. A string that grows takes up to twice its size.
  Status keep(std::string_view part) {
    const uint64_t size = body_.size() + part.size();
    if (size > max_body_bytes_) return over_limit("the answer", max_body_bytes_, "max_body_bytes");
    if (!loan_.resize(2 * size)) return no_work_memory(2 * size);
    body_ += part;
    return {};
  }

  Result<HttpAnswer> outcome(CURLcode code) {
    loan_.resize(0);
    INGLE_TRY(kept_);
    if (code == CURLE_OPERATION_TIMEDOUT) {
      return fail(Fault::kUnavailable, fmt::format("no whole answer within {}", format_duration(timeout_)));
    }
    if (code == CURLE_COULDNT_CONNECT) return fail(Fault::kUnavailable, "cannot connect; is the process running?");
    if (code == CURLE_OK) return HttpAnswer{status(), std::move(body_)};
    const std::string cause = printable(error_[0] != 0 ? error_.data() : curl_easy_strerror(code));
    // This is how OpenSSL takes a reply in plain HTTP.
    if (code == CURLE_SSL_CONNECT_ERROR && cause.find("wrong version number") != std::string::npos)
      return fail(Fault::kUnavailable, "this port does not speak TLS; try http://");
    if (code == CURLE_GOT_NOTHING && !is_tls_)
      return fail(Fault::kUnavailable,
                  "the connection was closed with no answer; if this port speaks TLS, use https://");
    return fail(Fault::kUnavailable, cause);
  }

  HttpClient::Done done_;
  std::function<bool(std::string_view)> stream_;
  uint64_t max_body_bytes_ = 0;
  Nanos timeout_ = 0;
  bool is_tls_ = false;
  std::string body_;
  WorkLoan loan_{kMiB};
  Status kept_;
  std::array<char, CURL_ERROR_SIZE> error_{};
  StringList headers_{nullptr, curl_slist_free_all};
  StringList connect_to_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
};

CURLM* new_multi() {
  [[maybe_unused]] static const CURLcode once = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURLM* multi = curl_multi_init();
  curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, kMaxIdleConnections);
  return multi;
}

}  // namespace

Result<std::string> body_of_success(Result<HttpAnswer> answer) {
  if (!answer) return Failure(answer.error());
  if (answer->status / 100 == 2) return std::move(answer->body);
  const std::string_view reason = trim(answer->body);
  const bool readable = !reason.empty() && !reason.starts_with('<');
  return fail(Fault::kUnavailable,
              fmt::format("HTTP status {}{}", answer->status, readable ? ": " + in_quotes(reason) : ""));
}

struct HttpClient::State {
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi{new_multi(), curl_multi_cleanup};
  std::map<CURL*, std::unique_ptr<Transfer>> transfers;
};

HttpClient::HttpClient() : state_(std::make_unique<State>()) {}

HttpClient::~HttpClient() {
  for (const auto& [handle, transfer] : state_->transfers) curl_multi_remove_handle(state_->multi.get(), handle);
}

void HttpClient::start(const HttpRequest& request, Done done) {
  auto transfer = std::make_unique<Transfer>(std::move(done));
  if (const Status prepared = transfer->prepare(request); !prepared) return transfer->give_up(prepared.error());
  CURL* handle = transfer->handle();
  if (curl_multi_add_handle(state_->multi.get(), handle) != CURLM_OK) return transfer->finish(CURLE_FAILED_INIT);
  state_->transfers.emplace(handle, std::move(transfer));
}

void HttpClient::run(Nanos longest) {
  CURLM* multi = state_->multi.get();
  const Nanos milliseconds = (std::clamp<Nanos>(longest, 0, kHour) + kMillisecond - 1) / kMillisecond;
  curl_multi_poll(multi, nullptr, 0, static_cast<int>(milliseconds), nullptr);
  int count = 0;
  curl_multi_perform(multi, &count);
  while (const CURLMsg* message = curl_multi_info_read(multi, &count)) {
    const CURLcode code = message->data.result;
    const auto entry = state_->transfers.extract(message->easy_handle);
    curl_multi_remove_handle(multi, entry.key());
    entry.mapped()->finish(code);
  }
}

void HttpClient::wake() { curl_multi_wakeup(state_->multi.get()); }

}  // namespace ingle
