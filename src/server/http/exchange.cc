#include "server/http/exchange.h"

#include <fmt/core.h>

#include <algorithm>

#include "access/tokens.h"
#include "base/gzip.h"
#include "base/log.h"
#include "base/matching_time.h"
#include "base/text.h"
#include "base/time.h"
#include "base/work_memory.h"
#include "server/http/admission.h"
#include "server/http/body.h"
#include "server/http/content_encoding.h"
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
constexpr uint64_t kMaxAwaitedBytes = kMiB;         // A refusal waits for the end of a body of up to this size.
constexpr uint64_t kMaxDroppedBytes = 1024 * kMiB;  // Of a body that announces its size.
constexpr uint64_t kMaxExcessBytes = 64 * kMiB;     // Of one that does not, past the limit.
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

uint64_t room_for_bodies(const Limits& limits) { return std::max(limits.max_buffered_bytes, limits.max_body_bytes); }

OldPages old_pages(const Exchange::Shared& shared) {
  return shared.buffered_bytes > room_for_bodies(shared.limits) / 4 ? OldPages::kDiscarded : OldPages::kKept;
}

// How much of that room `bytes` more of a body take. On a route with its own allowance one body may be larger than all
// of it, and would have to give way to any small upload. So it takes three quarters at most, and only one can be past.
uint64_t room_taken(const Limits& limits, const Route& route, uint64_t held, uint64_t bytes) {
  if (route.max_body_bytes <= limits.max_body_bytes) return bytes;
  return std::min(bytes, room_for_bodies(limits) / 4 * 3 - held);
}

// Agents add their own path to the address that they are given.
std::string advice_on_path(const Routes& routes, const Request& request) {
  for (const Route& route : routes) {
    if (route.scope == Scope::kSubmit && route.method == request.method && request.path.ends_with(route.path))
      return fmt::format("; for {}, give the agent the server's address with no path", route.path);
  }
  return "";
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
  judge_head();
  awaits_tokens_ = false;
}

bool Exchange::receive(std::string_view part) {
  received_bytes_ += part.size();
  if (answered()) return received_bytes_ <= std::max(announced_bytes_, max_body_bytes() + kMaxExcessBytes);
  if (received_bytes_ > max_body_bytes()) {
    refuse_large_body();
  } else if (!has_room_for(part.size())) {
    refuse_for_room();
  } else if (keeps_body()) {
    const uint64_t taken = room_taken(shared_.limits, *route_, held_bytes_, part.size());
    held_bytes_ += taken;
    shared_.buffered_bytes += taken;
    const uint64_t most = announced_bytes_ != 0 ? announced_bytes_ : max_body_bytes();
    const Status kept = catching_out_of_memory([&] {
      append_to_body(request_.body, part, most, old_pages(shared_));
      return Status();
    });
    if (!kept) refuse(kept.error());
  }
  return true;
}

bool Exchange::has_room_for(uint64_t bytes) const {
  if (!keeps_body()) return true;
  const Limits& limits = shared_.limits;
  return shared_.buffered_bytes + room_taken(limits, *route_, held_bytes_, bytes) <= room_for_bodies(limits);
}

bool Exchange::skips_body() const {
  return answered() && (to_lower(request_.header("expect")) == "100-continue" || announced_bytes_ > kMaxDroppedBytes);
}

bool Exchange::refuses_early() const { return answered() && least_size() > kMaxAwaitedBytes; }

// A query with no body has the store's budget.
void Exchange::handle() {
  // Its token may have been revoked while the body came, or while it waited.
  if (lane() != Lane::kAtOnce && steady_now() - started_ > kTokenLease) admit();
  if (answered()) return release_body();
  const auto run = [this] { return run_handler(); };
  const Status handled = request_.body.empty() ? catching_out_of_memory(run) : metered(run);
  if (!handled && request_.is_abandoned && request_.is_abandoned()) shared_.metrics.add(kCancelled);
  handled ? release_body() : refuse(handled.error());
}

void Exchange::refuse(const Error& error) {
  release_body();
  response_ = error_response(error, error_style());
  if (error.fault == Fault::kInternal) {
    log_warning(fmt::format("{} failed: {}", printable(request_.path), error.message));
  }
}

void Exchange::refuse(int status, std::string_view code, std::string_view message) {
  release_body();
  response_ = error_response(status, code, message, error_style());
}

void Exchange::refuse_for_room() {
  refuse({Fault::kUnavailable, "too many bytes of uploads are in progress (max_buffered_bytes); try again"});
}

uint64_t Exchange::repeatable_answer_bytes() const {
  return route_ != nullptr && route_->lane != Lane::kUpload ? response_->body.size() : 0;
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
  // An agent that is given an address with a slash at its end adds another.
  if (request_.path.starts_with("//"))
    request_.path.erase(0, std::min(request_.path.find_first_not_of('/'), request_.path.size()) - 1);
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
  if (route_ == nullptr) refuse_path(allowed);
}

void Exchange::refuse_path(const std::vector<std::string>& allowed_methods) {
  if (allowed_methods.empty()) {
    const std::string message =
        "there is no route " + in_quotes(request_.path) + advice_on_path(shared_.routes, request_);
    return refuse(404, "not_found", message);
  }
  refuse(405, "method_not_allowed",
         fmt::format("{} takes {}", printable(request_.path), join(allowed_methods, " or ")));
  response_->headers.emplace_back("Allow", join(allowed_methods, ", "));
}

bool Exchange::needs_gate() const { return shared_.gate != nullptr && route_->scope != Scope::kOpen; }

void Exchange::judge_head() {
  response_ = check_access(shared_.gate, shared_.site, *route_, request_);
  if (!answered() && announced_bytes_ > max_body_bytes()) refuse_large_body();
}

// The network thread has no time to expand one, and no route that runs there wants one.
bool Exchange::keeps_body() const { return !answered() && route_->lane != Lane::kAtOnce && route_->method != "GET"; }

// A route's own allowance counts only as far as there is memory for it.
uint64_t Exchange::max_body_bytes() const {
  return std::max(shared_.limits.max_body_bytes,
                  std::min(route_ != nullptr ? route_->max_body_bytes : 0, work_memory()));
}

void Exchange::refuse_large_body() { refuse(over_limit("the body", max_body_bytes(), "max_body_bytes").value()); }

void Exchange::release_body() {
  free_body(request_.body, old_pages(shared_));
  shared_.buffered_bytes -= std::exchange(held_bytes_, 0);
}

Status Exchange::run_handler() {
  const uint64_t max_expanded_bytes = std::max(shared_.limits.max_profile_bytes, route_->max_body_bytes);
  INGLE_TRY(decode_content(request_.header("content-encoding"), max_expanded_bytes, request_.body));
  reached_handler_ = true;
  INGLE_ASSIGN(response_, with_limited_matching([this] { return route_->handle(request_); }));
  const Unmetered answering;
  if (shared_.compresses) compress_if_wanted(request_, *response_);
  return {};
}

}  // namespace ingle
