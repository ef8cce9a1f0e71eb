#include "symbols/source_tree.h"

#include <dirent.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <unordered_map>

#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"
#include "symbols/program.h"
#include "symbols/source_fence.h"

namespace ingle {
namespace {

constexpr uint64_t kMaxSourceBytes = 16 * kMiB;
constexpr uint64_t kMaxTreeBytes = 512 * kMiB;
constexpr uint64_t kMaxKeptBytes = 2 * kMiB;  // Of the files of one revision, but for the last that was read.
constexpr size_t kMaxEntries = 200'000;

std::optional<std::string> if_any(Result<std::string> result) {
  return result ? std::optional(std::move(*result)) : std::nullopt;
}

}  // namespace

std::optional<std::string> read_source_file(const std::string& path) {
  struct stat status {};
  if (path.find('\0') != std::string::npos || stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  // The files of /proc claim to be empty, and reading some of them blocks.
  if (status.st_size == 0 || static_cast<uint64_t>(status.st_size) > kMaxSourceBytes) return {};
  return if_any(read_file(path, kMaxSourceBytes));
}

struct SourceTree::Contents {
  bool indexed = false;
  size_t file_count = 0;
  std::unordered_map<std::string, std::vector<std::string>> paths_by_name;
  std::unordered_map<std::string, std::string> objects;  // Git's id of each path.
  std::unordered_map<std::string, std::string> kept;     // What was read from Git, by path.
  uint64_t kept_bytes = 0;
};

SourceTree::SourceTree(std::string folder, bool fenced)
    : folder_(std::move(folder)), fenced_(fenced), contents_(std::make_shared<Contents>()) {}

Result<SourceTree> SourceTree::at_revision(const std::string& folder, const std::string& revision, bool fenced) {
  const auto unknown = fail(Fault::kUsage, fmt::format("Git knows no revision {} in {}", in_quotes(revision), folder));
  if (revision.starts_with('-')) return unknown;
  const auto commit = run_program({"git", "-C", folder, "rev-parse", "--verify", revision + "^{commit}"}, kMiB);
  if (!commit) return commit.error().fault == Fault::kBadInput ? unknown : Failure(commit.error());
  if (commit->starts_with('^')) return unknown;
  return at_revision(folder, GitRevision{revision, std::string(trim(*commit))}, fenced);
}

Result<SourceTree> SourceTree::at_revision(const std::string& folder, const GitRevision& revision, bool fenced) {
  SourceTree tree(folder, fenced);
  INGLE_ASSIGN(const std::string entries, tree.run_git({"ls-tree", "-r", "-z", revision.object}, kMaxTreeBytes));
  tree.revision_ = revision.name;
  tree.contents_->indexed = true;
  for (const std::string_view entry : split(entries, '\0')) {  // "100644 blob ID\tPATH"
    const size_t tab = entry.find('\t');
    if (!entry.starts_with("100") || tab == std::string_view::npos) continue;
    const std::string path(entry.substr(tab + 1));
    if (fenced && !is_inside_fence(path)) continue;
    tree.contents_->objects[path] = split(entry.substr(0, tab), ' ').back();
    tree.add_file(path);
  }
  return tree;
}

SourceTree SourceTree::known_as(std::string revision, std::string doubt) const {
  SourceTree tree = *this;
  tree.revision_ = std::move(revision);
  tree.doubt_ = std::move(doubt);
  return tree;
}

size_t SourceTree::file_count() const { return contents_->file_count; }

std::optional<std::string> SourceTree::read(const std::string& path) const {
  if (revision_.empty()) {
    return fenced_ ? read_inside_fence(folder_, path, kMaxSourceBytes) : read_source_file(folder_ + '/' + path);
  }
  Contents& contents = *contents_;
  if (const auto kept = contents.kept.find(path); kept != contents.kept.end()) return kept->second;
  const auto object = contents.objects.find(path);
  if (object == contents.objects.end()) return {};
  auto bytes = if_any(run_git({"cat-file", "blob", object->second}, kMaxSourceBytes));
  if (!bytes) return {};
  contents.kept_bytes += bytes->size();
  if (contents.kept_bytes > kMaxKeptBytes) {
    contents.kept.clear();
    contents.kept_bytes = bytes->size();
  }
  return contents.kept[path] = std::move(*bytes);
}

const std::vector<std::string>& SourceTree::files_named(const std::string& name) {
  static const std::vector<std::string> none;
  if (!std::exchange(contents_->indexed, true)) walk();
  const auto found = contents_->paths_by_name.find(name);
  if (found == contents_->paths_by_name.end()) return none;
  std::vector<std::string>& paths = found->second;
  const auto depth = [](const std::string& path) { return std::count(path.begin(), path.end(), '/'); };
  std::sort(paths.begin(), paths.end(), [&](const std::string& a, const std::string& b) {
    return depth(a) != depth(b) ? depth(a) < depth(b) : a < b;
  });
  return paths;
}

Result<std::string> SourceTree::run_git(std::vector<std::string> arguments, uint64_t max_bytes) const {
  if (fenced_) return run_git_offline(folder_, std::move(arguments), max_bytes);
  arguments.insert(arguments.begin(), {"git", "-C", folder_});
  return run_program(std::move(arguments), max_bytes);
}

void SourceTree::add_file(const std::string& path) {
  contents_->paths_by_name[path.substr(path.rfind('/') + 1)].push_back(path);
  ++contents_->file_count;
}

void SourceTree::walk() {
  size_t entries = 0;
  for (std::deque<std::string> waiting = {""}; !waiting.empty() && entries < kMaxEntries; waiting.pop_front()) {
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir((folder_ + '/' + waiting.front()).c_str()), closedir);
    while (const dirent* entry = folder && ++entries < kMaxEntries ? readdir(folder.get()) : nullptr) {
      const std::string_view name = entry->d_name;
      if (name.starts_with('.') || name == "node_modules") continue;
      const std::string path = waiting.front() + entry->d_name;
      if (entry->d_type == DT_DIR || (entry->d_type == DT_UNKNOWN && is_folder(folder_ + '/' + path))) {
        waiting.push_back(path + '/');
      } else if (!fenced_ || is_inside_fence(path)) {
        add_file(path);
      }
    }
  }
}

}  // namespace ingle
