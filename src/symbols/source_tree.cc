#include "symbols/source_tree.h"

#include <dirent.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <deque>
#include <memory>

#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"
#include "symbols/program.h"

namespace ingle {
namespace {

constexpr uint64_t kMaxSourceBytes = 16 * kMiB;
constexpr uint64_t kMaxTreeBytes = 512 * kMiB;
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

Result<SourceTree> SourceTree::at_revision(const std::string& folder, const std::string& revision) {
  const auto unknown = fail(Fault::kUsage, fmt::format("Git knows no revision {} in {}", in_quotes(revision), folder));
  if (revision.starts_with('-')) return unknown;
  const auto commit = run_program({"git", "-C", folder, "rev-parse", "--verify", revision + "^{commit}"}, kMiB);
  if (!commit) return commit.error().fault == Fault::kBadInput ? unknown : Failure(commit.error());
  if (commit->starts_with('^')) return unknown;
  INGLE_ASSIGN(const std::string entries,
               run_program({"git", "-C", folder, "ls-tree", "-r", "-z", std::string(trim(*commit))}, kMaxTreeBytes));

  SourceTree tree(folder);
  tree.revision_ = revision;
  tree.indexed_ = true;
  for (const std::string_view entry : split(entries, '\0')) {  // "100644 blob ID\tPATH"
    const size_t tab = entry.find('\t');
    if (!entry.starts_with("100") || tab == std::string_view::npos) continue;
    const std::string path(entry.substr(tab + 1));
    tree.objects_[path] = split(entry.substr(0, tab), ' ').back();
    tree.add_file(path);
  }
  return tree;
}

std::optional<std::string> SourceTree::read(const std::string& path) const {
  if (revision_.empty()) return read_source_file(folder_ + '/' + path);
  const auto object = objects_.find(path);
  if (object == objects_.end()) return {};
  return if_any(run_program({"git", "-C", folder_, "cat-file", "blob", object->second}, kMaxSourceBytes));
}

const std::vector<std::string>& SourceTree::files_named(const std::string& name) {
  if (!std::exchange(indexed_, true)) walk();
  std::vector<std::string>& paths = paths_by_name_[name];
  const auto depth = [](const std::string& path) { return std::count(path.begin(), path.end(), '/'); };
  std::sort(paths.begin(), paths.end(), [&](const std::string& a, const std::string& b) {
    return depth(a) != depth(b) ? depth(a) < depth(b) : a < b;
  });
  return paths;
}

void SourceTree::add_file(const std::string& path) { paths_by_name_[path.substr(path.rfind('/') + 1)].push_back(path); }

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
      } else {
        add_file(path);
      }
    }
  }
}

}  // namespace ingle
