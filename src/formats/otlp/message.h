// An ExportProfilesServiceRequest or a ProfilesData, which are the same, with its samples left unread.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "formats/otlp/dictionary.h"

namespace ingle::otlp {

// Release 1.10 gave three fields of a sample each other's numbers, and nothing in a message names its release.
enum class Layout {
  kValuesFirst,      // 1.8 and 1.9: values, attributes, link.
  kAttributesFirst,  // From 1.10 on: attributes, link, values.
};

// One of OTLP's profiles, which has one sample type.
struct Record {
  std::string_view resource;  // These three are unread messages.
  std::string_view scope;
  std::string_view bytes;
  size_t owner = 0;  // The same for the profiles of one resource and scope.
  size_t sample_count = 0;
  pprof::ValueType type;  // No index here has been checked.
  pprof::ValueType period_type;
  std::vector<uint64_t> attributes;
  int64_t period = 0;
  uint64_t time = 0;
  uint64_t duration = 0;
  bool is_cumulative = false;  // Only 1.8 can say so.
};

struct Message {
  std::shared_ptr<const Dictionary> dictionary;
  std::vector<Record> records;
  Layout layout = Layout::kAttributesFirst;
};

inline constexpr size_t kMostRecords = 100'000;

// Why a message of a release before 1.8 is refused.
Failure too_old(std::string_view release);

// Reads uncompressed protobuf, and keeps a copy. With no `layout` it finds that out, or fails.
Result<Message> parse(std::string_view bytes, std::optional<Layout> layout);

}  // namespace ingle::otlp
