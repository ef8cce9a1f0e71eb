// What a request selects, and how that is put to the store.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "grafana/type_id.h"
#include "query/query.h"

namespace ingle::grafana {

// What the answer to one request may use.
struct Context {
  Store& store;
  const Limits& limits;
  std::string tenant;
  Deadline deadline;
};

// Unix milliseconds. An end of 0 is now, and if the start is 0 too, the range is a day long.
struct Times {
  int64_t start = 0;
  int64_t end = 0;
};

inline int64_t to_milliseconds(Nanos time) { return time / kMillisecond; }

// A selector, with its matchers on the labels of a TypeId taken out.
struct Choice {
  Selection selection;
  std::vector<LabelMatcher> of_type;

  static Result<Choice> parse(const Context& context, std::string_view selector, Times times);

  bool allows(const TypeId& id) const;
};

// The samples of one type.
struct Question {
  std::string type_id;
  std::string selector;
  Times times;
  std::vector<std::string> call_site;  // Only the stacks that start with these functions.
};

// By NodeId: 1 if its stack starts with those functions, or else 0.
std::vector<uint8_t> nodes_under(const CallTree& tree, const std::vector<std::string>& call_site);

// A Question that has been read.
struct Subset {
  TypeId id;
  Choice choice;

  static Result<Subset> of(const Context& context, const Question& question);

  // None if the selector rules the type out.
  std::vector<Source> sources(const Query& query) const;
};

// Pyroscope has a second name for service_name.
std::string_view stored_label_name(std::string_view name);

inline constexpr std::string_view kSpanLabel = "span_id";
inline constexpr std::string_view kRootSpanLabel = "root_span_id";
inline constexpr std::string_view kTraceLabel = "trace_id";

}  // namespace ingle::grafana
