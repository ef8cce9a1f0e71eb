#include "profile/label_matcher.h"

#include "base/text.h"

namespace ingle {

std::string label_text(const SampleLabel& label) {
  if (!label.text.empty()) return label.text;
  return std::to_string(label.number) + (label.unit.empty() ? "" : " " + label.unit);
}

Result<LabelMatcher> LabelMatcher::parse(std::string_view text) {
  const size_t sign = std::min(text.find('='), std::min(text.find("!="), text.find("!~")));
  if (sign == 0 || sign == std::string_view::npos) {
    return fail(Fault::kUsage, in_quotes(text) + " is not LABEL=VALUE, or the same with !=, =~ or !~");
  }
  const bool is_pattern = text.substr(sign + 1).starts_with('~');
  LabelMatcher matcher{.name = std::string(trim(text.substr(0, sign))), .negated = text[sign] == '!'};
  matcher.value = text.substr(sign + (is_pattern || matcher.negated ? 2 : 1));
  if (is_pattern) {
    INGLE_ASSIGN(matcher.pattern, Pattern::compile(matcher.value));
  }
  return matcher;
}

bool LabelMatcher::matches(const LabelSet& labels) const {
  bool present = false;
  for (const SampleLabel& label : labels) {
    if (label.key != name) continue;
    present = true;
    if (label.text.empty() ? fits(label_text(label)) || fits(std::to_string(label.number)) : fits(label.text)) {
      return !negated;
    }
  }
  return present ? negated : matches(std::string_view());
}

}  // namespace ingle
