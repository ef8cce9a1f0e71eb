#pragma once

#include <new>

#include "base/result.h"

namespace ingle {

// Runs `work`, which returns a Result, and turns a lack of memory into a failure that may be tried again.
// For the top of a thread, where an exception would end the process or leave others waiting.
template <class Work>
auto catching_out_of_memory(Work work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return fail(Fault::kUnavailable, "there is not enough memory");
  }
}

}  // namespace ingle
