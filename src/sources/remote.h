// An Ingle server, as the commands reach it.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/http_client.h"

namespace ingle {

class Remote {
 public:
  using Parameters = std::vector<std::pair<std::string, std::string>>;  // Those with no value are left out.

  // An empty `url` means INGLE_SERVER. INGLE_TOKEN, INGLE_TENANT and INGLE_CA_FILE go with it.
  static Result<Remote> at(std::string_view url);

  // The body of a good answer. The server's refusal of a parameter is a kUsage failure, in its own words.
  Result<std::string> get(std::string_view path, const Parameters& parameters) const;
  Result<std::string> post(std::string_view path, const Parameters& parameters, std::string_view body = {}) const;
  Result<std::string> remove(std::string_view path, const Parameters& parameters) const;

  std::string address() const { return url_.text(); }

 private:
  Remote(Url url, HttpOptions access) : url_(std::move(url)), access_(std::move(access)) {}
  HttpRequest request_for(std::string_view path, const Parameters& parameters) const;
  Result<std::string> send(const HttpRequest& request) const;

  Url url_;
  HttpOptions access_;
};

}  // namespace ingle
