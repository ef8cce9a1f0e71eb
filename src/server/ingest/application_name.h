// The parameter `name` of /ingest: "shop.cpu{node=n1,version=v2}".
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profile/series.h"
#include "server/ingest/count_types.h"

namespace ingle {

struct ApplicationName {
  SeriesKey series;                       // Its name is that of the label __name__.
  const CountType* count_type = nullptr;  // By the suffix, or else CPU.
  std::vector<std::string> faults;        // What had to be guessed.
};

// Nothing is quoted or escaped, and the last repeat of a key wins.
ApplicationName parse_application_name(std::string_view text);

}  // namespace ingle
