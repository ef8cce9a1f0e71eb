#include "base/pattern.h"

#include <re2/re2.h>

#include "base/text.h"

namespace ingle {

Result<Pattern> Pattern::compile(std::string_view text) {
  RE2::Options options(RE2::Quiet);
  options.set_dot_nl(true);
  Pattern pattern;
  pattern.text_ = text;
  pattern.compiled_ = std::make_shared<RE2>(text, options);
  if (!pattern.compiled_->ok()) {
    return fail(Fault::kUsage, "bad regular expression: " + printable(pattern.compiled_->error().substr(0, 200)));
  }
  return pattern;
}

Result<Pattern> Pattern::of_function(std::string_view text) {
  Result<Pattern> pattern = compile(text);
  const bool looks_like_a_name = text.find("(*") != std::string_view::npos || text.find("++") != std::string_view::npos;
  if (!pattern && looks_like_a_name) pattern = compile(RE2::QuoteMeta(text));
  if (pattern) {
    pattern->text_ = text;
    pattern->also_literal_ = true;
  }
  return pattern;
}

bool Pattern::matches(std::string_view subject) const {
  return (also_literal_ && subject == text_) || RE2::PartialMatch(subject, *compiled_);
}

bool Pattern::matches_whole(std::string_view subject) const {
  return (also_literal_ && subject == text_) || RE2::FullMatch(subject, *compiled_);
}

}  // namespace ingle
