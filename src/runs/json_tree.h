// The JSON of a request, read strictly and whole.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace ingle::runs {

struct Json {
  enum Kind { kNull, kBoolean, kNumber, kText, kList, kObject };

  Kind kind = kNull;
  std::string_view key;     // If it is a member of an object.
  std::string_view text;    // A string without its escapes, or how any other single value is spelled.
  std::vector<Json> items;  // Of a list, or the members of an object, whose keys are distinct.

  // Compact, with members in their order and numbers as they were spelled.
  std::string serialize() const;
};

struct JsonTree {
  Json root;                      // An object.
  std::shared_ptr<void> storage;  // What its views point into.
};

// Every failure is kBadInput, also past the caps of runs/limits.h, unless memory is short.
Result<JsonTree> parse_json_object(std::string_view text);

}  // namespace ingle::runs
