// What the commands that ask a server share: the flags that select, and the JSON that comes back.
#pragma once

#include "cli/command.h"
#include "profile/summary.h"
#include "settings/settings.h"
#include "sources/remote.h"

namespace ingle {

struct RangeOptions {
  std::string server;
  std::string from;
  std::string to;
};

void add_range_flags(Flags& flags, RangeOptions& options);

// `query`, `from` and `to`. A `source` that is a bare word names a service. Times with no zone are local here, whatever
// the server's zone, and "now" is the server's.
Result<Remote::Parameters> selection_parameters(const std::string& source, const RangeOptions& options,
                                                const std::vector<std::string>& where = {});

// The value of --at, likewise.
Result<std::string> moment_for_server(const std::string& text);

// A question whose answer is printed as the server's JSON, or as text for people.
struct AskOptions {
  RangeOptions range;
  std::string format = "table";
};

void add_format_flag(Flags& flags, std::string& format);

// What a history, a breakdown or a list of profiles is about.
struct TopicOptions {
  AskOptions ask;
  std::vector<std::string> words;  // [REGEX] SELECTOR
  std::string type;
  std::string category;
  bool self = false;
  std::string focus;
  std::string ignore;
  std::vector<std::string> where;
};

void add_topic_flags(Flags& flags, TopicOptions& options);
Result<Remote::Parameters> topic_parameters(const TopicOptions& options);

// "parseLine", "gc" or nothing, with a comma after it.
std::string topic_title(const TopicOptions& options);

// Prints the answer's warnings, and then the answer itself or what `render` makes of it.
Status print_answer(const std::string& body, const std::string& format,
                    const std::function<std::string(const Setting&)>& render);

// These read parts of an answer. What is missing or null is zero.
double number_in(const Setting& value);
Number exact_number_in(const Setting& value);
Nanos time_in(const Setting& seconds);
TimeRange range_in(const Setting& object);
Summary summary_in(const Setting& answer);
std::string count_text(const Setting& value);  // "1,200", or "-" for null.

}  // namespace ingle
