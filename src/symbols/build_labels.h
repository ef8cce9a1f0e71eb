// The labels with which a process says which build it runs.
#pragma once

#include <array>
#include <string_view>

namespace ingle {

inline constexpr auto kCommitLabels = std::to_array<std::string_view>(
    {"service_git_ref", "git_commit", "revision", "commit", "vcs.revision", "vcs_revision", "vcs.ref.head.revision",
     "git.commit.sha", "git_sha", "git_revision", "commit_sha"});

// These need not be known to Git.
inline constexpr auto kVersionLabels =
    std::to_array<std::string_view>({"version", "service_version", "service.version"});

}  // namespace ingle
