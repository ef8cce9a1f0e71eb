// Applies a selector and a time range to the indexes of some parts.
#pragma once

#include <memory>
#include <vector>

#include "query/selector.h"
#include "store/part.h"

namespace ingle {

// The profiles of one span that were selected.
struct Slice {
  uint32_t part = 0;
  uint32_t span = 0;
  uint32_t process = 0;
  uint32_t shape = 0;
  const Digests* digests = nullptr;
  uint32_t digest_index = 0;

  const Digest& digest() const { return (*digests)[digest_index]; }
  RequestCounts requests() const { return digests->requests(digest_index); }
};

// The total of one sample type, without a weight.
Number total_in(const ProfileRow& profile, size_t column);

struct MatchedProcess {
  const ProcessTable* table = nullptr;
  uint32_t id = 0;
  uint64_t sample_matchers = 0;  // A bit for each matcher that its samples must pass.

  std::string_view value(std::string_view label) const { return table->value(id, label); }
  uint64_t hash() const { return table->hash(id); }
};

// It points into the parts' indexes.
struct Matches {
  std::vector<const Shape*> shapes;                                    // No two are equal. Some may have no slice.
  std::vector<MatchedProcess> processes;                               // Likewise.
  std::vector<Slice> slices;                                           // By part.
  std::unique_ptr<Digests> own_digests = std::make_unique<Digests>();  // Of slices that are less than their span.
};

// A matcher on a sample label that needs a value leaves out the processes that never have the label, kind by kind.
Result<Matches> match(const std::vector<Part>& parts, const Selector& selector, TimeRange range);

// The scrapes of metrics, which match() leaves out. `profiles` is what it gave. A matcher on the kind of profile does
// not apply, nor does one that the samples of a process must pass there.
Result<Matches> match_scrapes(const std::vector<Part>& parts, const Selector& selector, TimeRange range,
                              const Matches& profiles);

}  // namespace ingle
