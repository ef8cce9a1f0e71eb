// Files that people take for a profile that Ingle reads, and what to tell them.
#pragma once

#include <optional>
#include <string_view>

namespace ingle {

struct OtherFile {
  std::string_view what;    // Follows "this looks like".
  std::string_view advice;  // A command to the user.
};

// Both are given Input::start(). The first goes by signs that no readable profile has. The second is for a file that
// every reader has declined.
std::optional<OtherFile> surely_other_file(std::string_view start);
std::optional<OtherFile> probably_other_file(std::string_view start);

}  // namespace ingle
