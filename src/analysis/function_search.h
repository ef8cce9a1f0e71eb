// Finds functions by what people type or paste.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/pattern.h"
#include "base/result.h"
#include "symbols/place.h"

namespace ingle {

class FunctionSearch {
 public:
  // With `exact`, the text is one whole name, as `top` gives it.
  explicit FunctionSearch(std::string_view text, bool exact = false);

  // Whether the text matches `name` as a regular expression, is part of it, or is another spelling of it: short,
  // mangled, or with a file and line.
  bool matches(std::string_view name) const;

  // Whether a function that matches may be in that file. An exact name such as "f (a.py:1)" says which.
  bool allows(const Place& place) const;

  // Why the text is no regular expression, or null if it is one.
  const Error* syntax_error() const { return exact_ || pattern_ ? nullptr : &pattern_.error(); }

  // Up to five of `names` that may have been meant. Of equally near ones the earlier are taken.
  std::vector<std::string> near_names(const std::vector<std::string>& names) const;

 private:
  std::string text_;
  bool exact_;
  Place place_;  // What the text names, if it is a mangled symbol or a whole frame.
  Result<Pattern> pattern_;
};

}  // namespace ingle
