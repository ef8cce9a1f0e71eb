#include "store/s3/s3_settings.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/files.h"

namespace ingle::s3 {
namespace {

constexpr size_t kLongestPrefix = 800;  // A whole key may have 1,024 bytes.

bool is_made_of(std::string_view text, std::string_view signs) {
  return std::all_of(text.begin(), text.end(),
                     [&](char c) { return is_letter(c) || is_digit(c) || signs.find(c) != std::string_view::npos; });
}

std::string_view without_end_slashes(std::string_view path) { return path.substr(0, path.find_last_not_of('/') + 1); }

struct Variable {
  const char* name;
  std::string_view value;
};

// The first that is set. One that was filled from a file often ends in a line feed.
Variable first_of(const Environment& variable, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const std::string_view value = trim(variable(name)); !value.empty()) return {name, value};
  }
  return {*names.begin(), ""};
}

Status read_url(std::string_view url, Settings& settings) {
  constexpr std::string_view kScheme = "s3://";
  if (to_lower(url.substr(0, kScheme.size())) != kScheme) {
    return fail(Fault::kUsage,
                "the bucket must be given as s3://BUCKET/PREFIX; the address of its server goes in AWS_ENDPOINT_URL");
  }
  url.remove_prefix(kScheme.size());
  const std::string_view bucket = url.substr(0, url.find('/'));
  if (bucket.find_first_of("@:") != std::string_view::npos) {
    return fail(Fault::kUsage,
                "s3:// is followed by the name of a bucket alone; keys go in AWS_ACCESS_KEY_ID and "
                "AWS_SECRET_ACCESS_KEY, and the server's address in AWS_ENDPOINT_URL");
  }
  if (bucket.size() < 3 || bucket.size() > 255 || !is_made_of(bucket, ".-_"))
    return fail(Fault::kUsage, fmt::format("{} is not the name of a bucket", in_quotes(bucket)));
  settings.bucket = bucket;

  const std::string_view prefix = without_end_slashes(url.substr(std::min(url.size(), bucket.size() + 1)));
  if (prefix.empty()) return {};
  if (prefix.size() > kLongestPrefix)
    return fail(Fault::kUsage, fmt::format("the prefix in the bucket is longer than {} bytes", kLongestPrefix));
  if (!is_plain_key(prefix)) {
    return fail(Fault::kUsage, fmt::format("the prefix {} has a control character, or a part that is empty, . or ..",
                                           in_quotes(prefix)));
  }
  settings.prefix = std::string(prefix) + '/';
  return {};
}

Status read_endpoint(Variable endpoint, Settings& settings) {
  if (endpoint.value.empty()) return {};
  const Failure wrong = fail(
      Fault::kUsage, fmt::format("{} must be an address such as https://s3.example.com:9000, with no user or password",
                                 endpoint.name));
  const size_t colon = endpoint.value.find("://");
  if (colon == std::string_view::npos) return wrong;
  settings.scheme = to_lower(endpoint.value.substr(0, colon));
  const std::string_view rest = endpoint.value.substr(colon + 3);
  settings.host = to_lower(rest.substr(0, rest.find('/')));
  settings.base_path = without_end_slashes(rest.substr(settings.host.size()));
  // A proxy may drop the usual port from the Host header, which is signed.
  const std::string_view usual_port = settings.scheme == "https" ? ":443" : ":80";
  if (settings.host.ends_with(usual_port)) settings.host.resize(settings.host.size() - usual_port.size());
  const bool is_right = (settings.scheme == "http" || settings.scheme == "https") && !settings.host.empty() &&
                        is_made_of(settings.host, ".-_:[]") && is_made_of(settings.base_path, "/.-_~");
  return is_right ? Status() : wrong;
}

Status read_addressing(Variable style, Settings& settings) {
  if (!style.value.empty() && style.value != "path" && style.value != "virtual")
    return fail(Fault::kUsage, fmt::format("{} is path or virtual, and not {}", style.name, in_quotes(style.value)));
  // AWS's certificates do not cover a bucket with a dot in its name.
  const bool fits_in_host = is_made_of(settings.bucket, "-") && to_lower(settings.bucket) == settings.bucket;
  settings.virtual_hosted = style.value.empty() ? settings.host.empty() && fits_in_host : style.value == "virtual";
  return {};
}

Result<std::string> read_secret(Variable secret, bool is_needed) {
  if (is_needed && secret.value.empty())
    return fail(Fault::kUsage, fmt::format("{} is not set, and the bucket's keys come from nowhere else", secret.name));
  if (printable(secret.value) != secret.value)
    return fail(Fault::kUsage, fmt::format("{} holds a line break or a control character", secret.name));
  return std::string(secret.value);
}

}  // namespace

std::string Settings::place_of(std::string_view key) const { return fmt::format("s3://{}/{}{}", bucket, prefix, key); }

bool is_region(std::string_view name) { return !name.empty() && name.size() < 64 && is_made_of(name, "-_"); }

bool is_plain_key(std::string_view key) {
  const std::vector<std::string_view> parts = split(key, '/');
  return printable(key) == key && std::none_of(parts.begin(), parts.end(), [](std::string_view part) {
           return part.empty() || part == "." || part == "..";
         });
}

Result<Settings> settings_from_environment(std::string_view url, const Environment& variable) {
  Settings settings;
  INGLE_TRY(read_url(trim(url), settings));
  INGLE_TRY(read_endpoint(first_of(variable, {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}), settings));
  INGLE_TRY(read_addressing(first_of(variable, {"INGLE_S3_ADDRESSING"}), settings));

  const Variable region = first_of(variable, {"AWS_REGION", "AWS_DEFAULT_REGION"});
  if (!region.value.empty()) settings.region = region.value;
  if (!is_region(settings.region))
    return fail(Fault::kUsage, fmt::format("{} is {}, which is no region", region.name, in_quotes(region.value)));

  settings.ca_bundle = first_of(variable, {"AWS_CA_BUNDLE"}).value;
  if (!settings.ca_bundle.empty() && !path_exists(settings.ca_bundle))
    return fail(Fault::kUsage,
                fmt::format("AWS_CA_BUNDLE names {}, which does not exist", in_quotes(settings.ca_bundle)));

  Credentials& credentials = settings.credentials;
  INGLE_ASSIGN(credentials.key_id, read_secret(first_of(variable, {"AWS_ACCESS_KEY_ID"}), true));
  INGLE_ASSIGN(credentials.secret, read_secret(first_of(variable, {"AWS_SECRET_ACCESS_KEY"}), true));
  INGLE_ASSIGN(credentials.session_token, read_secret(first_of(variable, {"AWS_SESSION_TOKEN"}), false));
  return settings;
}

}  // namespace ingle::s3
