// Failures are values: a function that can fail returns Result<T> or Status.
#pragma once

#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <utility>

namespace ingle {

// What the caller can do about a failure. Commands map it to an exit status, and routes to an HTTP status.
enum class Fault {
  kUsage,        // A wrong argument, parameter or setting.
  kBadInput,     // Damaged or unreadable data.
  kTooLarge,     // Past a limit in limits.h.
  kUnavailable,  // A file, disk or peer failed; the same call may work later.
  kCheckFailed,  // A check that the user asked for found what it looks for.
  kInternal,     // Stored data or our own code is at fault.
};

struct Error {
  Fault fault;
  std::string message;  // Names the cause and, for data, the position. No capital, no full stop.
};

using Failure = tl::unexpected<Error>;

template <class T>
class [[nodiscard]] Result : public tl::expected<T, Error> {
 public:
  using tl::expected<T, Error>::expected;
};

using Status = Result<void>;

inline Failure fail(Fault fault, std::string message) { return Failure(Error{fault, std::move(message)}); }

// Puts "context: " before a failure's message, typically the name of the input.
template <class T>
Result<T> in_context(std::string_view context, Result<T> result) {
  if (!result) result.error().message.insert(0, std::string(context) + ": ");
  return result;
}

}  // namespace ingle

// Returns the failure of a Result or Status to the caller.
#define INGLE_TRY(expression)                                                                                         \
  do {                                                                                                                \
    if (auto ingle_outcome = (expression); !ingle_outcome) return ::ingle::Failure(std::move(ingle_outcome).error()); \
  } while (false)

// INGLE_ASSIGN(auto size, read_size()) takes the value of a Result, or returns its failure to the caller.
#define INGLE_ASSIGN(target, ...) INGLE_ASSIGN_VIA(INGLE_JOIN(ingle_result_, __LINE__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define INGLE_ASSIGN_VIA(result, target, ...)                      \
  auto result = (__VA_ARGS__);                                     \
  if (!result) return ::ingle::Failure(std::move(result).error()); \
  target = std::move(*result)
// NOLINTEND(bugprone-macro-parentheses)
#define INGLE_JOIN(a, b) INGLE_JOIN_EXPANDED(a, b)
#define INGLE_JOIN_EXPANDED(a, b) a##b
