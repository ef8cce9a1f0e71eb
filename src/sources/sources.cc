#include "sources/sources.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "collect/http_client.h"
#include "formats/formats.h"
#include "profile/profile_builder.h"

namespace ingle {
namespace {

// Go's CPU profile takes 30 seconds unless ?seconds= says otherwise. The rest is for the answer.
Nanos timeout_for(const Url& url) {
  int64_t seconds = 30;
  for (const std::string_view parameter : split(url.query, '&')) {
    if (parameter.starts_with("seconds=")) seconds = parse_integer(parameter.substr(8)).value_or(seconds);
  }
  return (std::clamp<int64_t>(seconds, 0, kDay / kSecond) + 30) * kSecond;
}

Result<Profile> load_source(const std::string& source, const Limits& limits) {
  INGLE_ASSIGN(const std::string bytes, fetch_source(source, limits));
  return in_context(source_name(source), read_profile(bytes, limits));
}

}  // namespace

Result<std::vector<std::string>> expand_folders(const std::vector<std::string>& sources) {
  std::vector<std::string> expanded;
  for (const std::string& source : sources) {
    if (source == "-" || !is_folder(source)) {
      expanded.push_back(source);
      continue;
    }
    INGLE_ASSIGN(const std::vector<std::string> files, list_files(source));
    if (files.empty()) return fail(Fault::kBadInput, fmt::format("the folder {} has no files", source));
    expanded.insert(expanded.end(), files.begin(), files.end());
  }
  return expanded;
}

std::string source_name(const std::string& source) {
  if (source == "-") return "standard input";
  if (!is_url(source)) return source;
  const auto url = Url::parse(source);
  return url ? url->text() : "the address";
}

Result<std::string> fetch_source(const std::string& source, const Limits& limits) {
  if (!is_url(source)) {
    Result<std::string> bytes = read_file(source, limits.max_profile_bytes);
    if (!bytes && bytes.error().fault == Fault::kTooLarge) {
      return over_limit(source_name(source), limits.max_profile_bytes, "max_profile_bytes");
    }
    return bytes;
  }
  INGLE_ASSIGN(const Url url, Url::parse(source));
  return in_context(url.text(), http_get({url, {}, timeout_for(url), limits.max_body_bytes}));
}

Result<Profile> load_sources(const std::vector<std::string>& sources, const Limits& limits) {
  INGLE_ASSIGN(const std::vector<std::string> expanded, expand_folders(sources));
  if (expanded.size() == 1) return load_source(expanded[0], limits);
  ProfileBuilder sum;
  for (const std::string& source : expanded) {
    INGLE_ASSIGN(const Profile profile, load_source(source, limits));
    INGLE_TRY(in_context(source_name(source), sum.add(profile)));
  }
  return std::move(sum).finish();
}

}  // namespace ingle
