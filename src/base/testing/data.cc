#include "base/testing/data.h"

#include <filesystem>

#include "base/files.h"
#include "base/testing/results.h"

namespace ingle::testing {

// Test programs lie somewhere under the checkout. A path that was compiled in would defeat the compiler's cache.
std::string data_file(std::string_view path) {
  std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe");
  while (folder.has_relative_path() && !is_folder(folder / "tests/data")) folder = folder.parent_path();
  return must(read_file(folder / "tests/data" / path, UINT32_MAX));
}

}  // namespace ingle::testing
