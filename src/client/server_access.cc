#include "client/server_access.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"
#include "profile/tenant.h"

namespace ingle {

Result<HttpOptions> access_from_environment() {
  HttpOptions access;
  access.credentials.value = environment_variable("INGLE_TOKEN");
  access.tenant = trim(environment_variable("INGLE_TENANT"));
  if (!access.tenant.empty()) INGLE_TRY(in_context("INGLE_TENANT", check_tenant(access.tenant)));
  access.ca_file = environment_variable("INGLE_CA_FILE");
  if (access.ca_file.empty()) return access;
  const Result<std::string> authorities = read_file(access.ca_file, 16 * kMiB);
  if (!authorities) return fail(Fault::kUsage, "INGLE_CA_FILE: " + authorities.error().message);
  if (authorities->find("CERTIFICATE-----") == std::string::npos)
    return fail(Fault::kUsage, "INGLE_CA_FILE: " + printable(access.ca_file) + " holds no certificate in PEM");
  return access;
}

// libcurl's words, which are OpenSSL's after the colon.
Error with_advice_on_trust(Error error) {
  if (to_lower(error.message).find("certificate problem") != std::string::npos)
    error.message += "; INGLE_CA_FILE names the certificate of a private authority";
  return error;
}

}  // namespace ingle
