#include "server/http/multipart.h"

#include <fmt/core.h>

#include "base/text.h"

namespace ingle {
namespace {

constexpr size_t kNotFound = std::string_view::npos;
constexpr size_t kMaxParts = 1000;
constexpr size_t kMaxBoundary = 200;  // RFC 2046 allows 70.

// At each semicolon that is not in quotes.
std::vector<std::string_view> split_header(std::string_view header) {
  std::vector<std::string_view> parts;
  bool is_quoted = false;
  size_t start = 0;
  for (size_t i = 0; i <= header.size(); ++i) {
    if (i < header.size() && header[i] == '"') is_quoted = !is_quoted;
    if (i < header.size() && (is_quoted || header[i] != ';')) continue;
    parts.push_back(header.substr(start, i - start));
    start = i + 1;
  }
  return parts;
}

// The value of `name` in a header such as: form-data; name="profile"; filename="a.pb"
std::string_view header_parameter(std::string_view header, std::string_view name) {
  for (const std::string_view part : split_header(header)) {
    const size_t equals = part.find('=');
    if (equals == kNotFound || to_lower(trim(part.substr(0, equals))) != name) continue;
    const std::string_view value = trim(part.substr(equals + 1));
    return value.size() >= 2 && value.front() == '"' && value.back() == '"' ? value.substr(1, value.size() - 2) : value;
  }
  return {};
}

std::string_view disposition_in(std::string_view headers) {
  for (const std::string_view line : split(headers, '\n')) {
    if (to_lower(line).starts_with("content-disposition:")) return line;
  }
  return {};
}

Failure broken(size_t position, std::string_view cause) {
  return fail(Fault::kBadInput, fmt::format("in the multipart body at byte {}: {}", position, cause));
}

}  // namespace

bool is_multipart(std::string_view content_type) { return to_lower(content_type).starts_with("multipart/form-data"); }

Result<std::vector<FormPart>> list_form_parts(std::string_view content_type, std::string_view body) {
  const std::string_view boundary = header_parameter(content_type, "boundary");
  if (boundary.empty() || boundary.size() > kMaxBoundary) {
    return fail(Fault::kUsage, "the multipart Content-Type has no usable boundary");
  }
  const std::string delimiter = fmt::format("\r\n--{}", boundary);
  const std::string_view opening = std::string_view(delimiter).substr(2);
  size_t at = body.find(opening);
  if (at == kNotFound) return broken(0, "the boundary never appears");

  std::vector<FormPart> parts;
  for (at += opening.size(); !body.substr(at).starts_with("--");) {
    const size_t headers_end = body.find("\r\n\r\n", at);
    const size_t end = headers_end == kNotFound ? kNotFound : body.find(delimiter, headers_end + 2);
    if (end == kNotFound) return broken(at, "a part is cut off");
    const size_t content = std::min(headers_end + 4, end);
    if (parts.size() == kMaxParts) return fail(Fault::kTooLarge, fmt::format("a form may have {} parts", kMaxParts));
    const std::string_view disposition = disposition_in(body.substr(at, headers_end - at));
    parts.push_back({header_parameter(disposition, "name"), header_parameter(disposition, "filename"),
                     body.substr(content, end - content)});
    at = end + delimiter.size();
  }
  return parts;
}

Result<FormParts> parse_multipart(std::string_view content_type, std::string_view body) {
  INGLE_ASSIGN(const std::vector<FormPart> list, list_form_parts(content_type, body));
  FormParts parts;
  for (const FormPart& part : list) {
    if (parts.emplace(part.name, part.content).second) continue;
    return broken(part.content.data() - body.data(), "there is a second part named " + in_quotes(part.name));
  }
  return parts;
}

}  // namespace ingle
