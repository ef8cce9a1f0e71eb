#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "symbols/source_git.h"

namespace ingle {

// The bytes of a regular file of at most 16 MiB. A profile may name any path, so nothing else is opened.
std::optional<std::string> read_source_file(const std::string& path);

// The files under a folder, on disk or at a Git revision. Paths in it are relative, with no "..". Copies share their
// index and what they have read from Git, so they are for one thread at a time.
class SourceTree {
 public:
  // A tree that is `fenced` gives only what source_fence.h allows.
  explicit SourceTree(std::string folder, bool fenced = false);

  // Fails if `folder` is in no repository that has `revision`, which is the user's own and may be any expression.
  static Result<SourceTree> at_revision(const std::string& folder, const std::string& revision, bool fenced = false);
  static Result<SourceTree> at_revision(const std::string& folder, const GitRevision& revision, bool fenced);

  const std::string& folder() const { return folder_; }
  const std::string& revision() const { return revision_; }  // Empty on disk.

  // Why none of its files may be the one that was built.
  const std::string& doubt() const { return doubt_; }
  SourceTree known_as(std::string revision, std::string doubt) const;

  // Of the files that are indexed so far.
  size_t file_count() const;

  std::optional<std::string> read(const std::string& path) const;

  // The paths of the files with this base name, shallow ones first. On disk the first call walks the folder, up to
  // 200,000 entries, and leaves out hidden folders and node_modules.
  const std::vector<std::string>& files_named(const std::string& name);

 private:
  struct Contents;

  Result<std::string> run_git(std::vector<std::string> arguments, uint64_t max_bytes) const;
  void add_file(const std::string& path);
  void walk();

  std::string folder_;
  bool fenced_;
  std::string revision_;
  std::string doubt_;
  std::shared_ptr<Contents> contents_;
};

}  // namespace ingle
