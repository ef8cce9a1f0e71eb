#include "symbols/source_finder.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"
#include "symbols/source_fence.h"

namespace ingle {
namespace {

// `folder`, and above it the nearest module or crate and the top of the repository.
std::vector<std::string> with_enclosing_projects(std::string folder) {
  std::vector<std::string> folders = {folder};
  for (bool in_module = false; !folder.empty(); folder.resize(folder.rfind('/'))) {
    const bool is_top = path_exists(folder + "/.git");
    const bool is_module = !in_module && (path_exists(folder + "/go.mod") || path_exists(folder + "/Cargo.toml"));
    if ((is_top || is_module) && folder != folders[0]) folders.push_back(folder);
    if (is_top) break;
    in_module = in_module || is_module;
  }
  return folders;
}

}  // namespace

Result<std::string> source_folder(const std::string& folder) {
  std::string path = real_path(folder);
  if (path.empty() || !is_folder(path)) return fail(Fault::kUsage, "there is no source folder " + in_quotes(folder));
  return path;
}

Result<SourceFinder> SourceFinder::open(const SourceSearch& search) {
  SourceFinder finder;
  finder.search_ = search;
  for (const std::string& folder : search.folders) {
    INGLE_ASSIGN(std::string path, source_folder(folder));
    finder.given_.emplace_back(std::move(path), search.fenced);
  }
  INGLE_ASSIGN(finder.search_.working_folder, source_folder(search.working_folder));
  for (std::string& folder : with_enclosing_projects(finder.search_.working_folder)) {
    if (!search.fenced) finder.working_.emplace_back(std::move(folder));
  }
  if (search.revision.empty()) return finder;

  std::optional<Error> first_error;
  bool found = false;
  for (std::vector<SourceTree>* trees : {&finder.given_, &finder.working_}) {
    for (SourceTree& tree : *trees) {
      auto in_git = SourceTree::at_revision(tree.folder(), search.revision, search.fenced);
      if (!in_git && !first_error) first_error = in_git.error();
      found = found || in_git.has_value();
      if (in_git) tree = std::move(*in_git);
    }
  }
  if (!found && first_error) return Failure(*first_error);
  return finder;
}

SourceFinder SourceFinder::within(std::vector<SourceTree> trees) {
  SourceFinder finder;
  finder.search_.fenced = true;
  finder.given_ = std::move(trees);
  return finder;
}

const std::vector<std::string>& SourceFinder::library_folders(Origin origin) {
  const auto [entry, is_new] = libraries_.try_emplace(origin);
  if (is_new) entry->second = search_.library_folders(origin);
  return entry->second;
}

std::shared_ptr<const SourceText> SourceFinder::load(const SourceTree& tree, const std::string& path) {
  const auto [entry, is_new] = texts_.try_emplace(fmt::format("{}:{}/{}", tree.revision(), tree.folder(), path));
  if (!is_new) return entry->second;
  const auto bytes = tree.read(path);
  auto text = bytes ? SourceText::parse(*bytes) : std::nullopt;
  if (text) entry->second = std::make_shared<const SourceText>(std::move(*text));
  return entry->second;
}

}  // namespace ingle
