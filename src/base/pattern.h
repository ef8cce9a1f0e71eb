#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/result.h"

namespace re2 {
class RE2;
}

namespace ingle {

// A regular expression in Go's syntax. Matching takes linear time, whatever the user wrote. Copies share their state,
// and any thread may use one.
class Pattern {
 public:
  // A failure says what is wrong with the text.
  static Result<Pattern> compile(std::string_view text);

  // Takes a function's name as people paste it: if `text` is no regular expression, it stands for itself. Where it is
  // one, a name that equals it matches too, so that main.(*T).Run and operator+ need no backslashes.
  static Result<Pattern> of_function(std::string_view text);

  const std::string& text() const { return text_; }

  // Anywhere in `subject`.
  bool matches(std::string_view subject) const;
  bool matches_whole(std::string_view subject) const;

 private:
  Pattern() = default;

  std::string text_;
  std::shared_ptr<const re2::RE2> compiled_;
  bool also_literal_ = false;
};

}  // namespace ingle
