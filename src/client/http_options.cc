#include "client/http_options.h"

#include <fmt/core.h>

#include "settings/settings.h"

namespace ingle {
namespace {

// From `key`, or from the file named by `key`_file.
Secret read_secret(const Setting& map, const std::string& key) {
  Secret secret{map[key].text(), map[key + "_file"].readable_path()};
  if (!secret.value.empty() && !secret.file.empty())
    map[key].refuse(fmt::format("give {0} or {0}_file, not both", key));
  return secret;
}

void read_credentials(const Setting& map, HttpOptions& options) {
  const Setting basic = map["basic_auth"];
  options.user = basic["username"].text();
  options.password = read_secret(basic, "password");
  if (basic && options.user.empty()) basic.refuse("it needs a username");

  const Setting authorization = map["authorization"];
  const Secret bearer_token = read_secret(map, "bearer_token");
  options.authorization_type = authorization["type"].text(options.authorization_type);
  options.credentials = authorization ? read_secret(authorization, "credentials") : bearer_token;
  if ((basic ? 1 : 0) + (authorization ? 1 : 0) + (bearer_token.empty() ? 0 : 1) > 1) {
    (basic ? basic : authorization).refuse("give only one of basic_auth, authorization and bearer_token");
  }
}

void read_tls(const Setting& tls, HttpOptions& options) {
  options.ca_file = tls["ca_file"].readable_path();
  options.cert_file = tls["cert_file"].readable_path();
  options.key_file = tls["key_file"].readable_path();
  options.ca = tls["ca"].text();
  options.cert = tls["cert"].text();
  options.key = tls["key"].text();
  options.server_name = tls["server_name"].text();
  options.insecure_skip_verify = tls["insecure_skip_verify"].flag(false);
  if (options.cert_file.empty() != options.key_file.empty()) tls.refuse("cert_file and key_file go together");
  if (options.cert.empty() != options.key.empty()) tls.refuse("cert and key go together");
  if (tls["ca"] && tls["ca_file"]) tls.refuse("give ca or ca_file, not both");
  if (tls["cert"] && tls["cert_file"]) tls.refuse("give cert or cert_file, not both");
}

}  // namespace

HttpOptions read_http_options(const Setting& map) {
  HttpOptions options;
  read_credentials(map, options);
  read_tls(map["tls_config"], options);
  options.proxy_url = map["proxy_url"].text();
  options.follow_redirects = map["follow_redirects"].flag(options.follow_redirects);
  return options;
}

Url read_url(const Setting& setting) {
  const Result<Url> url = Url::parse(setting.text());
  if (!url) setting.refuse(url.error().message);
  return url.value_or(Url());
}

}  // namespace ingle
