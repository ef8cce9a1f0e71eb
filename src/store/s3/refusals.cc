#include "store/s3/refusals.h"

#include <fmt/core.h>

#include "store/s3/xml.h"

namespace ingle::s3 {
namespace {

constexpr int kTries = 4;
constexpr int kTriesWhenThrottled = 8;
constexpr size_t kLongestQuote = 300;

// Servers repeat parts of the request in their errors.
std::string quoted(std::string text, const Credentials& credentials) {
  for (const std::string* secret : {&credentials.session_token, &credentials.secret}) {
    if (secret->empty()) continue;
    constexpr std::string_view kMark = "***";
    for (size_t at = text.find(*secret); at != std::string::npos; at = text.find(*secret, at + kMark.size()))
      text.replace(at, secret->size(), kMark);
  }
  if (text.ends_with('.')) text.pop_back();
  return printable(text.substr(0, kLongestQuote));
}

// Empty unless it is a mistake in the settings that can be named.
std::string known_cause(const Answer& answer, std::string_view code, const Settings& settings) {
  if (code == "NoSuchBucket") return fmt::format("has no bucket {}; create it first", in_quotes(settings.bucket));
  if (code == "InvalidAccessKeyId") return "does not know the key in AWS_ACCESS_KEY_ID";
  if (code == "SignatureDoesNotMatch") return "does not accept the signature; check AWS_SECRET_ACCESS_KEY";
  if (code == "InvalidToken") return "does not accept AWS_SESSION_TOKEN";
  if (code == "ExpiredToken" || code == "TokenRefreshRequired")
    return "says that AWS_SESSION_TOKEN has expired; restart with new credentials";
  if (code == "RequestTimeTooSkewed") return "refuses requests, since its clock and this machine's differ too much";
  if (answer.status / 100 == 3 || code == "IllegalLocationConstraintException") {
    return fmt::format("says that the bucket {} is at another address; check AWS_REGION and AWS_ENDPOINT_URL",
                       in_quotes(settings.bucket));
  }
  return "";
}

std::string cause_of(const Answer& answer, const std::string& code, std::string_view action, const Settings& settings) {
  if (std::string known = known_cause(answer, code, settings); !known.empty()) return known;
  if (code.empty() && !answer.is_whole) return "gave an answer that was cut off or too long";
  if (code.empty() && answer.status >= 500) return fmt::format("answers with HTTP status {}", answer.status);
  if (code.empty())
    return fmt::format("does not answer as S3 does (HTTP status {}); check AWS_ENDPOINT_URL", answer.status);
  const std::string message = xml_text(answer.body, "Message");
  return fmt::format("{} {} in {} ({})", code == "AccessDenied" ? "does not allow this key to" : "failed to", action,
                     settings.place_of(), quoted(message.empty() ? code : code + ": " + message, settings.credentials));
}

}  // namespace

Refusal refusal_of(const Result<Answer>& answer, std::string_view action, std::string_view host,
                   const Settings& settings) {
  if (!answer) return {fmt::format("cannot reach S3 at {}: {}", host, answer.error().message), kTries, true};
  const int status = answer->status;
  const std::string code = is_xml_of(answer->body, "Error") ? xml_text(answer->body, "Code") : "";
  Refusal refusal{fmt::format("S3 at {} {}", host, cause_of(*answer, code, action, settings))};

  // These come with a status of 400 or 409, but from a fault on the way.
  const bool may_pass = code == "RequestTimeout" || code == "IncompleteBody" || code == "BadDigest" ||
                        code == "XAmzContentSHA256Mismatch" || code == "OperationAborted";
  if (may_pass || status / 100 == 2 || status == 408 || status >= 500) refusal.tries = kTries;
  if (code == "SlowDown" || status == 429) refusal.tries = kTriesWhenThrottled;
  refusal.is_absence = status >= 502 && status <= 504;
  return refusal;
}

}  // namespace ingle::s3
