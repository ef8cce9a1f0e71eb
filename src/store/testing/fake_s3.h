#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <thread>

#include "base/files.h"
#include "store/s3/transport.h"

namespace ingle::testing {

// An S3 server on loopback, with one bucket in memory, for the faults that a real one cannot be made to have. It checks
// no signature. Thread-safe.
class FakeS3 {
 public:
  struct Heard {
    std::string method;
    std::string target;  // As it was sent.
    std::string key;
    s3::Fields query;
    s3::Fields headers;
    std::string body;
  };

  // Gives an answer in place of the right one, or nothing. A status of 0 ends the connection with no answer, and an
  // answer that is not whole lacks its last byte.
  using Meddler = std::function<std::optional<s3::Answer>(const Heard&)>;

  static s3::Answer error(int status, const std::string& code, const std::string& more = "");

  FakeS3();
  ~FakeS3();

  s3::Settings settings(const std::string& url = "s3://bucket/prefix") const;

  void meddle(Meddler meddler);
  // For the next requests, one each.
  void answer_next(std::deque<s3::Answer> answers);
  // While it is silent, requests are heard but wait.
  void set_silent(bool is_silent);

  // Since the last call of this.
  std::vector<Heard> take_heard();
  void wait_until_heard(size_t count);

  s3::Fields objects();
  void set_object(const std::string& key, const std::optional<std::string>& bytes);
  size_t unfinished_uploads();

 private:
  void accept_all();
  void serve(int socket);
  s3::Answer answer_to(const Heard& heard);
  s3::Answer get(const Heard& heard);
  s3::Answer list(const Heard& heard);
  s3::Answer upload_in_parts(const Heard& heard);

  Descriptor listener_;
  std::string endpoint_;
  std::thread acceptor_;
  std::list<std::pair<Descriptor, std::thread>> connections_;  // The acceptor's, until it has ended.

  std::mutex mutex_;  // Guards the rest.
  std::condition_variable changed_;
  Meddler meddler_;
  bool is_silent_ = false;
  std::vector<Heard> heard_;
  s3::Fields objects_;
  std::map<std::string, std::map<int, std::string>> uploads_;
  int upload_count_ = 0;
};

}  // namespace ingle::testing
