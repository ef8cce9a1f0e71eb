#include "symbols/toolchains.h"

#include <glob.h>

#include "base/limits.h"
#include "base/text.h"
#include "symbols/program.h"

namespace ingle {
namespace {

std::string setting_or(const char* name, const std::string& fallback) {
  const std::string_view value = environment_variable(name);
  return value.empty() ? fallback : std::string(value);
}

std::string home() { return std::string(environment_variable("HOME")); }

std::string go_setting(const char* name, const std::string& fallback) {
  if (!environment_variable(name).empty()) return setting_or(name, "");
  // A go.mod may ask for another release of Go, which is used if it is here, and never downloaded.
  for (const char* setting : {"GOPROXY=off", "GOTOOLCHAIN=local"}) {
    const auto value = run_program({"go", "env", name}, kMiB, {setting});
    if (value && !trim(*value).empty()) return std::string(trim(*value));
  }
  return fallback;
}

// The paths that match, or else the pattern, to show where they were missed.
std::vector<std::string> expand(const std::string& pattern) {
  glob_t found{};
  std::vector<std::string> paths = {pattern};
  if (glob(pattern.c_str(), 0, nullptr, &found) == 0) paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

std::vector<std::string> rust_libraries() {
  if (!environment_variable("RUST_SRC_PATH").empty()) return {setting_or("RUST_SRC_PATH", "")};
  auto folders = expand(setting_or("RUSTUP_HOME", home() + "/.rustup") + "/toolchains/*/lib/rustlib/src/rust/library");
  folders.emplace_back("/usr/lib/rustlib/src/rust/library");
  return folders;
}

}  // namespace

std::vector<std::string> toolchain_folders(Origin origin) {
  switch (origin) {
    case Origin::kGoRoot:
      return {go_setting("GOROOT", "/usr/local/go") + "/src"};
    case Origin::kGoModule: {
      const std::string go_path = setting_or("GOPATH", home() + "/go");
      return {go_setting("GOMODCACHE", go_path.substr(0, go_path.find(':')) + "/pkg/mod")};
    }
    case Origin::kRustRoot:
      return rust_libraries();
    case Origin::kRustCrate:
      return expand(setting_or("CARGO_HOME", home() + "/.cargo") + "/registry/src/*");
    default:
      return {};
  }
}

}  // namespace ingle
