// Assertions on Result and Status.
#pragma once

#include <gtest/gtest.h>

#include <stdexcept>
#include <string_view>
#include <type_traits>

#include "base/result.h"

namespace ingle::testing {

// The value of a result. A failure ends the test with its message.
template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

// EXPECT_TRUE(fails_with(parse("x"), "at byte 0"))
template <class T>
::testing::AssertionResult fails_with(const Result<T>& result, std::string_view part) {
  if (result) return ::testing::AssertionFailure() << "it succeeded";
  if (result.error().message.find(part) != std::string::npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "it failed with: " << result.error().message;
}

}  // namespace ingle::testing
