#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace ingle {

// An http or https address in its parts.
struct Url {
  std::string scheme;
  std::string user;  // These two are decoded.
  std::string password;
  std::string host;  // An IPv6 address keeps its brackets.
  std::string port;  // Empty unless it was given.
  std::string path;  // These two stay encoded.
  std::string query;

  // The scheme may be left out, and is then http.
  static Result<Url> parse(std::string_view text);

  // "host" or "host:port".
  std::string authority() const;
  // Without the user and password, so that it can be shown.
  std::string text() const;

  void add_parameter(std::string_view name, std::string_view value);

  bool operator==(const Url&) const = default;
};

bool is_url(std::string_view text);

// Puts brackets around an IPv6 address. The port may be empty.
std::string host_and_port(std::string_view host, std::string_view port);

}  // namespace ingle
