// What the path in a profile says about where its file came from.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ingle {

enum class Origin {
  kProject,     // Or unknown.
  kGoRoot,      // From `library`: "net/http/server.go"
  kGoModule,    // "github.com/a/b@v1.0.0/c.go", without the cache's escapes
  kRustRoot,    // "core/src/ptr/mod.rs"
  kRustCrate,   // "serde-1.0.0/src/de.rs"
  kDependency,  // Under site-packages or node_modules
};

struct SourcePath {
  std::string recorded;            // As a path of this system. Empty if it is none, as for an http address.
  std::vector<std::string> parts;  // Its folders and name, without "." and "..", and without a module's version.
  bool is_relative = false;
  Origin origin = Origin::kProject;
  std::string library;     // The path within its origin.
  size_t least_match = 1;  // How many of the last parts another path must share to be taken for this file.

  // The last `count` parts.
  std::string tail(size_t count) const;
};

// The paths that a function's file may have, the likeliest first. A JVM's profile has only the class to go by.
std::vector<SourcePath> source_paths(std::string_view file, std::string_view function);

// As the Go module cache spells it: "!azure" for "Azure".
std::string escape_module_path(std::string_view path);

}  // namespace ingle
