#include "server/http/exchange.h"

#include <fmt/core.h>

#include <algorithm>

#include "access/tokens.h"
#include "base/gzip.h"
#include "base/log.h"
#include "base/out_of_memory.h"
#include "base/text.h"
#include "base/time.h"
#include "server/http/admission.h"
#include "server/http/prefix.h"
#include "server/http/target.h"

namespace ingle {
namespace {

constexpr Metric kRequests{"ingle_http_requests_total", Metric::kCounter, "Requests that were answered."};
constexpr Metric kCancelled{"ingle_http_cancelled_total", Metric::kCounter,
                            "Requests whose client left, and that were given up."};
constexpr Metric kRequestSeconds{"ingle_http_request_seconds_total", Metric::kCounter,
                                 "Time from the head of each request to its response."};

constexpr size_t kSmallestWorthCompressing = 4096;
constexpr uint64_t kMaxDroppedBytes = 1024 * kMiB;
constexpr std::string_view kLntPrefix = "/api/suites/";

void compress_if_wanted(const Request& request, Response& response) {
  if (!response.may_compress || response.body.size() < kSmallestWorthCompressing || is_gzip(response.body)) return;
  response.headers.emplace_back("Vary", "Accept-Encoding");
  const std::string accepted = to_lower(request.header("accept-encoding"));
  for (const std::string_view coding : split(accepted, ',')) {
    if (trim(coding) != "gzip") continue;
    response.body = std::string(Gzip().compress(response.body));
    response.headers.emplace_back("Content-Encoding", "gzip");
    return;
  }
}

auto placeholders(const Route& route) { return std::count(route.path.begin(), route.path.end(), '{'); }

Response redirect_to(const std::string& path, const Request& request) {
  return {.status = 307, .headers = {{"Location", request.query.empty() ? path : path + "?" + request.query}}};
}

// LNT answers a path with a trailing slash by naming the one without.
std::optional<Response> redirect_from_slash(const Routes& routes, const Request& request) {
  if (!request.path.starts_with(kLntPrefix) || !request.path.ends_with('/')) return {};
  const std::string path = request.path.substr(0, request.path.find_last_not_of('/') + 1);
  const auto fits = [&](const Route& route) { return match_path(route.path, path).has_value(); };
  if (std::none_of(routes.begin(), routes.end(), fits)) return {};
  return redirect_to(path, request);
}

}  // namespace

Exchange::Exchange(Shared& shared, Request head) : shared_(shared), request_(std::move(head)), started_(steady_now()) {
  find_route();
  announced_bytes_ = parse_integer(request_.header("content-length")).value_or(0);
  if (answered()) return;
  awaits_tokens_ = needs_gate() && !shared_.gate->is_current();
  if (!awaits_tokens_) judge_head();
}

Exchange::~Exchange() { release_body(); }

void Exchange::admit() {
  if (needs_gate()) shared_.gate->catch_up();
  awaits_tokens_ = false;
  judge_head();
}

bool Exchange::receive(std::string_view part) {
  received_bytes_ += part.size();
  if (answered()) return received_bytes_ <= max_body_bytes() + kMaxDroppedBytes;
  held_bytes_ += part.size();
  const uint64_t buffered = shared_.buffered_bytes += part.size();
  if (received_bytes_ > max_body_bytes()) {
    refuse_large_body();
  } else if (buffered > std::max(shared_.limits.max_buffered_bytes, route_->max_body_bytes)) {
    refuse({Fault::kUnavailable, "too many bytes of uploads are in progress (max_buffered_bytes); try again"});
  } else {
    if (request_.body.empty()) request_.body.reserve(std::min(announced_bytes_, kMiB));
    request_.body += part;
  }
  return true;
}

bool Exchange::skips_body() const {
  return answered() && (to_lower(request_.header("expect")) == "100-continue" || announced_bytes_ > kMaxDroppedBytes);
}

void Exchange::handle() {
  // Its token may have been revoked while the body came, or while it waited.
  if (lane() != Lane::kAtOnce && steady_now() - started_ > kTokenLease) admit();
  if (answered()) return release_body();
  const Status handled = catching_out_of_memory([this]() -> Status {
    INGLE_TRY(decode_body());
    reached_handler_ = true;
    INGLE_ASSIGN(response_, route_->handle(request_));
    compress_if_wanted(request_, *response_);
    return {};
  });
  if (!handled && request_.is_abandoned && request_.is_abandoned()) shared_.metrics.add(kCancelled);
  handled ? release_body() : refuse(handled.error());
}

void Exchange::refuse(const Error& error) {
  response_ = error_response(error, route_ != nullptr ? route_->error_style : ErrorStyle::kNested);
  if (error.fault == Fault::kInternal) {
    log_warning(fmt::format("{} failed: {}", printable(request_.path), error.message));
  }
  release_body();
}

Response Exchange::take_response() {
  if (route_ != nullptr && route_->reword_error != nullptr && response_->status >= 400)
    route_->reword_error(request_, *response_);
  const std::string_view route = route_ != nullptr ? std::string_view(route_->path) : "other";
  shared_.metrics.add(kRequests, {{"route", route}, {"status", std::to_string(response_->status)}});
  shared_.metrics.add(kRequestSeconds, {{"route", route}}, to_seconds(steady_now() - started_));
  if (route_ != nullptr && route_->on_early_refusal && !reached_handler_)
    route_->on_early_refusal(request_, *response_);
  add_prefix_to_location(request_, *response_);
  return std::move(*response_);
}

void Exchange::find_route() {
  strip_prefix(shared_.path_prefix, shared_.routes, request_);
  response_ = request_.path.empty() ? redirect_to("/", request_) : redirect_from_slash(shared_.routes, request_);
  if (answered()) return;
  const std::string_view method = request_.method == "HEAD" ? "GET" : std::string_view(request_.method);
  std::vector<std::string> allowed;
  for (const Route& route : shared_.routes) {
    std::optional<Request::Fields> parts = match_path(route.path, request_.path);
    if (!parts) continue;
    if (std::find(allowed.begin(), allowed.end(), route.method) == allowed.end()) allowed.push_back(route.method);
    if (route.method != method || (route_ != nullptr && placeholders(*route_) <= placeholders(route))) continue;
    route_ = &route;
    request_.path_parts = std::move(*parts);
  }
  if (route_ != nullptr) return;
  if (allowed.empty()) {
    response_ = error_response(404, "not_found", "there is no route " + in_quotes(request_.path), ErrorStyle::kNested);
    return;
  }
  const std::string message = fmt::format("{} takes {}", printable(request_.path), join(allowed, " or "));
  response_ = error_response(405, "method_not_allowed", message, ErrorStyle::kNested);
  response_->headers.emplace_back("Allow", join(allowed, ", "));
}

bool Exchange::needs_gate() const { return shared_.gate != nullptr && route_->scope != Scope::kOpen; }

void Exchange::judge_head() {
  response_ = check_access(shared_.gate, *route_, request_);
  if (!answered() && announced_bytes_ > max_body_bytes()) refuse_large_body();
}

uint64_t Exchange::max_body_bytes() const {
  return std::max(shared_.limits.max_body_bytes, route_ != nullptr ? route_->max_body_bytes : 0);
}

void Exchange::refuse_large_body() { refuse(over_limit("the body", max_body_bytes(), "max_body_bytes").value()); }

void Exchange::release_body() {
  std::string().swap(request_.body);
  shared_.buffered_bytes -= std::exchange(held_bytes_, 0);
}

Status Exchange::decode_body() {
  const std::string encoding = to_lower(trim(request_.header("content-encoding")));
  if (encoding.empty() || encoding == "identity") return {};
  if (encoding != "gzip" && encoding != "x-gzip") {
    return fail(Fault::kUsage, fmt::format("the Content-Encoding {} is not supported; use gzip", in_quotes(encoding)));
  }
  Gzip gzip;
  const uint64_t max_expanded_bytes = std::max(shared_.limits.max_profile_bytes, route_->max_body_bytes);
  INGLE_ASSIGN(const std::string_view expanded, gzip.expand(request_.body, max_expanded_bytes));
  request_.body = std::string(expanded);
  return {};
}

}  // namespace ingle
