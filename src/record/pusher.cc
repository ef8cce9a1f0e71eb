#include "record/pusher.h"

#include <fmt/core.h>

#include <filesystem>
#include <thread>
#include <utility>

#include "base/text.h"
#include "client/server_access.h"
#include "profile/transfer.h"
#include "query/selector.h"
#include "settings/settings.h"

namespace ingle::record {
namespace {

constexpr uint64_t kSpoolBytes = 1024 * kMiB;
constexpr Nanos kTimeToDeliver = 30 * kSecond;

}  // namespace

Result<std::unique_ptr<Pusher>> Pusher::open(const std::string& server, const std::string& spool_folder) {
  std::unique_ptr<Pusher> pusher(new Pusher());
  INGLE_ASSIGN(pusher->remote_, Remote::at(server));
  INGLE_ASSIGN(const Url url, Url::parse(server));
  pusher->folder_ = spool_folder;
  if (spool_folder.empty()) {
    const std::string_view above = environment_variable("TMPDIR");
    pusher->folder_ = fmt::format("{}/ingle-record-XXXXXX", above.empty() ? "/tmp" : above);
    if (mkdtemp(pusher->folder_.data()) == nullptr) return system_failure("make a temporary folder; give --spool");
    pusher->is_temporary_ = true;
  }
  INGLE_ASSIGN(std::unique_ptr<Spool> spool, Spool::open(pusher->folder_, kSpoolBytes, pusher->metrics_));
  INGLE_ASSIGN(HttpOptions access, access_from_environment());
  pusher->forwarder_ = std::make_unique<Forwarder>(url, std::move(access), std::move(spool), pusher->metrics_);
  return pusher;
}

Pusher::~Pusher() {
  const bool is_empty = !forwarder_ || forwarder_->health().waiting.profiles == 0;
  forwarder_.reset();
  std::error_code ignored;
  if (is_temporary_ && is_empty) std::filesystem::remove_all(folder_, ignored);
}

Status Pusher::push(const std::string& service, Labels labels, const Profile& profile) {
  labels[std::string(kServiceLabel)] = service;
  labels[std::string(kProfilerLabel)] = "perf";
  const Metadata& about = profile.metadata;
  const std::string name = about.default_type == "cpu" ? "process_cpu" : "perf";
  const std::string bytes = write_transfer(profile);
  return forwarder_->add(
      {{.labels = std::move(labels), .name = name}, {about.time, about.duration, about.duration}, bytes, true});
}

// It asks only a server that has just taken all that it was sent.
bool Pusher::finds_other_profiler(const std::string& service) {
  if (told_.contains(service) || forwarder_->health().waiting.profiles != 0) return false;
  const Selector selector{{{.name = std::string(kProfileNameLabel), .value = "process_cpu"},
                           {.name = std::string(kServiceLabel), .value = service},
                           {.name = std::string(kProfilerLabel), .value = "perf", .negated = true}}};
  const Result<std::string> body =
      remote_->get("/api/v1/top", {{"query", selector.text()}, {"from", "now-5m"}, {"limit", "1"}});
  const Result<Settings> answer = Settings::parse_json(body.value_or(""), "the answer");
  return answer && answer->root()["profiles"].text("0") != "0" && told_.insert(service).second;
}

Status Pusher::finish() {
  Forwarder::Health health = forwarder_->health();
  for (const Nanos deadline = steady_now() + kTimeToDeliver;
       health.waiting.profiles != 0 && health.last_error.empty() && steady_now() < deadline;
       health = forwarder_->health()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  forwarder_.reset();                                              // It tries once more.
  const bool was_temporary = std::exchange(is_temporary_, false);  // The folder stays unless it is seen to be empty.
  INGLE_ASSIGN(const std::unique_ptr<Spool> spool, Spool::open(folder_, kSpoolBytes, metrics_));
  const size_t waiting = spool->contents().profiles;
  if (waiting == 0) {
    is_temporary_ = was_temporary;
    return {};
  }
  return fail(
      Fault::kUnavailable,
      fmt::format("{} did not take {} of the profiles; `ingle record` or `ingle agent` delivers them when it is "
                  "given --spool {}",
                  address(), waiting, printable(folder_)));
}

}  // namespace ingle::record
