#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/s3/caller.h"
#include "store/shelf.h"

namespace ingle::s3 {

struct KeyPage {
  std::vector<std::string> keys;
  std::string next;  // Empty on the last page.
};

// The operations of S3 that a cluster needs. Keys are relative to the prefix of the settings. Thread-safe.
class Client {
 public:
  Client(Settings settings, Metrics* metrics) : caller_(std::move(settings), metrics) {}

  Caller& caller() { return caller_; }
  const Settings& settings() const { return caller_.settings(); }

  // Fewer bytes only where the object ends, and nothing if there is no such object. `range` is not empty.
  Result<std::optional<std::string>> get(const std::string& key, ByteRange range);
  Result<bool> has(const std::string& key);
  // As has(), but it gives up soon, and is tried even while the server is away.
  Result<bool> probe(const std::string& key);

  Status put(const std::string& key, std::string_view bytes);

  // It may be gone already.
  Status remove(const std::string& key);

  // The keys that start with `start`. `page` is empty, or the `next` of the page before.
  Result<KeyPage> list(const std::string& start, const std::string& page, size_t most_keys = 1000);

  // For a large object. Parts are numbered from 1 to 10,000, and all but the last have 5 MiB at least.
  // These give the id of the upload, and the tag of the part.
  Result<std::string> begin_upload(const std::string& key);
  Result<std::string> put_part(const std::string& key, const std::string& upload, size_t number,
                               std::string_view bytes);
  Status complete_upload(const std::string& key, const std::string& upload, const std::vector<std::string>& tags);
  // It may be complete or gone already.
  Status abort_upload(const std::string& key, const std::string& upload);

 private:
  Caller caller_;
};

}  // namespace ingle::s3
