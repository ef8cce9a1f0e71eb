// The parameters that the API's routes share. A failure names the parameter.
#pragma once

#include <cstdint>
#include <string_view>

#include "analysis/flame_graph.h"
#include "query/labels.h"
#include "query/merge.h"
#include "query/tally.h"
#include "server/http/message.h"

namespace ingle {

// From `query`, `type`, `from`, `to`, `at` and `rollups`.
Result<Selection> selection_of(const Request& request, Nanos now);

// From `focus`, `ignore` and their kin.
Result<Filter> filter_of(const Request& request);

// From `fold_recursion` and `fold_frameworks`.
Result<Reshaping> folding_of(const Request& request);

// From those, `max_nodes`, `zoom`, `around`, `invert`, `root` and `find`.
Result<FlameOptions> flame_options_of(const Request& request);

// From `function` or `category`, `self`, `focus` and `ignore`.
Result<Topic> topic_of(const Request& request);

// From `search`, `after` and `limit`.
Result<Paging> paging_of(const Request& request);

// One that may not be empty. The failure ends with `advice`.
Result<std::string_view> required_parameter(const Request& request, std::string_view name, std::string_view advice);

Result<std::optional<Nanos>> time_parameter(const Request& request, std::string_view name, Nanos now);

// A regular expression or a function's name, or nothing if it is absent.
Result<std::optional<Pattern>> pattern_parameter(const Request& request, std::string_view name);

// `true` or `false`, which is the default.
Result<bool> switch_parameter(const Request& request, std::string_view name);

// An integer that is not negative.
Result<uint64_t> count_parameter(const Request& request, std::string_view name, uint64_t fallback);

// The index of its value among `choices`, of which the first is the default.
Result<size_t> choice_parameter(const Request& request, std::string_view name, const std::vector<std::string>& choices);

// A JSON array of strings, or nothing if it is absent.
Result<std::optional<std::vector<std::string>>> list_parameter(const Request& request, std::string_view name);

// `step` in seconds or as a length such as 5m, or 0 if it is absent.
Result<Nanos> step_parameter(const Request& request, TimeRange range, const Limits& limits);

}  // namespace ingle
