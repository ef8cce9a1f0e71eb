#include "sources/sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <future>
#include <mutex>
#include <set>

#include "base/files.h"
#include "base/input.h"
#include "base/worker_pool.h"
#include "client/url.h"
#include "formats/addresses.h"
#include "sources/addresses.h"
#include "sources/endpoint.h"
#include "sources/source_sum.h"
#include "sources/stored_lnt.h"

namespace ingle {
namespace {

constexpr size_t kMaxReaders = 8;     // More would only wait for the thread that adds up.
constexpr size_t kMaxEndpoints = 64;  // That are waited for at once.
// Small files are read further ahead than there are readers, so that no thread waits for another.
constexpr size_t kFilesAheadPerReader = 4;
constexpr uint64_t kMaxBytesAhead = 2 * kMiB;

struct Source {
  std::string path;  // Or address.
  std::optional<uint64_t> size;
  // It is not opened before the earlier ones are added: a pipe, whose reading cannot be given up if one of those
  // fails, or an endpoint that is named twice, since a process records one CPU profile at a time.
  bool waits_its_turn = false;
};

std::vector<Source> look_at(const std::vector<std::string>& paths) {
  std::vector<Source> sources;
  std::set<std::string> endpoints;
  for (const std::string& path : paths) {
    if (is_url(path)) {
      sources.push_back({path, 0, !endpoints.insert(path.substr(0, path.find('?'))).second});
    } else {
      const std::optional<uint64_t> size = path == "-" ? std::nullopt : file_size(path);
      sources.push_back({path, size, !size});
    }
  }
  return sources;
}

// Opens sources on any thread, and reports their progress as one.
class Opener {
 public:
  Opener(const std::vector<Source>& sources, const Limits& limits, const ShowProgress& show, const std::string& server)
      : limits_(limits), show_(show), server_(server), alone_(sources.size() == 1) {
    if (!std::all_of(sources.begin(), sources.end(), [](const Source& source) { return source.size; })) return;
    for (const Source& source : sources) reading_.total += *source.size;
  }

  // Returns `read(input)`, with the source's name in a failure. `body` takes the answer of an endpoint, to which the
  // input refers.
  template <class T, class Read>
  Result<T> open(const Source& source, std::string& body, Read read) {
    if (stopped_) return fail(Fault::kUnavailable, "the reading was given up");
    const bool is_stored = is_stored_lnt(source.path);
    const bool remote = is_stored || is_url(source.path);
    if (is_stored) {
      INGLE_ASSIGN(body, fetch_stored_lnt(source.path, server_));
    } else if (remote) {
      INGLE_ASSIGN(body, fetch_endpoint(source.path, limits_, [&](const Progress& p) { return note_waiting(p); }));
    }
    Result<Input> input = remote ? Input::of_bytes(body, limits_) : Input::of_file(source.path, limits_, counter());
    if (!input && input.error().fault == Fault::kUnavailable) return Failure(input.error());
    return in_context(source_name(source.path), input ? read(std::move(*input)) : Result<T>(Failure(input.error())));
  }

  // Makes what has not begun, and what waits for an endpoint, fail soon.
  void stop() { stopped_ = true; }

 private:
  Input::Progress counter() {
    if (!show_) return {};
    return [this, counted = uint64_t{0}](uint64_t read_bytes, uint64_t file_bytes) mutable {
      const std::lock_guard lock(mutex_);
      if (alone_) reading_.total = file_bytes;  // Standard input may be a file.
      reading_.done += read_bytes - std::exchange(counted, read_bytes);
      show_(reading_);
    };
  }

  bool note_waiting(const Progress& waiting) {
    const std::lock_guard lock(mutex_);
    if (show_) show_(waiting);
    return !stopped_;
  }

  const Limits& limits_;
  const ShowProgress& show_;
  const std::string& server_;
  bool alone_;
  std::atomic<bool> stopped_ = false;
  std::mutex mutex_;
  Progress reading_;
};

// Hands out the addends of the sources in their order, while other threads read the next few.
class ReadAhead {
 public:
  ReadAhead(const std::vector<Source>& sources, const Limits& limits, Opener& opener, Addend::Reader reader)
      : sources_(sources),
        limits_(limits),
        opener_(opener),
        reader_(reader),
        bodies_(sources.size()),
        pool_(readers_) {}
  ~ReadAhead() { opener_.stop(); }

  // The result lasts until the next call.
  Result<Addend> next() {
    if (taken_ > 0) std::string().swap(bodies_[taken_ - 1]);
    while (has_room()) start(taken_ + ahead_.size());
    std::future<Result<Addend>> front = std::move(ahead_.front());
    ahead_.pop_front();
    bytes_ahead_ -= sources_[taken_++].size.value_or(0);
    return front.get();
  }

 private:
  size_t count_readers() const {
    const size_t endpoints =
        std::count_if(sources_.begin(), sources_.end(), [](const Source& source) { return is_url(source.path); });
    return std::min(sources_.size(), std::min(core_count(), kMaxReaders) + std::min(endpoints, kMaxEndpoints));
  }

  bool has_room() const {
    if (taken_ + ahead_.size() == sources_.size()) return false;
    return ahead_.size() < readers_ ||
           (ahead_.size() < kFilesAheadPerReader * readers_ && bytes_ahead_ < kMaxBytesAhead);
  }

  void start(size_t index) {
    const auto read = [this, index] {
      return opener_.open<Addend>(sources_[index], bodies_[index],
                                  [&](Input input) { return Addend::read(std::move(input), limits_, reader_); });
    };
    bytes_ahead_ += sources_[index].size.value_or(0);
    if (sources_[index].waits_its_turn) return ahead_.push_back(std::async(std::launch::deferred, read));
    const auto task = std::make_shared<std::packaged_task<Result<Addend>()>>(read);
    ahead_.push_back(task->get_future());
    pool_.submit([task] { (*task)(); });
  }

  const std::vector<Source>& sources_;
  const Limits& limits_;
  Opener& opener_;
  Addend::Reader reader_;
  size_t readers_ = count_readers();
  std::vector<std::string> bodies_;
  std::deque<std::future<Result<Addend>>> ahead_;
  size_t taken_ = 0;
  uint64_t bytes_ahead_ = 0;
  WorkerPool pool_;  // Last, so that its tasks end before what they use.
};

Result<Profile> load(const std::vector<std::string>& sources, const Limits& limits, const ShowProgress& show_progress,
                     const std::string& server, Addend::Reader read) {
  INGLE_ASSIGN(const std::vector<std::string> paths, expand_folders(sources));
  const std::vector<Source> all = look_at(paths);
  Opener opener(all, limits, show_progress, server);
  if (all.size() == 1) {
    std::string body;
    return opener.open<Profile>(all[0], body, [&](Input input) { return read(input, limits); });
  }
  ReadAhead reader(all, limits, opener, read);
  SourceSum sum;
  for (const Source& source : all) {
    INGLE_ASSIGN(Addend addend, reader.next());
    INGLE_TRY(sum.add(source_name(source.path), std::move(addend)));
  }
  return std::move(sum).finish();
}

}  // namespace

Result<std::vector<std::string>> expand_folders(const std::vector<std::string>& sources) {
  std::vector<std::string> expanded;
  for (const std::string& source : sources) {
    if (source == "-" || !is_folder(source)) {
      expanded.push_back(source);
      continue;
    }
    INGLE_ASSIGN(const std::vector<std::string> files, list_files(source));
    if (files.empty()) return fail(Fault::kBadInput, fmt::format("the folder {} has no files", source));
    expanded.insert(expanded.end(), files.begin(), files.end());
  }
  return expanded;
}

std::string source_name(const std::string& source) {
  if (source == "-") return "standard input";
  if (!is_url(source)) return source;
  const auto url = Url::parse(source);
  return url ? url->text() : "the address";
}

Result<std::string> fetch_source(const std::string& source, const Limits& limits, const std::string& server) {
  if (is_stored_lnt(source)) return fetch_stored_lnt(source, server);
  if (!is_url(source)) {
    Result<std::string> bytes = read_file(source, limits.max_profile_bytes);
    if (!bytes && bytes.error().fault == Fault::kTooLarge) {
      return over_limit(source_name(source), limits.max_profile_bytes, "max_profile_bytes");
    }
    return bytes;
  }
  return fetch_endpoint(source, limits, [](const Progress& /*progress*/) { return true; });
}

Result<Profile> load_sources(const std::vector<std::string>& sources, const Limits& limits,
                             const ShowProgress& show_progress, const std::string& server) {
  return load(sources, limits, show_progress, server, read_own_profile);
}

Result<Profile> load_with_addresses(const std::vector<std::string>& sources, const Limits& limits,
                                    const ShowProgress& show_progress, const std::string& server) {
  return load(sources, limits, show_progress, server, read_with_addresses);
}

}  // namespace ingle
