// Requests and responses as routes see them.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.h"

namespace ingle {

struct Request {
  using Fields = std::map<std::string, std::string, std::less<>>;

  std::string method;
  std::string path;
  Fields parameters;  // Of the query string, decoded.
  Fields headers;     // With names in lower case.
  std::string body;
  std::function<bool()> is_abandoned;  // Whether the client has left, or the server is stopping. May be empty.

  // Empty if absent.
  std::string_view parameter(std::string_view name) const;
  std::string_view header(std::string_view lower_case_name) const;
};

struct Response {
  int status = 200;
  std::string content_type;
  std::string body;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string_view lasting_body;  // In place of `body`, and never copied. It must outlive the server.
  bool may_compress = true;
};

Response json_response(std::string body);

// The shape of an error's JSON: ours is {"error": {"code", "message"}}, and agents expect {"code", "message"}.
enum class ErrorStyle { kNested, kFlat };

Response error_response(int status, std::string_view code, std::string_view message, ErrorStyle style);
Response error_response(const Error& error, ErrorStyle style);

// Where a handler runs. Uploads and queries have workers of their own, so that neither can starve the other.
enum class Lane {
  kAtOnce,  // On the network thread: it must not wait or compute.
  kUpload,
  kQuery,
};

struct Route {
  std::string method;  // GET also answers HEAD.
  std::string path;
  Lane lane = Lane::kQuery;
  std::function<Result<Response>(const Request&)> handle;
  ErrorStyle error_style = ErrorStyle::kNested;
};

using Routes = std::vector<Route>;

}  // namespace ingle
