#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/result.h"

namespace ingle {

// The bytes of a regular file of at most 16 MiB. A profile may name any path, so nothing else is opened.
std::optional<std::string> read_source_file(const std::string& path);

// The files under a folder, on disk or at a Git revision. Paths in it are relative, with no "..".
class SourceTree {
 public:
  explicit SourceTree(std::string folder) : folder_(std::move(folder)) {}

  // Fails if `folder` is in no repository that has `revision`.
  static Result<SourceTree> at_revision(const std::string& folder, const std::string& revision);

  const std::string& folder() const { return folder_; }
  const std::string& revision() const { return revision_; }  // Empty on disk.

  std::optional<std::string> read(const std::string& path) const;

  // The paths of the files with this base name, shallow ones first. On disk the first call walks the folder, up to
  // 200,000 entries, and leaves out hidden folders and node_modules.
  const std::vector<std::string>& files_named(const std::string& name);

 private:
  void add_file(const std::string& path);
  void walk();

  std::string folder_;
  std::string revision_;
  bool indexed_ = false;
  std::unordered_map<std::string, std::vector<std::string>> paths_by_name_;
  std::unordered_map<std::string, std::string> objects_;  // Git's id of each path.
};

}  // namespace ingle
