// Addresses a request, and signs it by AWS's Signature Version 4. libcurl could sign too, but only by this machine's
// clock, and which headers it signs and how it spells the path and query depend on its release.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"
#include "store/s3/s3_settings.h"

namespace ingle::s3 {

using Fields = std::map<std::string, std::string, std::less<>>;

struct Request {
  std::string_view method = "GET";
  std::optional<std::string> key;  // Under the prefix. Nothing for the bucket itself.
  Fields query;
  Fields headers;  // Names are in lower case.
  std::string_view body;
};

struct SignedRequest {
  std::string_view method;
  std::string host;
  std::string url;
  Fields headers;
  std::string_view body;
};

SignedRequest sign(const Request& request, const Settings& settings, std::string_view region, Nanos now);

// For Content-MD5. Nothing where the system forbids MD5.
std::optional<std::string> md5_in_base64(std::string_view bytes);

}  // namespace ingle::s3
