#include "store/s3/client.h"

#include <fmt/core.h>

#include "store/s3/xml.h"

namespace ingle::s3 {
namespace {

constexpr Nanos kSilenceInProbe = 2 * kSecond;
constexpr Nanos kSilenceInWriting = 15 * kSecond;
constexpr Nanos kSilenceInCompleting = kMinute;
constexpr uint64_t kMostListingBytes = 16 * kMiB;
constexpr std::string_view kBytesType = "application/octet-stream";

// A missing bucket, or a proxy with no route, gives 404 too.
bool lacks(const Answer& answer, std::string_view code) {
  return answer.status == 404 && xml_text(answer.body, "Code") == code;
}

bool is_tagged(const Answer& answer) { return answer.status == 200 && !answer.header("etag").empty(); }

bool is_deletion(const Answer& answer) {
  return answer.status == 204 || (answer.status == 200 && trim(answer.body).empty());
}

// Whether it has all of the range that the object has.
bool holds_range(const Answer& answer, ByteRange range) {
  const uint64_t end = range.offset + answer.body.size();
  const std::string start = fmt::format("bytes {}-{}/", range.offset, end - 1);
  const std::string_view told = answer.header("content-range");
  return answer.status == 206 && told.starts_with(start) && answer.body.size() <= range.size &&
         (answer.body.size() == range.size || told.substr(start.size()) == std::to_string(end));
}

// Some servers send the whole object, with 200, if the range covers it.
Call reading(const std::string& key, ByteRange range) {
  const std::string bytes = fmt::format("bytes={}-{}", range.offset, range.offset + range.size - 1);
  const auto is_final = [range](const Answer& answer) {
    return holds_range(answer, range) || is_tagged(answer) || answer.status == 416 || lacks(answer, "NoSuchKey");
  };
  return {"read", {.key = key, .headers = {{"range", bytes}}}, is_final, range.size + kMiB};
}

// The signature covers the body's SHA-256. Not every server checks that, and a bucket with Object Lock asks for more.
Call writing(const std::string& key, Fields query, std::string_view bytes) {
  const auto is_final = [](const Answer& answer) { return is_tagged(answer) && !is_xml_of(answer.body, "Error"); };
  Call call{"write", {"PUT", key, std::move(query), {{"content-type", std::string(kBytesType)}}, bytes}, is_final};
  call.silence = kSilenceInWriting;
  if (const std::optional<std::string> md5 = md5_in_base64(bytes)) call.request.headers["content-md5"] = *md5;
  return call;
}

}  // namespace

Result<std::optional<std::string>> Client::get(const std::string& key, ByteRange range) {
  INGLE_ASSIGN(Answer answer, caller_.call(reading(key, range)));
  if (answer.status == 404) return std::nullopt;
  if (answer.status == 206) return std::move(answer.body);
  return answer.status == 416 || range.offset >= answer.body.size() ? "" : answer.body.substr(range.offset, range.size);
}

Result<bool> Client::has(const std::string& key) {
  INGLE_ASSIGN(const std::optional<std::string> start, get(key, {0, 1}));
  return start.has_value();
}

Result<bool> Client::probe(const std::string& key) {
  Call call = reading(key, {0, 1});
  call.action = "probe";
  call.silence = kSilenceInProbe;
  call.is_probe = true;
  INGLE_ASSIGN(const Answer answer, caller_.call(call));
  return answer.status != 404;
}

Status Client::put(const std::string& key, std::string_view bytes) {
  INGLE_TRY(caller_.call(writing(key, {}, bytes)));
  return {};
}

Status Client::remove(const std::string& key) {
  const auto is_final = [](const Answer& answer) { return is_deletion(answer) || lacks(answer, "NoSuchKey"); };
  INGLE_TRY(caller_.call({"delete", {"DELETE", key}, is_final}));
  return {};
}

Result<KeyPage> Client::list(const std::string& start, const std::string& page, size_t most_keys) {
  const std::string& prefix = settings().prefix;
  Fields query = {{"list-type", "2"}, {"max-keys", std::to_string(most_keys)}};
  if (!(prefix + start).empty()) query["prefix"] = prefix + start;
  if (!page.empty()) query["continuation-token"] = page;
  const auto is_final = [](const Answer& answer) {
    return answer.status == 200 && is_xml_of(answer.body, "ListBucketResult");
  };
  INGLE_ASSIGN(const Answer answer,
               caller_.call({"list", {.query = query}, is_final, kMostListingBytes, kSilenceInWriting}));

  KeyPage out;
  for (const std::string& key : xml_texts(answer.body, "Key")) {
    if (key.starts_with(prefix + start)) out.keys.push_back(key.substr(prefix.size()));
  }
  if (xml_text(answer.body, "IsTruncated") != "true") return out;
  out.next = xml_text(answer.body, "NextContinuationToken");
  if (!out.next.empty() && out.next != page) return out;
  return fail(Fault::kUnavailable, fmt::format("the listing of {} leads to no next page", settings().place_of(start)));
}

Result<std::string> Client::begin_upload(const std::string& key) {
  const auto is_final = [](const Answer& answer) {
    return answer.status == 200 && is_xml_of(answer.body, "InitiateMultipartUploadResult") &&
           !xml_text(answer.body, "UploadId").empty();
  };
  const Request request{"POST", key, {{"uploads", ""}}, {{"content-type", std::string(kBytesType)}}};
  INGLE_ASSIGN(const Answer answer, caller_.call({"write", request, is_final, kMiB, kSilenceInWriting}));
  return xml_text(answer.body, "UploadId");
}

Result<std::string> Client::put_part(const std::string& key, const std::string& upload, size_t number,
                                     std::string_view bytes) {
  const Fields query = {{"partNumber", std::to_string(number)}, {"uploadId", upload}};
  INGLE_ASSIGN(const Answer answer, caller_.call(writing(key, query, bytes)));
  return std::string(answer.header("etag"));
}

// S3 answers 200 at once, sends spaces while it works, and then either the result or an error.
Status Client::complete_upload(const std::string& key, const std::string& upload,
                               const std::vector<std::string>& tags) {
  std::string parts = R"(<CompleteMultipartUpload xmlns="http://s3.amazonaws.com/doc/2006-03-01/">)";
  for (size_t i = 0; i < tags.size(); ++i)
    parts += fmt::format("<Part><ETag>{}</ETag><PartNumber>{}</PartNumber></Part>", xml_escaped(tags[i]), i + 1);
  parts += "</CompleteMultipartUpload>";
  const auto is_final = [](const Answer& answer) {
    return answer.status == 200 && is_xml_of(answer.body, "CompleteMultipartUploadResult");
  };
  const Request request{"POST", key, {{"uploadId", upload}}, {{"content-type", "application/xml"}}, parts};
  INGLE_TRY(caller_.call({"write", request, is_final, kMiB, kSilenceInCompleting}));
  return {};
}

Status Client::abort_upload(const std::string& key, const std::string& upload) {
  const auto is_final = [](const Answer& answer) { return is_deletion(answer) || lacks(answer, "NoSuchUpload"); };
  INGLE_TRY(caller_.call({"abort an upload", {"DELETE", key, {{"uploadId", upload}}}, is_final}));
  return {};
}

}  // namespace ingle::s3
