// The tables that the profiles of one OTLP message share. Their layout is the same from release 1.8 on.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/digest128.h"
#include "base/result.h"
#include "formats/pprof/stack_ids.h"
#include "formats/pprof_message.h"

namespace ingle::otlp {

struct Attribute {
  std::string_view key;
  std::string_view value;  // An AnyValue, unread.
  std::string_view unit;
  bool describes_code = false;  // A mapping or a location has it.
};

struct Link {
  std::string_view trace_id;
  std::string_view span_id;
};

struct Stack {
  pprof::StackIds locations;
  Digest128 digest;
  uint64_t frames = 0;  // Inlined ones included.
};

// Every table has an entry 0, and every index within a table is in range. Digests are those of the same stacks in
// pprof.
struct Dictionary {
  std::shared_ptr<const std::string> message;  // All views lie in this or in `rewritten`.
  std::deque<std::string> rewritten;           // Stacks that came in several pieces.

  pprof::Message tables;    // Only strings, mappings and functions. Build ids follow the sender's own strings.
  size_t string_count = 0;  // The sender's own.
  std::vector<Attribute> attributes;
  std::vector<Link> links;
  std::vector<std::string_view> locations;  // Unread.
  std::vector<Digest128> location_digests;
  std::vector<Stack> stacks;

  // Adds the location's lines to `lines`.
  pprof::Location location(size_t index, std::vector<pprof::Line>& lines) const;

  Result<std::string_view> string(uint64_t index) const;

  // "at byte N: `what` is damaged", for a view into the message.
  Failure damaged(std::string_view part, std::string_view what) const;
};

// `bytes` is the dictionary, and lies in `out.message`.
Status read_dictionary(std::string_view bytes, Dictionary& out);

// "`user` refers to `kind` 7, but the last is 3"
Failure out_of_range(std::string_view user, std::string_view kind, uint64_t index, size_t count);

}  // namespace ingle::otlp
