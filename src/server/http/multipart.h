#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace ingle {

// The parts of a multipart/form-data body, by name. They lie in the body.
using FormParts = std::map<std::string, std::string_view, std::less<>>;

struct FormPart {
  std::string_view name;
  std::string_view filename;  // May be empty.
  std::string_view content;
};

bool is_multipart(std::string_view content_type);

// In their order. Names may repeat.
Result<std::vector<FormPart>> list_form_parts(std::string_view content_type, std::string_view body);

Result<FormParts> parse_multipart(std::string_view content_type, std::string_view body);

}  // namespace ingle
