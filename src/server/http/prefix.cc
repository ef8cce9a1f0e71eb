#include "server/http/prefix.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "server/http/target.h"

namespace ingle {
namespace {

bool is_plain_segment(std::string_view segment) {
  const auto fits = [](char c) { return is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.' || c == '~'; };
  return segment != "." && segment != ".." && std::all_of(segment.begin(), segment.end(), fits);
}

bool has_route(const Routes& routes, std::string_view path) {
  return std::any_of(routes.begin(), routes.end(),
                     [&](const Route& route) { return match_path(route.path, path).has_value(); });
}

}  // namespace

Result<std::string> parse_prefix(std::string_view text) {
  std::string prefix;
  for (const std::string_view segment : split(trim(text), '/')) {
    if (!is_plain_segment(segment)) {
      return fail(
          Fault::kUsage,
          fmt::format("{} is no path prefix; give one such as /ingle, of letters, digits and -_.~", in_quotes(text)));
    }
    if (!segment.empty()) prefix.append("/").append(segment);
  }
  return prefix;
}

void strip_prefix(std::string_view prefix, const Routes& routes, Request& request) {
  if (prefix.empty()) {
    request.prefix = parse_prefix(request.header("x-forwarded-prefix")).value_or("");
    return;
  }
  request.prefix = prefix;
  if (!request.path.starts_with(prefix)) return;
  const std::string rest = request.path.substr(prefix.size());
  if (!rest.empty() && rest.front() != '/') return;
  // Under a prefix such as /api, a path that was stripped already may still start with it.
  if (has_route(routes, rest) || !has_route(routes, request.path)) request.path = rest;
}

void add_prefix_to_location(const Request& request, Response& response) {
  for (auto& [name, value] : response.headers) {
    if (name == "Location" && value.starts_with('/')) value.insert(0, request.prefix);
  }
}

}  // namespace ingle
