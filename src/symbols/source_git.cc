#include "symbols/source_git.h"

#include <algorithm>

#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"
#include "symbols/program.h"

namespace ingle {
namespace {

constexpr size_t kMaxNameBytes = 255;
constexpr size_t kShortestId = 7;

// With none of the characters that mean something to Git, in a revision or in a pattern.
bool is_plain_name(std::string_view name) {
  const auto is_plain = [](char c) {
    return is_letter(c) || is_digit(c) || (c & 0x80) != 0 || std::string_view("._/+@-").find(c) != std::string::npos;
  };
  return !name.empty() && name.size() <= kMaxNameBytes && name[0] != '-' && name.find("..") == std::string::npos &&
         std::all_of(name.begin(), name.end(), is_plain);
}

// The whole of "1a2b3c4", or the end of "v1.2-3-g1a2b3c4", "1.2.3+1a2b3c4", "sha-1a2b3c4" or a Go pseudo-version.
std::string_view commit_id_in(std::string_view name) {
  name.remove_prefix(name.find_last_of("-+._@") + 1);
  if (name.starts_with('g')) name.remove_prefix(1);
  const bool is_id =
      name.size() >= kShortestId && name.find_first_not_of("0123456789abcdefABCDEF") == std::string::npos;
  return is_id ? name : std::string_view();
}

// The likeliest first.
std::vector<std::string> refs_named(const std::string& name) {
  if (name.starts_with("refs/tags/") || name.starts_with("refs/heads/")) return {name};
  const bool has_v = name.size() > 1 && name[0] == 'v' && is_digit(name[1]);
  std::vector<std::string> refs = {"refs/tags/" + name};
  if (has_v || is_digit(name[0])) refs.push_back("refs/tags/" + (has_v ? name.substr(1) : 'v' + name));
  refs.push_back("refs/heads/" + name);
  refs.push_back("refs/remotes/origin/" + name);
  return refs;
}

// Each named by its whole ref.
std::vector<GitRevision> list_refs(const std::string& folder, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"for-each-ref", "--format=%(objectname) %(refname)"});
  const std::string lines = run_git_offline(folder, std::move(arguments), kMiB).value_or("");
  std::vector<GitRevision> refs;
  for (const std::string_view line : split(lines, '\n')) {
    const auto words = split(line, ' ');
    if (words.size() == 2) refs.push_back({std::string(words[1]), std::string(words[0])});
  }
  return refs;
}

// Without "refs/tags/" or its like.
GitRevision with_short_name(GitRevision ref) {
  ref.name.erase(0, ref.name.find('/', ref.name.find('/') + 1) + 1);
  return ref;
}

std::optional<GitRevision> find_commit(const std::string& folder, const std::string& name) {
  const auto id = run_git_offline(folder, {"rev-parse", "--verify", name + "^{commit}"}, kMiB);
  return id ? std::optional(GitRevision{name, std::string(trim(*id))}) : std::nullopt;
}

std::optional<GitRevision> find_named(const std::string& folder, const std::string& name) {
  if (!is_plain_name(name)) return {};
  const std::vector<std::string> wanted = refs_named(name);
  const std::vector<GitRevision> refs = list_refs(folder, wanted);
  for (const std::string& whole_name : wanted) {
    for (const GitRevision& ref : refs) {
      if (ref.name == whole_name) return with_short_name(ref);
    }
  }
  const std::string id(commit_id_in(name));
  return id.empty() ? std::nullopt : find_commit(folder, id);
}

}  // namespace

Result<std::string> run_git_offline(const std::string& folder, std::vector<std::string> arguments, uint64_t max_bytes) {
  arguments.insert(arguments.begin(), {"git", "-C", folder});
  // Older releases of Git know only the second, which allows no protocol at all.
  return run_program(std::move(arguments), max_bytes, {"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL="});
}

bool is_bare_repository(const std::string& folder) {
  return path_exists(folder + "/HEAD") && is_folder(folder + "/objects") && is_folder(folder + "/refs");
}

bool is_in_working_tree(std::string folder) {
  for (; !folder.empty(); folder.resize(folder.rfind('/'))) {
    if (path_exists(folder + "/.git")) return true;
  }
  return false;
}

std::optional<GitRevision> find_revision(const std::string& folder, std::string_view value) {
  const bool is_dirty = value.ends_with("-dirty") || value.ends_with("+dirty") || value.ends_with(".dirty");
  if (is_dirty) value.remove_suffix(std::string_view("-dirty").size());
  std::optional<GitRevision> revision = find_named(folder, std::string(value));
  if (revision) revision->is_dirty = is_dirty;
  return revision;
}

std::optional<GitRevision> find_head(const std::string& folder) {
  if (auto head = find_commit(folder, "HEAD")) return head;
  const std::vector<GitRevision> newest = list_refs(folder, {"--sort=-committerdate", "--count=1", "refs/heads"});
  return newest.empty() ? std::nullopt : std::optional(with_short_name(newest[0]));
}

}  // namespace ingle
