#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/listing_sources.h"

namespace ingle {

// What an exported file says of itself, where its format has room for that.
struct ExportOptions {
  std::string title;                    // Such as the name of the file that was read.
  std::optional<double> work;           // If set, the values are already divided by this many operations.
  std::vector<EmbeddedSource> sources;  // For the viewer.
};

}  // namespace ingle
