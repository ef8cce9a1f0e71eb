// SourceFinder::find(): where it looks for a file, and in which order.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "symbols/place.h"
#include "symbols/source_fence.h"
#include "symbols/source_finder.h"

namespace ingle {
namespace {

using Trees = std::vector<SourceTree>;

// How many equally good matches are read. A large repository has thousands of files called __init__.py.
constexpr size_t kMaxCandidates = 100;

constexpr int64_t kMaxFencedLines = 2000;

// The rest of `path` below `folder`.
std::optional<std::string> below(std::string_view path, const std::string& folder) {
  if (folder.empty() || !path.starts_with(folder + '/')) return {};
  return std::string(path.substr(folder.size() + 1));
}

std::string module_name(const SourceText& go_mod) {
  for (int64_t number = 1; number <= go_mod.line_count(); ++number) {
    const std::string_view line = trim(go_mod.line(number));
    if (!line.starts_with("module")) continue;
    std::string name(trim(line.substr(0, line.find("//")).substr(6)));
    std::erase(name, '"');
    return name;
  }
  return "";
}

// How many of their last parts the two paths share.
size_t shared_parts(const SourcePath& wanted, std::string_view path) {
  const auto parts = split(path, '/');
  return std::mismatch(parts.rbegin(), parts.rend(), wanted.parts.rbegin(), wanted.parts.rend()).first - parts.rbegin();
}

}  // namespace

// The search for one path. Each step returns whether it has found the file.
class SourceFinder::Lookup {
 public:
  Lookup(SourceFinder& finder, const FunctionClues& function, const SourcePath& path, FunctionSource& out)
      : finder_(finder), function_(function), path_(path), whole_(path.tail(path.parts.size())), out_(out) {}

  bool run() {
    if (is_fenced()) return within_fence();
    Trees& working = finder_.working_;
    if (by_layout(finder_.given_) || by_suffix(finder_.given_)) return true;
    const std::string& revision = finder_.search_.revision;
    if (revision.empty()) return as_recorded() || by_layout(working) || in_libraries() || by_suffix(working);
    if (by_layout(working) || by_suffix(working)) return true;
    if (!as_recorded()) return in_libraries();
    if (path_.origin == Origin::kProject) out_.doubt = "it is not from revision " + revision;
    return true;
  }

 private:
  struct Candidate {
    const SourceTree* tree;
    std::string path;
    size_t shared = 0;  // Parts, with the wanted path.

    std::string whole_path() const { return tree->folder() + '/' + path; }
  };

  bool is_fenced() const { return finder_.search_.fenced; }

  bool within_fence() {
    Trees& trees = finder_.given_;
    if (!trees.empty() && !is_source_code(whole_)) {
      note("nowhere, since its name is not that of source code");
      return false;
    }
    // A folder may be a toolchain's own, such as the Go module cache.
    const auto has_library = [&](const SourceTree& tree) {
      return path_.origin != Origin::kProject && take(tree, library_path());
    };
    return by_layout(trees) || std::any_of(trees.begin(), trees.end(), has_library) || by_suffix(trees);
  }

  std::string library_path() const {
    return path_.origin == Origin::kGoModule ? escape_module_path(path_.library) : path_.library;
  }

  // Where the build's own rules put the file.
  bool by_layout(Trees& trees) {
    for (SourceTree& tree : trees) {
      note(name_of(tree) + (tree.revision().empty() ? "" : " at " + tree.revision()));
      if (const auto inside = below('/' + whole_, tree.folder()); inside && take(tree, *inside)) return true;
      if (path_.is_relative && in_module(tree, "go.mod")) return true;
      const bool is_from_root = path_.is_relative && path_.parts.size() > 1 && path_.origin == Origin::kProject;
      if (is_from_root && take(tree, whole_)) return true;
      if (path_.origin == Origin::kGoModule && take(tree, "vendor/" + whole_)) return true;
    }
    return false;
  }

  bool in_module(const SourceTree& tree, const std::string& go_mod) {
    const auto text = finder_.load(tree, go_mod);
    const auto inside = text ? below(whole_, module_name(*text)) : std::nullopt;
    return inside && take(tree, go_mod.substr(0, go_mod.rfind('/') + 1) + *inside);
  }

  bool as_recorded() {
    const bool is_absolute = path_.recorded.starts_with('/');
    if (!is_absolute && !path_.recorded.starts_with("../")) return false;
    const std::string path = is_absolute ? path_.recorded : finder_.search_.working_folder + '/' + path_.recorded;
    for (const Trees* trees : {&finder_.given_, &finder_.working_}) {
      for (const SourceTree& tree : *trees) {
        if (!tree.revision().empty() && below(path, tree.folder())) return false;  // The disk has another revision.
      }
    }
    note(path);
    return take(SourceTree(""), path.substr(1));
  }

  bool in_libraries() {
    const std::string path = library_path();
    bool found = false;
    for (const std::string& folder : finder_.library_folders(path_.origin)) {
      note(fmt::format("{}/{}", folder, path));
      found = take(SourceTree(folder), path) || found;
      if (found && out_.mismatch.empty()) break;
    }
    return found;
  }

  // The files whose paths end most like the wanted one.
  std::vector<Candidate> best_matches(Trees& trees) {
    std::vector<Candidate> all;
    for (SourceTree& tree : trees) {
      for (const std::string& path : tree.files_named(path_.parts.back())) all.push_back({&tree, path});
      // The index leaves some folders out.
      for (size_t count = 1; count <= path_.parts.size(); ++count) all.push_back({&tree, path_.tail(count)});
    }
    for (Candidate& file : all) file.shared = shared_parts(path_, file.whole_path());
    std::stable_sort(all.begin(), all.end(), [](const auto& a, const auto& b) { return a.shared > b.shared; });

    std::vector<Candidate> best;
    for (Candidate& file : all) {
      if (file.shared < (best.empty() ? path_.least_match : best[0].shared) || best.size() == kMaxCandidates) break;
      const auto is_same = [&](const Candidate& other) { return other.whole_path() == file.whole_path(); };
      if (std::any_of(best.begin(), best.end(), is_same) || !finder_.load(*file.tree, file.path)) continue;
      best.push_back(std::move(file));
    }
    return best;
  }

  bool in_nested_modules(Trees& trees) {
    if (!path_.is_relative || !whole_.ends_with(".go")) return false;
    for (SourceTree& tree : trees) {
      for (const std::string& go_mod : tree.files_named("go.mod")) {
        if (in_module(tree, go_mod)) return true;
      }
    }
    return false;
  }

  bool by_suffix(Trees& trees) {
    if (in_nested_modules(trees)) return true;
    std::vector<Candidate> matches = best_matches(trees);
    if (matches.empty()) return false;
    const auto mismatch = [&](const Candidate& file) {
      return finder_.load(*file.tree, file.path)->mismatch(function_);
    };
    const auto misfits = std::stable_partition(matches.begin(), matches.end(),
                                               [&](const Candidate& file) { return mismatch(file).empty(); });
    const Candidate& chosen = matches[0];
    const size_t shared = chosen.shared;
    const size_t size = path_.parts.size();
    const bool by_name_alone = shared < size && (shared == 1 || (shared == 2 && path_.parts[size - 2] == "src"));
    if (by_name_alone && passed_over_) return false;  // The user's own folder had no worse a guess.
    if ((by_name_alone || path_.origin != Origin::kProject) && misfits == matches.begin()) {
      passed_over_ = true;
      out_.searched.push_back(fmt::format("{} (passed over: {})", shown(*chosen.tree, chosen.path), mismatch(chosen)));
      return false;
    }
    if (matches.size() > 1 && misfits != matches.begin() + 1 && is_rival(matches[1], chosen)) {
      const Candidate& other = matches[1];
      out_.doubt =
          shown(*other.tree, other.path) + (is_fenced() ? " of " + name_of(*other.tree) : "") + " fits as well";
    } else if (by_name_alone && !is_confirmed(chosen, trees)) {
      out_.doubt = "their folders differ";
    }
    return take(*chosen.tree, chosen.path);
  }

  // A file of the revision that was asked for has none in a folder that lacks the revision.
  static bool is_rival(const Candidate& other, const Candidate& chosen) {
    const auto is_as_built = [](const SourceTree& tree) { return !tree.revision().empty() && tree.doubt().empty(); };
    return is_as_built(*other.tree) || !is_as_built(*chosen.tree);
  }

  // For a file that fits: whether it lies right in a folder that the user named, and declares the function at the very
  // line that the profile gives.
  bool is_confirmed(const Candidate& file, const Trees& trees) const {
    return &trees == &finder_.given_ && file.path == path_.parts.back() && function_.start_line > 0 &&
           !declared_name(function_.name).empty();
  }

  bool take(const SourceTree& tree, const std::string& path) {
    auto text = finder_.load(tree, path);
    if (!text) return false;
    out_.path = shown(tree, path);
    out_.revision = tree.revision();
    out_.extent = is_fenced() ? text->own_extent(function_) : text->extent(function_);
    if (is_fenced()) out_.extent.last = std::min(out_.extent.last, out_.extent.first + kMaxFencedLines - 1);
    if (!tree.doubt().empty()) out_.doubt += (out_.doubt.empty() ? "" : ", and ") + tree.doubt();
    out_.mismatch = text->likely_mismatch(function_);
    out_.text = std::move(text);
    return true;
  }

  std::string name_of(const SourceTree& tree) const {
    return tree.folder().substr(is_fenced() ? tree.folder().rfind('/') + 1 : 0);
  }

  std::string shown(const SourceTree& tree, const std::string& path) const {
    const std::string whole = tree.folder() + '/' + path;
    return is_fenced() ? path : below(whole, finder_.search_.working_folder).value_or(whole);
  }

  void note(const std::string& place) {
    if (std::find(out_.searched.begin(), out_.searched.end(), place) == out_.searched.end()) {
      out_.searched.push_back(place);
    }
  }

  SourceFinder& finder_;
  const FunctionClues& function_;
  const SourcePath& path_;
  std::string whole_;
  FunctionSource& out_;
  bool passed_over_ = false;
};

FunctionSource SourceFinder::find(const FunctionClues& function) {
  FunctionSource source;
  if (function.lines.empty() && function.start_line == 0) return source;
  for (const SourcePath& path : source_paths(function.file, function.name)) {
    if (!Lookup(*this, function, path, source).run()) continue;
    source.searched.clear();
    break;
  }
  return source;
}

}  // namespace ingle
