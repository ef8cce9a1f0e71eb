// file_sd_configs. Files are polled: inotify misses network folders, and the swapped links of a mounted ConfigMap.
#include <fmt/core.h>
#include <fnmatch.h>
#include <glob.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <utility>

#include "base/files.h"
#include "base/out_of_memory.h"
#include "base/text.h"
#include "collect/discovery/sources.h"

namespace ingle {
namespace {

constexpr Nanos kPollInterval = kSecond;
// Changed files are read when they have been still for kSettleTime, or else after kMaxSettles tries.
constexpr Nanos kSettleTime = 200 * kMillisecond;
constexpr int kMaxSettles = 10;

// Differs after any write or replacement.
struct Stamp {
  uint64_t inode = 0;
  int64_t size = 0;
  Nanos changed = 0;

  bool operator==(const Stamp&) const = default;
};

struct Listing {
  std::map<std::string, Stamp> files;
  std::string problem;
  bool is_complete = true;  // False if a folder could not be read, so that its files may still be there.

  bool operator==(const Listing&) const = default;
};

// Pipes are left out with the folders, since reading one could wait for ever.
std::optional<Stamp> stamp_of(const std::string& path) {
  struct stat info {};
  if (stat(path.c_str(), &info) != 0 || !S_ISREG(info.st_mode)) return {};
  return Stamp{info.st_ino, info.st_size, info.st_ctim.tv_sec * kSecond + info.st_ctim.tv_nsec};
}

void add_matches(const std::string& pattern, Listing& listing) {
  glob_t matches{};
  const auto is_fatal = [](const char* /*folder*/, int error) { return error == ENOENT || error == ENOTDIR ? 0 : 1; };
  const int outcome = glob(pattern.c_str(), 0, is_fatal, &matches);
  for (size_t i = 0; i < matches.gl_pathc; ++i) {
    if (const auto stamp = stamp_of(matches.gl_pathv[i])) listing.files[matches.gl_pathv[i]] = *stamp;
  }
  globfree(&matches);
  if (outcome == GLOB_NOMATCH) {
    if (pattern.find_first_of("*?[") == std::string::npos)
      listing.problem = fmt::format("there is no file {}", pattern);
  } else if (outcome != 0) {
    listing.problem = fmt::format("cannot read a folder of {}", pattern);
    listing.is_complete = false;
  }
}

class FileSource {
 public:
  FileSource(const FileSourceConfig& config, Findings& findings, Waiter& waiter)
      : config_(config), findings_(findings), waiter_(waiter) {}

  void run() {
    Nanos next_refresh = steady_now();
    do {
      const bool is_due = steady_now() >= next_refresh;
      const Listing listing = settled_listing();
      if (is_due || listing != last_read_ || !unreadable_.empty()) read_files(listing, is_due);
      if (is_due) next_refresh = steady_now() + config_.refresh_interval;
    } while (waiter_.sleep(std::min(kPollInterval, config_.refresh_interval)));
  }

 private:
  Listing list() const {
    Listing listing;
    for (const std::string& pattern : config_.patterns) add_matches(pattern, listing);
    return listing;
  }

  // Half of a YAML file can be valid, and an editor may remove a file before it writes the new one.
  Listing settled_listing() {
    Listing before = last_read_;
    Listing listing = list();
    for (int i = 0; listing != before && i < kMaxSettles && waiter_.sleep(kSettleTime); ++i) {
      before = std::exchange(listing, list());
    }
    return listing;
  }

  void read_files(const Listing& listing, bool unchanged_too) {
    const std::set<std::string> retries = std::exchange(unreadable_, {});
    for (const auto& [path, stamp] : listing.files) {
      if (waiter_.stopped()) return;
      const auto last = last_read_.files.find(path);
      const bool is_changed = last == last_read_.files.end() || last->second != stamp;
      if (is_changed || unchanged_too || retries.contains(path)) update(path, stamp);
    }
    if (listing.is_complete) findings_.keep_if([&](const std::string& path) { return listing.files.contains(path); });
    std::erase_if(outcomes_, [&](const auto& outcome) { return !listing.files.contains(outcome.first); });
    last_read_ = listing;
    findings_.report(status());
  }

  void update(const std::string& path, const Stamp& stamp) {
    Status& outcome = outcomes_[path];
    outcome = catching_out_of_memory([&]() -> Status {
      Result<TargetList> groups = read_list(path);
      if (stamp_of(path) != stamp) return outcome;  // It was written meanwhile, which the next poll will see.
      if (!groups) return Failure(groups.error());
      findings_.put(path, std::move(*groups));
      return {};
    });
    if (!outcome && outcome.error().fault == Fault::kUnavailable) unreadable_.insert(path);
  }

  Result<TargetList> read_list(const std::string& path) const {
    const uint64_t limit = findings_.limits().max_body_bytes;
    const Result<std::string> text = read_file(path, limit);
    if (!text && text.error().fault == Fault::kTooLarge) return over_limit(path, limit, "max_body_bytes");
    if (!text) return Failure(text.error());
    const ListFormat format = to_lower(path).ends_with(".json") ? ListFormat::kJson : ListFormat::kYaml;
    return parse_target_list(*text, format, path, "__meta_filepath");
  }

  Status status() const {
    for (const auto& [path, outcome] : outcomes_) INGLE_TRY(outcome);
    if (!last_read_.problem.empty()) return fail(Fault::kUnavailable, last_read_.problem);
    return {};
  }

  const FileSourceConfig& config_;
  Findings& findings_;
  Waiter& waiter_;
  Listing last_read_;
  std::map<std::string, Status> outcomes_;  // Of the last reading of each file.
  std::set<std::string> unreadable_;        // Unlike a file with a mistake, these may work later without a change.
};

}  // namespace

void follow(const FileSourceConfig& config, Findings& findings, Waiter& waiter) {
  FileSource(config, findings, waiter).run();
}

bool covers(const FileSourceConfig& config, const std::string& key) {
  return std::any_of(config.patterns.begin(), config.patterns.end(), [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), key.c_str(), FNM_PATHNAME | FNM_PERIOD) == 0;
  });
}

}  // namespace ingle
