#include "client/url.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <memory>

#include "base/percent.h"
#include "base/text.h"

namespace ingle {
namespace {

std::string part(CURLU* url, CURLUPart which, unsigned flags = 0) {
  char* text = nullptr;
  if (curl_url_get(url, which, &text, flags) != CURLUE_OK) return "";
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text;
}

Failure bad_address(std::string_view text, std::string_view cause) {
  const std::string_view without_password = text.substr(text.rfind('@') + 1);
  return fail(Fault::kUsage, fmt::format("{} is not a usable address: {}", in_quotes(without_password), cause));
}

}  // namespace

Result<Url> Url::parse(std::string_view text) {
  const std::string whole = fmt::format("{}{}", text.find("://") == std::string_view::npos ? "http://" : "", text);
  if (!is_url(whole)) return bad_address(text, "only http and https are supported");
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle(curl_url(), curl_url_cleanup);
  const CURLUcode code = curl_url_set(handle.get(), CURLUPART_URL, whole.c_str(), 0);
  if (code != CURLUE_OK) return bad_address(text, to_lower(curl_url_strerror(code)));
  CURLU* url = handle.get();
  return Url{part(url, CURLUPART_SCHEME),
             part(url, CURLUPART_USER, CURLU_URLDECODE),
             part(url, CURLUPART_PASSWORD, CURLU_URLDECODE),
             part(url, CURLUPART_HOST),
             part(url, CURLUPART_PORT),
             part(url, CURLUPART_PATH),
             part(url, CURLUPART_QUERY)};
}

std::string Url::authority() const { return port.empty() ? host : fmt::format("{}:{}", host, port); }

std::string Url::text() const {
  return fmt::format("{}://{}{}{}{}", scheme, authority(), path, query.empty() ? "" : "?", query);
}

void Url::add_parameter(std::string_view name, std::string_view value) {
  query += fmt::format("{}{}={}", query.empty() ? "" : "&", percent_encode(name), percent_encode(value));
}

bool is_url(std::string_view text) {
  const std::string start = to_lower(text.substr(0, 8));
  return start.starts_with("http://") || start.starts_with("https://");
}

std::string host_and_port(std::string_view host, std::string_view port) {
  const bool is_ipv6 = host.find(':') != std::string_view::npos;
  return Url{.host = is_ipv6 ? fmt::format("[{}]", host) : std::string(host), .port = std::string(port)}.authority();
}

}  // namespace ingle
