#include "symbols/source_library.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/files.h"
#include "base/limits.h"
#include "base/log.h"
#include "base/text.h"
#include "symbols/build_labels.h"
#include "symbols/source_fence.h"

namespace ingle {
namespace {

constexpr size_t kMaxGitTrees = 32;
constexpr size_t kMaxGitFiles = 1'000'000;  // In all of those together.
constexpr size_t kMaxRevisions = 1000;      // Of one folder.

struct WantedRevision {
  std::string name;
  bool is_guess = false;
};

bool is_for(const SourceFolder& folder, std::string_view tenant, std::string_view service) {
  if (folder.tenants ? !folder.tenants->matches_whole(tenant) : tenant != kDefaultTenant) return false;
  return service.empty() || !folder.services || folder.services->matches_whole(service);
}

std::string filled(std::string_view text, const Labels& labels) {
  std::string out;
  for (size_t open = text.find('{'); open != std::string::npos; open = text.find('{')) {
    const size_t close = std::min(text.find('}', open), text.size() - 1);
    out.append(text.substr(0, open)).append(label_value(labels, text.substr(open + 1, close - open - 1)));
    text.remove_prefix(close + 1);
  }
  return out.append(text);
}

WantedRevision wanted_revision(const SourceFolder& folder, const Labels& labels) {
  if (!folder.revision_label.empty()) {
    const std::string value(label_value(labels, folder.revision_label));
    return {value.empty() || folder.revision_template.empty() ? value : filled(folder.revision_template, labels)};
  }
  for (const std::string_view label : kCommitLabels) {
    if (labels.contains(label)) return {std::string(label_value(labels, label))};
  }
  for (const std::string_view label : kVersionLabels) {
    if (labels.contains(label)) return {std::string(label_value(labels, label)), true};
  }
  return {};
}

void warn_if_git_fails(const std::string& folder) {
  if (!is_bare_repository(folder) && !path_exists(folder + "/.git")) return;
  const auto answer = run_git_offline(folder, {"rev-parse", "--git-dir"}, kMiB);
  if (answer) return;
  log_warning(fmt::format("no revisions can be read from {}: {}", folder,
                          answer.error().fault == Fault::kBadInput
                              ? "Git refuses it; if another user owns it, add it to Git's safe.directory"
                              : answer.error().message));
}

}  // namespace

Status SourceLibrary::configure(const std::vector<SourceFolder>& folders) {
  std::vector<Root> roots;
  for (const SourceFolder& folder : folders) {
    INGLE_ASSIGN(const std::string path, source_folder(folder.path));
    warn_if_git_fails(path);
    roots.push_back({folder});
  }
  const std::lock_guard lock(mutex_);
  roots_ = std::move(roots);
  git_trees_.clear();
  return {};
}

bool SourceLibrary::is_configured(std::string_view tenant) {
  const std::lock_guard lock(mutex_);
  return std::any_of(roots_.begin(), roots_.end(), [&](const Root& root) { return is_for(root.settings, tenant, ""); });
}

std::vector<std::string> SourceLibrary::revision_labels(std::string_view tenant, std::string_view service) {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> labels;
  for (const Root& root : roots_) {
    const SourceFolder& folder = root.settings;
    if (is_for(folder, tenant, service) && !folder.revision_label.empty()) labels.push_back(folder.revision_label);
  }
  labels.insert(labels.end(), kCommitLabels.begin(), kCommitLabels.end());
  labels.insert(labels.end(), kVersionLabels.begin(), kVersionLabels.end());
  return labels;
}

FunctionSource SourceLibrary::find(std::string_view tenant, const FunctionClues& function, const Labels& labels) {
  const std::lock_guard lock(mutex_);
  return SourceFinder::within(trees_for(tenant, labels)).find(function);
}

// Those that have the revision come first.
std::vector<SourceTree> SourceLibrary::trees_for(std::string_view tenant, const Labels& labels) {
  std::vector<SourceTree> trees;
  std::vector<SourceTree> others;
  for (Root& root : roots_) {
    if (!is_for(root.settings, tenant, label_value(labels, kServiceLabel))) continue;
    refresh(root);
    const WantedRevision wanted = root.is_in_git ? wanted_revision(root.settings, labels) : WantedRevision();
    const std::optional<SourceTree> built = wanted.name.empty() ? std::nullopt : built_tree(root, wanted.name);
    // It has no files if the folder only happens to lie in some repository.
    if (built && built->file_count() > 0) {
      trees.push_back(*built);
    } else if (const std::optional<SourceTree> current = current_tree(root)) {
      const bool is_missing = !built && !wanted.name.empty() && !wanted.is_guess;
      const std::string doubt = fmt::format("the repository has no revision {}, so this is {}", in_quotes(wanted.name),
                                            root.is_bare ? current->revision() : "its working tree");
      others.push_back(current->known_as(current->revision(), is_missing ? doubt : ""));
    }
  }
  trees.insert(trees.end(), others.begin(), others.end());
  return trees;
}

void SourceLibrary::refresh(Root& root) {
  const Nanos now = clock_.now();
  if (root.looked_at && now >= *root.looked_at && now < *root.looked_at + kFreshFor) return;
  const std::string folder = real_path(root.settings.path);
  const bool is_bare = !folder.empty() && is_bare_repository(folder);
  root = {root.settings, now, folder, is_bare, is_bare || is_in_working_tree(folder)};
}

std::optional<SourceTree> SourceLibrary::current_tree(Root& root) {
  if (root.current || root.folder.empty()) return root.current;
  if (!root.is_bare) return root.current = SourceTree(root.folder, true);
  const std::optional<GitRevision> head = find_head(root.folder);
  return root.current = head ? git_tree(root.folder, *head) : std::nullopt;
}

std::optional<SourceTree> SourceLibrary::built_tree(Root& root, const std::string& name) {
  if (root.revisions.size() >= kMaxRevisions) root.revisions.clear();
  const auto [entry, is_new] = root.revisions.try_emplace(name);
  if (is_new) entry->second = find_revision(root.folder, name);
  return entry->second ? git_tree(root.folder, *entry->second) : std::nullopt;
}

std::optional<SourceTree> SourceLibrary::git_tree(const std::string& folder, const GitRevision& revision) {
  const std::string key = revision.object + folder;
  const auto known = std::find_if(git_trees_.begin(), git_trees_.end(), [&](const auto& e) { return e.first == key; });
  if (known != git_trees_.end()) {
    git_trees_.splice(git_trees_.begin(), git_trees_, known);
  } else if (auto tree = SourceTree::at_revision(folder, revision, true)) {
    git_trees_.emplace_front(key, std::move(*tree));
  } else {
    return {};
  }
  size_t files = 0;
  for (const auto& entry : git_trees_) files += entry.second.file_count();
  for (; git_trees_.size() > kMaxGitTrees || (files > kMaxGitFiles && git_trees_.size() > 1); git_trees_.pop_back()) {
    files -= git_trees_.back().second.file_count();
  }
  return git_trees_.front().second.known_as(revision.name,
                                            revision.is_dirty ? "the build had changes that were not committed" : "");
}

}  // namespace ingle
