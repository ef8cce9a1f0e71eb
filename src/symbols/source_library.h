// The source that a server may show. Names and labels come from anyone, and reach only the folders that it was given.
#pragma once

#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "profile/series.h"
#include "symbols/source_finder.h"
#include "symbols/source_settings.h"

namespace ingle {

// Any thread may use it.
class SourceLibrary {
 public:
  // For this long it trusts what it knows of refs and of which files exist. Files on disk are read each time.
  static constexpr Nanos kFreshFor = 5 * kSecond;

  explicit SourceLibrary(const Clock& clock) : clock_(clock) {}

  // Fails, and changes nothing, if a folder does not exist. Logs a repository that Git cannot read.
  Status configure(const std::vector<SourceFolder>& folders);

  // A tenant reaches only the folders that are for it.
  bool is_configured(std::string_view tenant);

  // The labels that may hold the revision of a process of that service, the likeliest first.
  std::vector<std::string> revision_labels(std::string_view tenant, std::string_view service);

  // `labels` are those of the process. With none, every folder is searched as it is now.
  FunctionSource find(std::string_view tenant, const FunctionClues& function, const Labels& labels = {});

 private:
  struct Root {
    SourceFolder settings;
    // The rest is forgotten after kFreshFor.
    std::optional<Nanos> looked_at;
    std::string folder;  // The path may be a link that is moved from one checkout to the next.
    bool is_bare = false;
    bool is_in_git = false;
    std::optional<SourceTree> current;                            // The disk, or HEAD of a bare repository.
    std::map<std::string, std::optional<GitRevision>> revisions;  // By the name that was asked for.
  };

  void refresh(Root& root);
  std::optional<SourceTree> current_tree(Root& root);
  std::optional<SourceTree> built_tree(Root& root, const std::string& name);
  std::optional<SourceTree> git_tree(const std::string& folder, const GitRevision& revision);
  std::vector<SourceTree> trees_for(std::string_view tenant, const Labels& labels);

  const Clock& clock_;
  std::mutex mutex_;
  std::vector<Root> roots_;
  std::list<std::pair<std::string, SourceTree>> git_trees_;  // By object and folder, the last used first.
};

}  // namespace ingle
