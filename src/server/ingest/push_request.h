// push.v1.PushRequest, in both of Connect's codecs.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "profile/series.h"
#include "server/http/connect.h"

namespace ingle {

struct PushRequest {
  struct Sample {
    std::string_view pprof;  // May be compressed.
    std::string id;          // May be empty.
  };

  struct Series {
    Labels labels;  // As they were sent.
    std::vector<Sample> samples;
  };

  std::vector<Series> series;
  std::deque<std::string> decoded;  // Holds the profiles that came as base64. The others lie in the body.
};

Result<PushRequest> read_push_request(std::string_view body, Codec codec, const Limits& limits);

}  // namespace ingle
