#include "store/testing/fake_s3.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include "base/testing/results.h"
#include "store/s3/xml.h"

namespace ingle::testing {
namespace {

std::string decoded(std::string_view text) {
  std::string out;
  for (size_t i = 0; i < text.size(); i += text[i] == '%' ? 3 : 1)
    out += text[i] == '%' ? static_cast<char>(std::stoi(std::string(text.substr(i + 1, 2)), nullptr, 16)) : text[i];
  return out;
}

std::string field(const s3::Fields& fields, std::string_view name) {
  return fields.contains(name) ? fields.find(name)->second : "";
}

bool read_more(int socket, std::string& buffer) {
  char bytes[1 << 16];
  const ssize_t got = recv(socket, bytes, sizeof bytes, 0);
  if (got > 0) buffer.append(bytes, got);
  return got > 0;
}

void send_all(int socket, std::string_view bytes) { send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL); }

FakeS3::Heard parse_head(std::string_view head) {
  const std::vector<std::string_view> lines = split(head, '\n');
  const std::vector<std::string_view> words = split(lines[0], ' ');
  FakeS3::Heard heard{std::string(words[0]), std::string(words[1])};
  const std::vector<std::string_view> target = split(words[1], '?');
  heard.key = decoded(target[0].substr(std::min(target[0].size(), std::string_view("/bucket/").size())));
  for (const std::string_view pair : target.size() > 1 ? split(target[1], '&') : std::vector<std::string_view>())
    heard.query[std::string(split(pair, '=')[0])] = decoded(split(pair, '=')[1]);
  for (size_t i = 1; i < lines.size(); ++i) {
    const size_t colon = lines[i].find(':');
    heard.headers[to_lower(lines[i].substr(0, colon))] = trim(lines[i].substr(colon + 1));
  }
  return heard;
}

std::optional<FakeS3::Heard> read_request(int socket) {
  std::string buffer;
  while (buffer.find("\r\n\r\n") == std::string::npos) {
    if (!read_more(socket, buffer)) return {};
  }
  const size_t end = buffer.find("\r\n\r\n");
  FakeS3::Heard heard = parse_head(std::string_view(buffer).substr(0, end));
  heard.body = buffer.substr(end + 4);
  if (heard.headers.contains("expect")) send_all(socket, "HTTP/1.1 100 Continue\r\n\r\n");
  const auto size = static_cast<size_t>(parse_integer(field(heard.headers, "content-length")).value_or(0));
  while (heard.body.size() < size) {
    if (!read_more(socket, heard.body)) return {};
  }
  return heard;
}

s3::Answer document(const std::string& root, const std::string& content) {
  return {200, {}, fmt::format("<?xml version=\"1.0\"?>\n<{0} xmlns=\"urn:s3\">{1}</{0}>", root, content)};
}

}  // namespace

s3::Answer FakeS3::error(int status, const std::string& code, const std::string& more) {
  return {status, {}, fmt::format("<?xml version=\"1.0\"?>\n<Error><Code>{}</Code>{}</Error>", code, more)};
}

FakeS3::FakeS3() : listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* any = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_.get(), any, size) != 0 || listen(listener_.get(), SOMAXCONN) != 0 ||
      getsockname(listener_.get(), any, &size) != 0)
    must(Status(system_failure("listen")));
  endpoint_ = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
  acceptor_ = std::thread([this] { accept_all(); });
}

FakeS3::~FakeS3() {
  shutdown(listener_.get(), SHUT_RDWR);
  acceptor_.join();
  set_silent(false);
  for (auto& [connection, thread] : connections_) {
    shutdown(connection.get(), SHUT_RDWR);
    thread.join();
  }
}

s3::Settings FakeS3::settings(const std::string& url) const {
  const s3::Fields variables = {
      {"AWS_ENDPOINT_URL", endpoint_}, {"AWS_ACCESS_KEY_ID", "id"}, {"AWS_SECRET_ACCESS_KEY", "made-up-secret"}};
  return must(s3::settings_from_environment(url, [&](const char* name) {
    return variables.contains(name) ? std::string_view(variables.at(name)) : std::string_view();
  }));
}

void FakeS3::meddle(Meddler meddler) {
  const std::lock_guard lock(mutex_);
  meddler_ = std::move(meddler);
}

void FakeS3::answer_next(std::deque<s3::Answer> answers) {
  meddle([answers = std::move(answers)](const Heard&) mutable -> std::optional<s3::Answer> {
    if (answers.empty()) return {};
    s3::Answer next = std::move(answers.front());
    answers.pop_front();
    return next;
  });
}

void FakeS3::set_silent(bool is_silent) {
  const std::lock_guard lock(mutex_);
  is_silent_ = is_silent;
  changed_.notify_all();
}

std::vector<FakeS3::Heard> FakeS3::take_heard() {
  const std::lock_guard lock(mutex_);
  return std::exchange(heard_, {});
}

void FakeS3::wait_until_heard(size_t count) {
  std::unique_lock lock(mutex_);
  if (!changed_.wait_for(lock, std::chrono::minutes(1), [&] { return heard_.size() >= count; }))
    throw std::runtime_error("too few requests came");
}

s3::Fields FakeS3::objects() {
  const std::lock_guard lock(mutex_);
  return objects_;
}

void FakeS3::set_object(const std::string& key, const std::optional<std::string>& bytes) {
  const std::lock_guard lock(mutex_);
  bytes ? void(objects_[key] = *bytes) : void(objects_.erase(key));
}

size_t FakeS3::unfinished_uploads() {
  const std::lock_guard lock(mutex_);
  return uploads_.size();
}

void FakeS3::accept_all() {
  while (Descriptor connection{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
    const int number = connection.get();
    const int on = 1;
    setsockopt(number, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    connections_.emplace_back(std::move(connection), [this, number] { serve(number); });
  }
}

void FakeS3::serve(int socket) {
  while (const std::optional<Heard> heard = read_request(socket)) {
    const s3::Answer answer = answer_to(*heard);
    if (answer.status == 0) break;
    std::string text = fmt::format("HTTP/1.1 {} -\r\nContent-Length: {}\r\n", answer.status, answer.body.size());
    for (const auto& [name, value] : answer.headers) text += fmt::format("{}: {}\r\n", name, value);
    text += "\r\n" + answer.body;
    if (!answer.is_whole) text.pop_back();
    send_all(socket, text);
    if (!answer.is_whole) break;
  }
  shutdown(socket, SHUT_RDWR);
}

s3::Answer FakeS3::answer_to(const Heard& heard) {
  std::unique_lock lock(mutex_);
  heard_.push_back(heard);
  changed_.notify_all();
  changed_.wait(lock, [this] { return !is_silent_; });
  if (std::optional<s3::Answer> other = meddler_ ? meddler_(heard) : std::nullopt) return *other;
  if (!heard.target.starts_with("/bucket")) return error(404, "NoSuchBucket");
  if (heard.key.empty()) return list(heard);
  if (!heard.query.empty()) return upload_in_parts(heard);
  if (heard.method == "GET") return get(heard);
  if (heard.method == "DELETE") {
    objects_.erase(heard.key);
    return {204};
  }
  objects_[heard.key] = heard.body;
  return {200, {{"ETag", "\"tag\""}}};
}

s3::Answer FakeS3::get(const Heard& heard) {
  if (!objects_.contains(heard.key)) return error(404, "NoSuchKey");
  const std::string& object = objects_[heard.key];
  const std::string range = field(heard.headers, "range");
  const size_t first = std::stoull(range.substr(range.find('=') + 1));
  if (first >= object.size()) return error(416, "InvalidRange");
  const size_t last = std::min<size_t>(std::stoull(range.substr(range.find('-') + 1)), object.size() - 1);
  return {206,
          {{"ETag", "\"tag\""}, {"Content-Range", fmt::format("bytes {}-{}/{}", first, last, object.size())}},
          object.substr(first, last + 1 - first)};
}

// Its pages are short, as S3's may be.
s3::Answer FakeS3::list(const Heard& heard) {
  const std::string prefix = field(heard.query, "prefix");
  auto next = objects_.lower_bound(std::max(prefix, field(heard.query, "continuation-token")));
  const auto has_more = [&] { return next != objects_.end() && next->first.starts_with(prefix); };
  std::string content;
  for (int room = std::min(3, std::stoi(field(heard.query, "max-keys"))); room > 0 && has_more(); --room)
    content += fmt::format("<Contents><Key>{}</Key></Contents>", s3::xml_escaped(next++->first));
  content += fmt::format("<IsTruncated>{}</IsTruncated>", has_more());
  if (has_more())
    content += fmt::format("<NextContinuationToken>{}</NextContinuationToken>", s3::xml_escaped(next->first));
  return document("ListBucketResult", content);
}

s3::Answer FakeS3::upload_in_parts(const Heard& heard) {
  if (heard.query.contains("uploads")) {
    const auto added = uploads_.try_emplace(fmt::format("up/{}+=", ++upload_count_)).first;
    return document("InitiateMultipartUploadResult", "<UploadId>" + added->first + "</UploadId>");
  }
  const auto upload = uploads_.find(field(heard.query, "uploadId"));
  if (upload == uploads_.end()) return error(404, "NoSuchUpload");
  if (heard.method == "PUT") {
    upload->second[std::stoi(field(heard.query, "partNumber"))] = heard.body;
    return {200, {{"ETag", "\"tag\""}}};
  }
  const std::map<int, std::string> parts = std::move(uploads_.extract(upload).mapped());
  if (heard.method == "DELETE") return {204};
  std::string whole;
  for (const std::string& number : s3::xml_texts(heard.body, "PartNumber")) {
    if (!whole.empty() && whole.size() < (5 << 20)) return error(400, "EntityTooSmall");
    whole += parts.at(std::stoi(number));
  }
  objects_[heard.key] = std::move(whole);
  return document("CompleteMultipartUploadResult", "");
}

}  // namespace ingle::testing
