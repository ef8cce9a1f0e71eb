// kubernetes_sd_configs: lists the pods, then watches them from the version of that list.
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/out_of_memory.h"
#include "base/text.h"
#include "collect/discovery/sources.h"

namespace ingle {
namespace {

constexpr int kPodsPerPage = 500;
constexpr Nanos kPageTimeout = kMinute;
// The server ends a watch after this long. One that lasts kWatchGrace longer has lost its connection.
constexpr Nanos kWatchLength = 5 * kMinute;
constexpr Nanos kWatchGrace = 30 * kSecond;
// The pause between two attempts doubles, until a watch has worked for kSteadyWatch or brought an event.
constexpr Nanos kShortestPause = 250 * kMillisecond;
constexpr Nanos kLongestPause = 30 * kSecond;
constexpr Nanos kSteadyWatch = kSecond;
constexpr int kGone = 410;
constexpr size_t kMaxRefusalBytes = 500;

// What the keys of a namespace's pods start with, or those of all pods.
std::string key_prefix(const Url& server, std::string_view name_space) {
  return fmt::format("{} {}{}", server.text(), name_space, name_space.empty() ? "" : "/");
}

// The API explains a refusal in JSON, at a length that names the missing permission.
Result<std::string> body_of_api_success(Result<HttpAnswer> answer) {
  const std::string reason = answer && answer->status / 100 != 2 ? parse_refusal(answer->body) : "";
  if (reason.empty()) return body_of_success(std::move(answer));
  return fail(Fault::kUnavailable,
              fmt::format("HTTP status {}: {}", answer->status, printable(reason.substr(0, kMaxRefusalBytes))));
}

// Between half of it and all, so that the agents of a cluster do not all return at once.
Nanos with_jitter(Nanos pause) { return pause / 2 + steady_now() % (pause / 2); }

class KubernetesSource {
 public:
  KubernetesSource(const KubernetesSourceConfig& config, Findings& findings, Waiter& waiter)
      : config_(config), findings_(findings), waiter_(waiter) {}

  void run() {
    do {
      Status status = version_ ? Status() : catching_out_of_memory([this] { return list(); });
      if (status) status = watch();
      if (waiter_.stopped()) return;
      if (!status) findings_.report(in_context(pods_url().text(), status));
    } while (waiter_.sleep(with_jitter(std::exchange(pause_, std::min(2 * pause_, kLongestPause)))));
  }

 private:
  Url pods_url() const {
    Url url = config_.server;
    while (url.path.ends_with('/')) url.path.pop_back();
    url.path +=
        config_.name_space.empty() ? "/api/v1/pods" : fmt::format("/api/v1/namespaces/{}/pods", config_.name_space);
    return url;
  }

  HttpRequest pods_request(Nanos timeout) const {
    HttpRequest request{pods_url(), config_.http, timeout, findings_.limits().max_body_bytes};
    request.headers = {"Accept: application/json"};
    if (!config_.label_selector.empty()) request.url.add_parameter("labelSelector", config_.label_selector);
    if (!config_.field_selector.empty()) request.url.add_parameter("fieldSelector", config_.field_selector);
    return request;
  }

  std::string key_of(const Pod& pod) const { return key_prefix(config_.server, pod.name_space) + pod.name; }

  void update(Pod pod) {
    const std::string key = key_of(pod);
    if (pod.is_running()) {
      findings_.put(key, std::move(pod));
    } else {
      findings_.erase(key);
    }
  }

  Result<PodPage> read_page(const std::string& token) {
    HttpRequest request = pods_request(kPageTimeout);
    request.url.add_parameter("limit", std::to_string(kPodsPerPage));
    if (!token.empty()) request.url.add_parameter("continue", token);
    INGLE_ASSIGN(const std::string body, body_of_api_success(waiter_.request(request)));
    return parse_pod_page(body);
  }

  // Pods that are missing are forgotten only when the list is whole.
  Status list() {
    std::set<std::string> keys;
    std::set<std::string> tokens;
    PodPage page;
    do {
      if (!tokens.insert(page.next).second) return fail(Fault::kBadInput, "the pages of the list go round in a circle");
      INGLE_ASSIGN(page, read_page(page.next));
      for (Pod& pod : page.pods) {
        keys.insert(key_of(pod));
        update(std::move(pod));
      }
    } while (!page.next.empty());
    findings_.keep_if([&](const std::string& key) { return keys.contains(key); });
    version_ = page.version;
    return {};
  }

  // A watch that ends or loses its connection is resumed. After anything else the pods are listed again, which also
  // keeps them fairly fresh for an account that may list but not watch.
  Status watch() {
    HttpRequest request = pods_request(kWatchLength + kWatchGrace);
    request.url.add_parameter("watch", "true");
    request.url.add_parameter("resourceVersion", *version_);
    request.url.add_parameter("allowWatchBookmarks", "true");
    request.url.add_parameter("timeoutSeconds", std::to_string(kWatchLength / kSecond));
    Status events;
    std::string unread;
    std::optional<Nanos> opened;
    request.stream = [&](std::string_view piece) {
      if (!opened) {
        opened = steady_now();
        findings_.report({});
      }
      events = catching_out_of_memory([&] { return read_events(piece, unread); });
      return events && version_;
    };
    Result<HttpAnswer> answer = waiter_.request(request);
    const bool is_refused = answer && !opened;
    if (!events || is_refused) version_.reset();
    if (opened && !version_) return events;  // We ended it. An expired version is routine, and no failure.
    if (is_refused && answer->status == kGone) return {};
    if (opened && steady_now() - *opened >= kSteadyWatch) pause_ = kShortestPause;
    INGLE_TRY(body_of_api_success(std::move(answer)));
    return {};
  }

  // Each event is a line. `unread` holds the start of one that has not ended yet.
  Status read_events(std::string_view piece, std::string& unread) {
    const uint64_t limit = findings_.limits().max_body_bytes;
    while (!piece.empty() && version_) {
      const size_t end = piece.find('\n');
      unread += piece.substr(0, end);
      if (unread.size() > limit) return over_limit("an event", limit, "max_body_bytes");
      if (end == std::string_view::npos) break;
      piece.remove_prefix(end + 1);
      if (!trim(unread).empty()) INGLE_TRY(read_event(unread));
      unread.clear();
    }
    return {};
  }

  Status read_event(std::string_view line) {
    INGLE_ASSIGN(PodEvent event, parse_pod_event(line));
    if (event.type == PodEvent::Type::kExpired) {
      version_.reset();
      return {};
    }
    if (!event.version.empty() && event.version != version_) {
      version_ = event.version;
      pause_ = kShortestPause;
    }
    if (event.type == PodEvent::Type::kDeleted) findings_.erase(key_of(event.pod));
    if (event.type == PodEvent::Type::kChanged) update(std::move(event.pod));
    return {};
  }

  const KubernetesSourceConfig& config_;
  Findings& findings_;
  Waiter& waiter_;
  std::optional<std::string> version_;  // That the findings have reached. None means that the pods must be listed.
  Nanos pause_ = kShortestPause;
};

}  // namespace

void follow(const KubernetesSourceConfig& config, Findings& findings, Waiter& waiter) {
  KubernetesSource(config, findings, waiter).run();
}

bool covers(const KubernetesSourceConfig& config, const std::string& key) {
  return key.starts_with(key_prefix(config.server, config.name_space));
}

}  // namespace ingle
