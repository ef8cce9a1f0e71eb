#include "store/s3/signing.h"

#include <fmt/core.h>
#include <gnutls/crypto.h>

#include <algorithm>

#include "base/base64.h"

namespace ingle::s3 {
namespace {

constexpr size_t kSha256Bytes = 32;

std::string hex(std::string_view bytes) {
  std::string digits;
  for (const char byte : bytes) digits += fmt::format("{:02x}", static_cast<uint8_t>(byte));
  return digits;
}

std::string sha256_in_hex(std::string_view bytes) {
  std::string digest(kSha256Bytes, '\0');
  gnutls_hash_fast(GNUTLS_DIG_SHA256, bytes.empty() ? "" : bytes.data(), bytes.size(), digest.data());
  return hex(digest);
}

std::string hmac(std::string_view key, std::string_view text) {
  std::string digest(kSha256Bytes, '\0');
  gnutls_hmac_fast(GNUTLS_MAC_SHA256, key.data(), key.size(), text.data(), text.size(), digest.data());
  return digest;
}

// The one spelling that a signature allows.
std::string encoded(std::string_view text, bool keep_slashes) {
  std::string out;
  for (const char c : text) {
    const bool is_kept =
        is_letter(c) || is_digit(c) || c == '-' || c == '.' || c == '_' || c == '~' || (c == '/' && keep_slashes);
    out += is_kept ? std::string(1, c) : fmt::format("%{:02X}", static_cast<uint8_t>(c));
  }
  return out;
}

std::string host_of(const Settings& settings, std::string_view region) {
  const std::string server = !settings.host.empty()
                                 ? settings.host
                                 : fmt::format("s3.{}.amazonaws.com{}", region, region.starts_with("cn-") ? ".cn" : "");
  return settings.virtual_hosted ? settings.bucket + '.' + server : server;
}

std::string path_of(const Request& request, const Settings& settings) {
  std::string path = settings.base_path;
  if (!settings.virtual_hosted) path += '/' + settings.bucket;
  if (request.key) path += '/' + settings.prefix + *request.key;
  return path.empty() ? "/" : encoded(path, true);
}

std::string query_of(const Request& request) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : request.query) pairs.push_back(name + '=' + encoded(value, false));
  return join(pairs, "&");
}

// 20130524T000000Z
std::string stamp_of(Nanos time) {
  std::string stamp = format_time(time);
  std::erase_if(stamp, [](char c) { return c == '-' || c == ':'; });
  return stamp;
}

}  // namespace

SignedRequest sign(const Request& request, const Settings& settings, std::string_view region, Nanos now) {
  const Credentials& credentials = settings.credentials;
  const std::string path = path_of(request, settings);
  const std::string query = query_of(request);
  const std::string stamp = stamp_of(now);
  const std::string body_hash = sha256_in_hex(request.body);

  SignedRequest out{request.method, host_of(settings, region), "", request.headers, request.body};
  out.url = fmt::format("{}://{}{}{}{}", settings.scheme, out.host, path, query.empty() ? "" : "?", query);
  out.headers["host"] = out.host;
  out.headers["x-amz-content-sha256"] = body_hash;
  out.headers["x-amz-date"] = stamp;
  if (!credentials.session_token.empty()) out.headers["x-amz-security-token"] = credentials.session_token;

  std::string lines;
  std::vector<std::string> names;
  for (const auto& [name, value] : out.headers) {
    lines += fmt::format("{}:{}\n", name, value);
    names.push_back(name);
  }
  const std::string signed_names = join(names, ";");
  const std::string canonical =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}", request.method, path, query, lines, signed_names, body_hash);

  const std::string scope = fmt::format("{}/{}/s3/aws4_request", stamp.substr(0, 8), region);
  std::string key = "AWS4" + credentials.secret;
  for (const std::string_view part : split(scope, '/')) key = hmac(key, part);
  const std::string text = fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", stamp, scope, sha256_in_hex(canonical));
  out.headers["authorization"] = fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}",
                                             credentials.key_id, scope, signed_names, hex(hmac(key, text)));
  return out;
}

std::optional<std::string> md5_in_base64(std::string_view bytes) {
  std::string digest(16, '\0');
  if (gnutls_hash_fast(GNUTLS_DIG_MD5, bytes.empty() ? "" : bytes.data(), bytes.size(), digest.data()) != 0) return {};
  return to_base64(digest);
}

}  // namespace ingle::s3
