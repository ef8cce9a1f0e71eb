// Requests and responses as routes see them.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "access/scope.h"
#include "base/result.h"

namespace ingle {

struct Request {
  using Fields = std::map<std::string, std::string, std::less<>>;

  std::string method;
  std::string path;   // As it was sent, with its escapes.
  Fields parameters;  // Of the query string, decoded.
  Fields headers;     // With names in lower case.
  std::string body;
  std::function<bool()> is_abandoned;  // Whether the client has left, or the server is stopping. May be empty.
  std::string query;                   // As it was sent.
  Fields path_parts;                   // What the placeholders of the route's path stand for, decoded.
  Caller caller;
  std::string prefix;  // What its client has before `path`: empty, or as in "/ingle". See prefix.h.

  // True also for one with an empty value.
  bool has_parameter(std::string_view name) const { return parameters.contains(name); }

  // Empty if absent.
  std::string_view path_part(std::string_view name) const;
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
  std::string error_message;  // Of one that error_response() made.
};

Response json_response(std::string body);

// The shape of an error's JSON: ours is {"error": {"code", "message"}}, and agents expect {"code", "message"}.
// LNT's has our shape and codes of its own. Connect's is flat, with the codes and statuses of that protocol.
enum class ErrorStyle { kNested, kFlat, kLnt, kConnect };

Response error_response(int status, std::string_view code, std::string_view message, ErrorStyle style);
Response error_response(const Error& error, ErrorStyle style);

// Where a handler runs. Uploads and queries have workers of their own, so that neither can starve the other.
enum class Lane {
  kAtOnce,  // On the network thread: it must not wait or compute.
  kUpload,
  kQuery,
};

// A Scope with no default, so that a route that leaves it out does not compile.
class DeclaredScope {
 public:
  DeclaredScope(Scope scope) : scope_(scope) {}
  operator Scope() const { return scope_; }

 private:
  Scope scope_;
};

struct Route {
  std::string method;  // GET also answers HEAD.
  // {name} stands for one segment, and a last {name...} for the whole rest. Neither is ever empty. Of several routes
  // that fit, that with the fewest placeholders is taken.
  std::string path;
  DeclaredScope scope;
  Lane lane = Lane::kQuery;
  std::function<Result<Response>(const Request&)> handle;
  ErrorStyle error_style = ErrorStyle::kNested;
  uint64_t max_body_bytes = 0;  // Holds if it is more than the configured limit.
  // Told of each response that `handle` had no part in, which is a refusal. It must not wait. May be empty.
  std::function<void(const Request&, const Response&)> on_early_refusal;
  // Has the last word on each refusal, for a protocol whose errors depend on the request. May be empty.
  void (*reword_error)(const Request&, Response&) = nullptr;
};

using Routes = std::vector<Route>;

}  // namespace ingle
