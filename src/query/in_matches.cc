#include "query/in_matches.h"

#include "base/text.h"
#include "profile/label_matcher.h"

namespace ingle {

std::vector<const Shape*> shapes_in_use(const Matches& matches) {
  std::vector<const Shape*> used(matches.shapes.size());
  for (const Slice& slice : matches.slices) used[slice.shape] = matches.shapes[slice.shape];
  std::erase(used, nullptr);
  return used;
}

Selector matchers_on_samples(const Selector& selector, const Matches& matches) {
  uint64_t bits = 0;
  for (const MatchedProcess& process : matches.processes) bits |= process.sample_matchers;
  Selector on_samples;
  for (size_t i = 0; i < selector.matchers.size(); ++i) {
    if ((bits >> i & 1) != 0) on_samples.matchers.push_back(selector.matchers[i]);
  }
  return on_samples;
}

std::string sample_value(const LabelSet& labels, std::string_view name) {
  std::vector<std::string> texts;
  for (const SampleLabel& label : labels) {
    if (label.key == name) texts.push_back(label_text(label));
  }
  return join(texts, ", ");
}

}  // namespace ingle
