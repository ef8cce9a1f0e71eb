#include "base/testing/temporary_folder.h"

#include <cstdlib>
#include <filesystem>
#include <stdexcept>

namespace ingle::testing {

TemporaryFolder::TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "ingle-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot create " + path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace ingle::testing
