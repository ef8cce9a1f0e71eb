#pragma once

#include <string>

#include "client/url.h"

namespace ingle {

class Setting;

// Given in place, or in a file that is read for each request, so that it can be rotated.
struct Secret {
  std::string value;
  std::string file;

  bool empty() const { return value.empty() && file.empty(); }
  bool operator==(const Secret&) const = default;
};

// How to reach a server and prove who we are.
struct HttpOptions {
  std::string user;  // Basic authentication.
  Secret password;
  std::string authorization_type = "Bearer";
  Secret credentials;

  std::string ca_file;
  std::string cert_file;
  std::string key_file;
  std::string ca;  // These three are PEM text, in place of the files.
  std::string cert;
  std::string key;
  std::string server_name;  // The name that the certificate must have, if it is not the address's.
  bool insecure_skip_verify = false;

  std::string proxy_url;  // The environment's proxy is never used.
  bool follow_redirects = true;

  std::string tenant;  // For an Ingle server.

  bool operator==(const HttpOptions&) const = default;
};

// Reads Prometheus's keys for these (basic_auth, authorization, tls_config...) from a map.
HttpOptions read_http_options(const Setting& map);

Url read_url(const Setting& setting);

}  // namespace ingle
