// Finds the JSON in a file that may have other text around it, and makes it fit for a strict parser.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace ingle {

// The keys that a JSON value has within the start of a file.
struct JsonKeys {
  std::vector<std::string_view> outer;  // Of the outermost object.
  std::vector<std::string_view> all;    // At any depth, with repeats.

  bool has_outer(std::string_view key) const;
  bool has(std::string_view key) const;
};

using JsonTest = bool (*)(const JsonKeys& keys);

// Where the first object or array starts that opens a line in the first 64 KiB, and whose keys pass the test.
std::optional<size_t> find_json(std::string_view file, JsonTest is_wanted);

struct JsonText {
  std::string text;  // One value in UTF-8, with as many closing brackets as opening ones.
  size_t depth = 0;  // Of its deepest part.
  uint64_t first_line = 1;
  std::vector<std::string> warnings;  // Of the text around it, and of characters that were replaced.

  // "line 3, column 14" of the file.
  std::string place(size_t offset) const;
};

// The value that opens at `start`. Room for `padding` more bytes is reserved after the text.
Result<JsonText> extract_json(std::string_view file, size_t start, size_t padding);

}  // namespace ingle
