#pragma once

#include <optional>
#include <string>

namespace ingle {

// What an exported file says of itself, where its format has room for that.
struct ExportOptions {
  std::string title;           // Such as the name of the file that was read.
  std::optional<double> work;  // If set, the values are already divided by this many operations.
};

}  // namespace ingle
