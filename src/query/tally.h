// Adds up the samples of a subject, by the value of a label and by time, without building their stacks.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "analysis/subject.h"
#include "profile/filter.h"
#include "query/query.h"

namespace ingle {

// Which samples count. Of the filter only `focus` and `ignore` apply.
struct Topic {
  Subject subject;
  Filter filter;

  bool is_everything() const { return !subject.functions && !filter.focus && !filter.ignore; }
};

// Weighted sums, as Query::weight() has them.
struct Tally {
  Sum matched;   // Of the topic.
  Sum selected;  // Of all that the selector lets through.
};

inline double ratio(const Sum& part, const Sum& whole) {
  return whole.rounded() == 0 ? 0 : part.rounded() / whole.rounded();
}

// Measures one vector after another against a topic.
class TallyKeeper {
 public:
  TallyKeeper(Query& query, const Topic& topic) : query_(query), topic_(topic) {}

  // Calls `visit` for each label set that the selector lets through. Returns the sum of the whole vector.
  Result<Sum> measure(const Found& found, const ProfileType& type,
                      const std::function<void(std::string_view labels, const Tally&)>& visit);

 private:
  const std::vector<uint8_t>& nodes_in(const Found& found);

  Query& query_;
  const Topic& topic_;
  TreeId tree_{};
  std::vector<uint8_t> nodes_;
};

struct TallyOptions {
  Topic topic;
  std::string group_by;
  Nanos step = 0;  // 0 keeps no times apart.
  // These two bound the values of a sample label: the first ones in order are kept, of those that are wanted.
  size_t most_values = 100'000;
  std::function<bool(std::string_view)> wants_value;
};

// The processes that have one value of the label, or that lack it.
struct ProcessTallies {
  std::map<Nanos, Sum> whole;  // By the start of each step: all their samples, whatever the selector says of them.
  // By value. Only those that lack the label can have several, which their samples give.
  std::map<std::string, std::map<Nanos, Tally>, std::less<>> values;
};

struct Tallies {
  std::map<std::string, ProcessTallies, std::less<>> groups;
  Sum matched;  // Over all of them. Unlike the rest it is never split between steps, so it is exact.
  bool has_all_values = true;
};

// With steps of whole hours a profile counts in the step of its start. With others it is spread over its time.
Result<Tallies> tally(Query& query, const ProfileType& type, const TallyOptions& options);

// Query::summary() for the samples of the topic that the selector lets through, whose weighted sum is `matched`.
Result<Summary> summary_of(Query& query, const ProfileType& type, const Sum& matched);

// Query::summary() for the samples that the selector lets through.
Result<Summary> selected_summary(Query& query, const ProfileType& type);

// The total of each of the selection's types.
Result<std::vector<TypeTotal>> type_totals(Query& query);

}  // namespace ingle
