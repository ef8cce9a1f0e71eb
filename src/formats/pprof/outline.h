// A pprof file with its bulk, the samples and locations, left unread.
#pragma once

#include <string_view>
#include <vector>

#include "formats/pprof/id_table.h"
#include "formats/pprof_message.h"

namespace ingle::pprof {

struct Outline {
  Message message;  // It has no samples and no locations.
  IdTable mapping_ids;
  IdTable function_ids;
  std::vector<std::string_view> samples;  // These two are the records as they lie in the file, and may be damaged.
  std::vector<std::string_view> locations;
};

// It refuses nothing that parse() accepts.
Result<Outline> parse_outline(std::string_view bytes);

}  // namespace ingle::pprof
